package proxy

import (
	"io"
	"net"
	"sync"
)

// maxConnections keeps a command from using up the server's file descriptors.
const maxConnections = 256

// Relay forwards each connection that it accepts to a new one from dial, until the listener is closed.
func Relay(listener net.Listener, dial func() (net.Conn, error)) {
	listener = limitConnections(listener)
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			if remote, err := dial(); err == nil {
				copyBothWays(client, remote)
			} else {
				client.Close()
			}
		}()
	}
}

// copyBothWays copies between two connections until both directions have ended, and then closes them.
func copyBothWays(a, b net.Conn) {
	var reverse sync.WaitGroup
	reverse.Go(func() { forward(b, a) })
	forward(a, b)
	reverse.Wait()
	a.Close()
	b.Close()
}

// forward copies one direction and passes on its end. Where it can, it leaves the other direction open.
func forward(to, from net.Conn) {
	_, err := io.Copy(to, from)
	half, ok := to.(interface{ CloseWrite() error })
	if err != nil || !ok || half.CloseWrite() != nil {
		to.Close()
	}
}

// A limitedListener closes any connection past maxConnections at once.
// Unlike those of netutil.LimitListener, its connections can be half closed.
type limitedListener struct {
	net.Listener
	open chan struct{} // holds a value for each open connection
}

func limitConnections(listener net.Listener) net.Listener {
	return limitedListener{listener, make(chan struct{}, maxConnections)}
}

func (l limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		select {
		case l.open <- struct{}{}:
			return limitedConn{conn.(*net.TCPConn), sync.OnceFunc(func() { <-l.open })}, nil
		default:
			conn.Close()
		}
	}
}

type limitedConn struct {
	*net.TCPConn
	release func()
}

func (c limitedConn) Close() error {
	c.release()
	return c.TCPConn.Close()
}
