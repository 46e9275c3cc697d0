package stdio

import (
	"fmt"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// A writer puts whole messages on the output, one at a time. A client that does
// not read makes senders wait, which is the back-pressure.
type writer struct {
	// notifications is the channel that mcp-go asks of a session.
	notifications chan mcp.JSONRPCNotification
	flushes       chan chan struct{}
	closed        chan struct{}

	mu     sync.Mutex
	out    io.Writer
	failed chan error
	fail   func(error)
}

func newWriter(out io.Writer, fail func(error)) *writer {
	w := &writer{
		notifications: make(chan mcp.JSONRPCNotification, 256),
		flushes:       make(chan chan struct{}),
		closed:        make(chan struct{}),
		out:           &pipe{Writer: out},
		failed:        make(chan error, 1),
		fail:          fail,
	}
	go w.forwardNotifications()
	return w
}

func (w *writer) close() { close(w.closed) }

func (w *writer) forwardNotifications() {
	for {
		select {
		case notification := <-w.notifications:
			w.write(notification)
		case flushed := <-w.flushes:
			for range len(w.notifications) {
				w.write(<-w.notifications)
			}
			close(flushed)
		case <-w.closed:
			return
		}
	}
}

// send is a replyFunc.
func (w *writer) send(message mcp.JSONRPCMessage, afterNotifications bool) {
	if message == nil {
		return
	}
	if afterNotifications {
		flushed := make(chan struct{})
		select {
		case w.flushes <- flushed:
			<-flushed
		case <-w.closed:
		}
	}
	w.write(message)
}

func (w *writer) write(message mcp.JSONRPCMessage) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := wire.WriteLine(w.out, message); err != nil && len(w.failed) == 0 {
		w.failed <- fmt.Errorf("the client stopped listening: %w", err)
		w.fail(err)
	}
}

// wait returns once no message is being written.
func (w *writer) wait() {
	w.mu.Lock()
	defer w.mu.Unlock()
}

// failure returns the first error in writing, if any.
func (w *writer) failure() error {
	select {
	case err := <-w.failed:
		return err
	default:
		return nil
	}
}

// A pipe grows at the first write that would fill it, since the system rations large ones.
type pipe struct {
	io.Writer
	widened bool
}

func (p *pipe) Write(b []byte) (int, error) {
	if len(b) >= 64<<10 && !p.widened {
		p.widened = true
		widen(p.Writer)
	}
	return p.Writer.Write(b)
}
