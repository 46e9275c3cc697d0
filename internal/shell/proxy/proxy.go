// Package proxy is a confined command's only way to the network. A [Proxy] is an HTTP proxy
// that reaches only listed hosts, and [Relay] forwards a single port.
//
// The proxy looks up no name that is not listed, and connects to a private address only if
// that address is listed too. It passes TLS through unopened, so it cannot limit what is sent to a listed host.
package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strconv"
	"time"
)

const dialTimeout = 20 * time.Second

// A Proxy serves CONNECT and plain HTTP requests. Set all its fields before [Proxy.Serve],
// and leave them unchanged after. Its functions are called from many goroutines at once.
type Proxy struct {
	Hosts Hosts
	// OnRefusal is told of each refusal, since few clients show a proxy's reason.
	OnRefusal func(reason string)
	// Upstream names the proxy that this machine itself must use, as http.ProxyFromEnvironment does.
	Upstream func(*http.Request) (*url.URL, error)
	// Lookup resolves a name, as net.Resolver.LookupNetIP does.
	Lookup func(ctx context.Context, network, name string) ([]netip.Addr, error)
}

// A refusal is the error for a destination that is not allowed, as opposed to one that cannot be reached.
type refusal string

func (r refusal) Error() string { return string(r) }

// Serve accepts connections until the listener is closed.
func (p *Proxy) Serve(listener net.Listener) {
	transport := &http.Transport{
		DialContext:        func(ctx context.Context, _, address string) (net.Conn, error) { return p.dial(ctx, address) },
		DisableCompression: true,
		IdleConnTimeout:    time.Minute,
	}
	defer transport.CloseIdleConnections()
	quiet := log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: transport, ErrorHandler: p.writeError, ErrorLog: quiet,
	}
	server := &http.Server{ReadHeaderTimeout: dialTimeout, IdleTimeout: time.Minute, ErrorLog: quiet}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			p.tunnel(w, r)
		} else {
			forward.ServeHTTP(w, r)
		}
	})
	_ = server.Serve(limitConnections(listener))
	server.Close()
}

func (p *Proxy) writeError(w http.ResponseWriter, _ *http.Request, err error) {
	status := http.StatusBadGateway
	if reason, ok := errors.AsType[refusal](err); ok {
		status = http.StatusForbidden
		p.OnRefusal(string(reason))
	}
	http.Error(w, err.Error(), status)
}

// tunnel answers a CONNECT request.
func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	remote, err := p.dial(r.Context(), r.Host)
	if err != nil {
		p.writeError(w, r, err)
		return
	}
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		remote.Close()
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	_, _ = io.CopyN(remote, buffered, int64(buffered.Reader.Buffered()))
	copyBothWays(client, remote)
}

// dial resolves a name once and connects to an address that it has checked, so a
// name cannot pass as public and then lead somewhere private.
func (p *Proxy) dial(ctx context.Context, target string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	name, portText, err := net.SplitHostPort(target)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return nil, fmt.Errorf("%q is not a host and port", target)
	}
	name = canonical(name)
	literal, _ := netip.ParseAddr(name)
	if name == "localhost" {
		literal = usualLoopback[0]
	}
	// An unlisted name is not even looked up, as a query would carry data out.
	if !p.Hosts.listsName(name, int(port)) && !p.Hosts.listsAddress(literal.Unmap(), int(port)) {
		return nil, refusal(fmt.Sprintf("%q is not an allowed host; to allow it, start the server with --allow-host %q", target, target))
	}
	upstream, err := p.Upstream(&http.Request{URL: &url.URL{Scheme: "https", Host: target}})
	if err != nil {
		return nil, err
	}
	addresses, err := p.Lookup(ctx, "ip", name)
	if err != nil && upstream != nil { // some networks leave all lookups to their proxy
		return dialThrough(ctx, upstream, target)
	}
	for _, address := range addresses {
		address = address.Unmap()
		if !isPublic(address) && !p.Hosts.listsAddress(address, int(port)) {
			err = cmp.Or[error](err, refusal(fmt.Sprintf("%q is the private address %s; to allow it, start the server with --allow-host %[2]s too", target, address)))
			continue
		}
		if upstream != nil {
			return dialThrough(ctx, upstream, target)
		}
		dialer := net.Dialer{Timeout: max(dialTimeout/time.Duration(len(addresses)), 3*time.Second)}
		var conn net.Conn
		conn, err = dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(address, uint16(port)).String())
		if err == nil {
			return conn, nil
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("%s has no address", name))
}

// dialThrough opens a tunnel to target through another proxy.
func dialThrough(ctx context.Context, upstream *url.URL, target string) (net.Conn, error) {
	dial, port := new(net.Dialer).DialContext, "80"
	if upstream.Scheme == "https" {
		dial, port = new(tls.Dialer).DialContext, "443"
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), port)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if password, ok := upstream.User.Password(); ok {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(upstream.User.Username()+":"+password)))
	}
	var response *http.Response
	err = request.Write(conn)
	if err == nil {
		// A larger read could swallow what the target sends first.
		response, err = http.ReadResponse(bufio.NewReader(oneByteReader{conn}), request)
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the upstream proxy answered %s", response.Status)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

type oneByteReader struct{ io.Reader }

func (r oneByteReader) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }
