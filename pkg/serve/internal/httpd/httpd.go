// Package httpd serves many clients over HTTP: Streamable HTTP at /mcp, in both
// protocol eras, and the older HTTP+SSE at /sse.
//
// mcp-go speaks Streamable HTTP, but it checks no origin, tells no clients apart and sets few limits.
// So a request passes three checks before it gets there: Host and Origin (site.go), its bearer token
// (bearer.go) and its client's limits (client.go). streamable.go then serves /mcp, and sse.go /sse.
//
// "Modern" means revision 2026-07-28, which has no sessions, and "legacy" any earlier one.
package httpd

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/audit"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/auth"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
)

const (
	mcpPath     = "/mcp"
	ssePath     = "/sse"
	messagePath = "/message"

	// DefaultRateLimit is high because a whole fleet of agents often shares one token.
	DefaultRateLimit = 5000
)

// limits are a field of the server so that tests can reach them quickly. The counts are for each client.
type limits struct {
	rate     float64
	requests int // open at once, streams included
	calls    int // fewer than requests, which leaves room to cancel one
	sessions int

	header      time.Duration // to send a request's headers
	body        time.Duration // to send all of it
	write       time.Duration // to take one message
	heartbeat   time.Duration // well within the 60 s after which proxies close a quiet stream
	idleSession time.Duration
	drain       time.Duration // within the 30 s that Kubernetes allows
}

func defaultLimits(rate float64) limits {
	return limits{
		rate: rate, requests: 2048, calls: 256, sessions: 512,
		header: 10 * time.Second, body: 2 * time.Minute, write: time.Minute,
		heartbeat: 15 * time.Second, idleSession: time.Hour, drain: 20 * time.Second,
	}
}

// A Server serves one address. [Listen] binds it, so that a bad flag or a port in use is reported before
// anything else is opened. [Server.Serve] may then be called once, and [Server.Close] frees the address.
type Server struct {
	// URL is the listener's address, without a path.
	URL string

	listener *net.TCPListener
	tls      *tls.Config
	site     *site
	auth     *auth.Authenticator // nil under --no-auth
	limits   limits

	dispatcher *dispatch.Server
	metrics    *audit.Metrics
	streamable *server.StreamableHTTPServer
	stopping   context.Context // ends when the drain begins

	mu       sync.Mutex // also guards the clients and their sessions
	clients  map[string]*client
	refusals map[int]int // by status
}

// Serve answers requests until ctx ends. It then stops listening and lets the calls in flight finish.
func (s *Server) Serve(ctx context.Context, dispatcher *dispatch.Server, metrics *audit.Metrics) error {
	return s.serve(ctx, dispatcher, metrics, s.accept)
}

func (s *Server) accept(web *http.Server) error {
	if s.tls != nil {
		return web.ServeTLS(s.listener, "", "")
	}
	return web.Serve(s.listener)
}

// serve takes accept as an argument so that tests can use a network in memory.
func (s *Server) serve(ctx context.Context, dispatcher *dispatch.Server, metrics *audit.Metrics, accept func(*http.Server) error) error {
	s.dispatcher = dispatcher
	s.metrics = metrics
	s.stopping = ctx
	overdue, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	dispatcher.MCP.Use(s.limitCalls, interruptCalls(overdue))
	web := &http.Server{
		Handler:           s.routes(),
		TLSConfig:         s.tls,
		ReadHeaderTimeout: s.limits.header,
		ReadTimeout:       s.limits.body,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	s.streamable = s.newStreamable(web)

	failed := make(chan error, 1)
	go func() { failed <- accept(web) }()
	sweep := time.Tick(s.limits.idleSession / 60)
	for {
		select {
		case err := <-failed:
			return err
		case <-sweep:
			s.sweep()
		case <-ctx.Done():
			return s.drain(web, interrupt)
		}
	}
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for _, prefix := range slices.Compact([]string{"", s.site.prefix}) { // A proxy may strip the prefix or pass it on.
		mux.Handle(prefix+mcpPath, s.admit(s.serveMCP))
		mux.Handle(prefix+mcpPath+"/{$}", s.admit(s.serveMCP))
		mux.Handle("GET "+prefix+ssePath, s.admit(s.serveSSE))
		mux.Handle("POST "+prefix+messagePath, s.admit(s.serveMessage))
		mux.Handle("GET "+prefix+"/metrics", s.admit(s.serveMetrics))
		mux.HandleFunc("GET "+prefix+"/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	}
	s.routeMetadata(mux)
	mux.HandleFunc("/", s.serveNotFound)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := s.site.check(r); err != nil {
			s.refuse(w, r, &refusal{status: http.StatusForbidden, reason: err.Error()})
			return
		}
		if preflight := answerCORS(w, r); !preflight {
			mux.ServeHTTP(w, r)
		}
	})
}

// serveNotFound answers a request that no route takes. A host that tries POST on /sse falls back to GET at status 405.
func (s *Server) serveNotFound(w http.ResponseWriter, r *http.Request) {
	status := http.StatusNotFound
	if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, ssePath) {
		status = http.StatusMethodNotAllowed
		w.Header().Set("Allow", http.MethodGet)
	}
	http.Error(w, "Give the host a URL that ends in "+s.site.prefix+mcpPath+", or in "+s.site.prefix+ssePath+" for HTTP+SSE.", status)
}
