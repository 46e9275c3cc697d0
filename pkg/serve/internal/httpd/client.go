package httpd

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// maxBuffered is how many bytes a client may have on their way in, and how many on their way out.
const maxBuffered = 4 * wire.MaxMessage

// A client holds everything that is counted against one name. Sessions are found only through their client,
// so nobody can use another's. A client is made at its first request, and [Server.sweep] forgets it once it is idle.
type client struct {
	limiter *rate.Limiter
	queue   *schedule.Queue
	bodies  *semaphore.Weighted // the bytes of the messages that are being handled
	unsent  *semaphore.Weighted // the bytes of the answers that it has yet to read
	calls   atomic.Int64

	// These are guarded by Server.mu.
	requests int
	sessions map[string]*session
}

// newClient returns a client that may send perSecond requests a second, or any number if that is 0.
func newClient(perSecond float64) *client {
	const minBurst = 5 // A legacy client's handshake sends this many requests at once.
	limiter := rate.NewLimiter(rate.Inf, 0)
	if perSecond > 0 {
		burst := min(max(2*perSecond, minBurst), 1e9)
		limiter = rate.NewLimiter(rate.Limit(perSecond), int(burst))
	}
	return &client{
		limiter:  limiter,
		queue:    schedule.NewQueue(),
		bodies:   semaphore.NewWeighted(maxBuffered),
		unsent:   semaphore.NewWeighted(maxBuffered),
		sessions: map[string]*session{},
	}
}

// enter counts a request against its client. Unless it is refused, leave must follow.
func (s *Server) enter(name string) (*client, *refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.clients[name]
	if c == nil {
		c = newClient(s.limits.rate)
		s.clients[name] = c
	}
	if c.requests >= s.limits.requests {
		return nil, &refusal{status: http.StatusTooManyRequests, reason: fmt.Sprintf("this client has %d requests and streams open, which is the limit; close some", c.requests)}
	}
	if !c.limiter.Allow() {
		return nil, &refusal{
			status:     http.StatusTooManyRequests,
			reason:     fmt.Sprintf("this client is over its --rate-limit of %v requests a second; wait as Retry-After says", s.limits.rate),
			retryAfter: time.Duration((1 - c.limiter.Tokens()) / s.limits.rate * float64(time.Second)),
		}
	}
	c.requests++
	return c, nil
}

func (s *Server) leave(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.requests--
}

// limitCalls bounds a client's running tools. Counting requests would not: on /sse a request ends before its call starts.
func (s *Server) limitCalls(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.mu.Lock()
		c := s.clients[tool.CallerFrom(ctx).Name]
		s.mu.Unlock()
		if c == nil { // The client was swept, so the stream that carried the call has closed.
			return nil, context.Canceled
		}
		running := c.calls.Add(1)
		defer c.calls.Add(-1)
		if running > int64(s.limits.calls) {
			return mcp.NewToolResultErrorf("This client has %d calls running, which is the limit. Call again once one has ended.", s.limits.calls), nil
		}
		return next(ctx, request)
	}
}

// sweep ends the sessions that were abandoned or whose token is gone.
// It forgets a client that has no request or session, and whose rate limit has fully recovered.
func (s *Server) sweep() {
	var ended []string
	s.mu.Lock()
	for name, c := range s.clients {
		for id, session := range c.sessions {
			if session.requests == 0 && (time.Since(session.usedAt) > s.limits.idleSession || s.revoked(session)) {
				delete(c.sessions, id)
				ended = append(ended, id)
			}
		}
		if c.requests == 0 && len(c.sessions) == 0 && c.limiter.Tokens() >= float64(c.limiter.Burst()) {
			delete(s.clients, name)
		}
	}
	s.mu.Unlock()
	for _, id := range ended {
		s.endSession(id)
	}
}
