package httpd

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// A ticket tells mcp-go's callbacks what we have found out about a request.
// It is also mcp-go's session manager, and knows only the session that the request may use.
type ticket struct {
	method    mcp.MCPMethod
	sessionID string
	ended     bool
	longText  atomic.Pointer[string] // see holdLongText
}

type ticketKey struct{}

func (t *ticket) Generate() string { return t.sessionID }

func (t *ticket) Validate(id string) (terminated bool, err error) {
	if id == "" || id != t.sessionID {
		return false, errors.New("not this request's session")
	}
	return false, nil
}

func (t *ticket) Terminate(string) (notAllowed bool, err error) {
	t.ended = true
	return false, nil
}

type ticketResolver struct{}

func (ticketResolver) ResolveSessionIdManager(r *http.Request) server.SessionIdManager { //nolint:revive,staticcheck // mcp-go's name
	if r == nil { // at shutdown
		return new(ticket)
	}
	return r.Context().Value(ticketKey{}).(*ticket)
}

func (s *Server) newStreamable(web *http.Server) *server.StreamableHTTPServer {
	s.runtime.Hooks.AddAfterCallTool(holdLongText)
	return server.NewStreamableHTTPServer(s.runtime.MCP,
		server.WithStreamableHTTPServer(web),
		server.WithSessionIdManagerResolver(ticketResolver{}),
		server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)), // it reports each client that hangs up as an error
		server.WithHTTPContextFunc(func(ctx context.Context, _ *http.Request) context.Context {
			return s.runtime.Prepare(ctx, ctx.Value(ticketKey{}).(*ticket).method)
		}),
	)
}

func (s *Server) serveMCP(ctx context.Context, x *exchange) *refusal {
	modern := mcp.IsModernProtocol(x.request.Header.Get(mcp.HeaderProtocolVersion))
	id := x.request.Header.Get(server.HeaderKeySessionID)
	if x.request.Method == http.MethodPost {
		posted, refused := x.readBody(ctx)
		if refused != nil {
			return refused
		}
		defer posted.release()
		if refused := s.checkScope(x, posted); refused != nil {
			return refused
		}
		return s.post(ctx, x, posted, modern, id)
	}
	if modern || id == "" || x.request.Method != http.MethodGet && x.request.Method != http.MethodDelete {
		x.Header().Set("Allow", http.MethodPost)
		return &refusal{status: http.StatusMethodNotAllowed, reason: "POST messages here; GET and DELETE need a legacy session, and HTTP+SSE is at " + s.site.prefix + ssePath}
	}
	used, refused := s.useSession(x, id, false)
	if refused != nil {
		return refused
	}
	t := &ticket{sessionID: id}
	defer func() { s.releaseSession(x, used, t.ended) }()
	s.forward(ctx, x, x.request.Method, x.request.Header, t, nil)
	return nil
}

func (s *Server) post(ctx context.Context, x *exchange, posted *body, modern bool, id string) *refusal {
	first := &posted.messages[0]
	switch {
	case posted.isBatch() && x.request.Header.Get(mcp.HeaderProtocolVersion) > lastWithBatches:
		return &refusal{status: http.StatusBadRequest, reason: "revisions after " + lastWithBatches + " have no batches; post each message by itself"}

	case modern && first.ID == nil:
		// Sessionless requests share mcp-go's table of ids, so a cancellation would
		// reach any client's call. A modern client cancels by hanging up instead.
		x.WriteHeader(http.StatusAccepted)

	case !modern && first.Method == mcp.MethodInitialize && !posted.isBatch():
		opened, refused := s.openSession(x, nil)
		if refused != nil {
			return refused
		}
		defer func() { s.releaseSession(x, opened, x.Header().Get(server.HeaderKeySessionID) == "") }()
		s.deliver(ctx, x, x, opened.id, first)

	case modern, id == "" && first.ID != nil && bytes.Contains(first.Raw, []byte(mcp.MetaKeyProtocolVersion)):
		// In the second case the header is missing or wrong, which mcp-go reports as the revision requires.
		s.deliver(ctx, x, x, "", first)

	default:
		used, refused := s.useSession(x, id, false)
		if refused != nil {
			return refused
		}
		defer s.releaseSession(x, used, false)
		if posted.isBatch() {
			s.deliverBatch(ctx, x, id, posted.messages)
		} else {
			s.deliver(ctx, x, x, id, first)
		}
	}
	return nil
}

// deliver has a message answered on w. sessionID is empty in the modern era.
func (s *Server) deliver(ctx context.Context, x *exchange, w server.HTTPResponseWriter, sessionID string, message *wire.Message) {
	if err := s.runtime.CheckParams(message.Method, message.Raw); err != nil && message.ID != nil {
		w.Header().Set("Content-Type", "application/json")
		if sessionID == "" {
			w.WriteHeader(http.StatusBadRequest)
		}
		_ = wire.WriteLine(w, mcp.NewJSONRPCError(message.RequestID(), mcp.INVALID_PARAMS, err.Error(), nil)) // it fails only when the client has gone
		return
	}
	ctx, turn := message.Enqueue(ctx, s.runtime, x.client.queue)
	defer turn.End()
	questions := &questionWriter{HTTPResponseWriter: w, server: s, sessionID: sessionID, ctx: ctx}
	defer questions.close()
	ctx, slim := message.Slim(ctx)
	s.forward(ctx, questions, http.MethodPost, x.request.Header, &ticket{method: message.Method, sessionID: sessionID}, slim)
}

func (s *Server) forward(ctx context.Context, w server.HTTPResponseWriter, verb string, header http.Header, t *ticket, body []byte) {
	s.streamable.Handle(longTextWriter{w, t}, &server.HTTPRequest{Method: verb, Header: header, Body: body, Context: context.WithValue(ctx, ticketKey{}, t)})
}

// endSession makes mcp-go free a session and its subscriptions, for which it offers no way but a DELETE.
func (s *Server) endSession(id string) {
	header := http.Header{}
	header.Set(server.HeaderKeySessionID, id)
	s.forward(context.Background(), &part{header: http.Header{}}, http.MethodDelete, header, &ticket{sessionID: id}, nil)
}
