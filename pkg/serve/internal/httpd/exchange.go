package httpd

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// An exchange is an HTTP request that has been let in, with its response.
// [Server.admit] makes it, and it is valid until its handler returns.
type exchange struct {
	*response
	request *http.Request
	caller  tool.Caller
	client  *client
	session *session // nil if it uses none; guarded by Server.mu
}

// A refusal is an HTTP error status with its reason, which [Server.refuse] sends as a JSON-RPC error.
type refusal struct {
	status     int
	reason     string
	code       int           // of JSON-RPC; by default, an invalid request
	retryAfter time.Duration // with status 429
}

// A handler serves an exchange. If it returns a refusal, it has written nothing.
type handler func(context.Context, *exchange) *refusal

// admit runs a handler for an authenticated client that is within its limits, and refuses any other.
func (s *Server) admit(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.authenticate(r.Context(), r.Header)
		if err != nil {
			s.refuse(w, r, s.unauthorized(w, r, err))
			return
		}
		client, refused := s.enter(caller.Name)
		if refused == nil {
			defer s.leave(client)
			out := &response{w: w, limits: &s.limits, unsent: client.unsent}
			refused = s.run(handle, &exchange{response: out, request: r, caller: caller, client: client})
		}
		if refused != nil {
			s.refuse(w, r, refused)
		}
	})
}

// run calls a handler. It cancels the handler if the token is revoked, and turns a panic into a refusal.
func (s *Server) run(handle handler, x *exchange) (refused *refusal) {
	x.ctx, x.abort = context.WithCancelCause(tool.WithCaller(x.request.Context(), x.caller))
	defer x.abort(nil)
	x.startHeartbeat(func() bool { return s.stillAllowed(x) })
	defer x.finish()
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("request panicked", "cause", cause, "stack", string(debug.Stack()))
			refused = &refusal{status: http.StatusInternalServerError, code: mcp.INTERNAL_ERROR, reason: "the request failed because of a bug in the server; its log has the details"}
		}
	}()
	refused = handle(x.ctx, x)
	if !x.started && errors.Is(context.Cause(x.ctx), errRevoked) {
		return s.unauthorized(x.w, x.request, errRevoked)
	}
	return refused
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, refused *refusal) {
	slog.Debug("refused a request", "from", r.RemoteAddr, "path", r.URL.Path, "status", refused.status, "reason", refused.reason)
	s.mu.Lock()
	s.refusals[refused.status]++
	s.mu.Unlock()
	if refused.status == http.StatusTooManyRequests {
		seconds := int(math.Ceil(refused.retryAfter.Seconds()))
		w.Header().Set("Retry-After", strconv.Itoa(max(1, seconds)))
	}
	code := cmp.Or(refused.code, mcp.INVALID_REQUEST)
	answer := mcp.NewJSONRPCError(mcp.RequestId{}, code, http.StatusText(refused.status)+": "+refused.reason, nil)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refused.status)
	_ = wire.WriteLine(w, answer) // It fails only when the client has gone.
}
