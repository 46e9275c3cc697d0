package httpd

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// A requestInfo travels in the context of one request, and tells mcp-go's callbacks what we have found out about it.
// It is also that request's [server.SessionIdManager], and accepts only the session that the request may use.
type requestInfo struct {
	method    mcp.MCPMethod
	sessionID string
	ended     bool // mcp-go has accepted a DELETE of the session
}

type requestInfoKey struct{}

func (info *requestInfo) Generate() string { return info.sessionID }

func (info *requestInfo) Validate(id string) (terminated bool, err error) {
	if id == "" || id != info.sessionID {
		return false, errors.New("not this request's session")
	}
	return false, nil
}

func (info *requestInfo) Terminate(string) (notAllowed bool, err error) {
	info.ended = true
	return false, nil
}

// A requestInfoResolver gives mcp-go the session manager of each request.
type requestInfoResolver struct{}

func (requestInfoResolver) ResolveSessionIdManager(r *http.Request) server.SessionIdManager { //nolint:revive,staticcheck // mcp-go's name
	if r == nil { // mcp-go passes no request at shutdown.
		return new(requestInfo)
	}
	return r.Context().Value(requestInfoKey{}).(*requestInfo)
}

func (s *Server) newStreamable(web *http.Server) *server.StreamableHTTPServer {
	return server.NewStreamableHTTPServer(s.dispatcher.MCP,
		server.WithStreamableHTTPServer(web),
		server.WithSessionIdManagerResolver(requestInfoResolver{}),
		server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)), // It reports each client that hangs up as an error.
		server.WithHTTPContextFunc(func(ctx context.Context, _ *http.Request) context.Context {
			return s.dispatcher.Prepare(ctx, ctx.Value(requestInfoKey{}).(*requestInfo).method)
		}),
	)
}

// serveMCP serves Streamable HTTP. POST carries messages. In a legacy session, GET opens a stream for notifications and DELETE ends the session.
func (s *Server) serveMCP(ctx context.Context, x *exchange) *refusal {
	modern := mcp.IsModernProtocol(x.request.Header.Get(mcp.HeaderProtocolVersion))
	id := x.request.Header.Get(server.HeaderKeySessionID)
	if x.request.Method == http.MethodPost {
		return s.withBody(ctx, x, func(posted *body) *refusal { return s.post(ctx, x, posted, modern, id) })
	}
	if modern || id == "" || x.request.Method != http.MethodGet && x.request.Method != http.MethodDelete {
		x.Header().Set("Allow", http.MethodPost)
		return &refusal{status: http.StatusMethodNotAllowed, reason: "POST messages here; GET and DELETE need a legacy session, and HTTP+SSE is at " + s.site.prefix + ssePath}
	}
	if refused := s.useSession(x, id, false); refused != nil {
		return refused
	}
	info := &requestInfo{sessionID: id}
	defer func() { s.releaseSession(x, info.ended) }()
	s.forward(ctx, x, x.request.Method, x.request.Header, info, nil)
	return nil
}

// post delivers what was posted, in the session that it opens or names if it is from a legacy client.
func (s *Server) post(ctx context.Context, x *exchange, posted *body, modern bool, id string) *refusal {
	first := posted.messages[0]
	switch {
	case wire.IsBatch(posted.raw) && x.request.Header.Get(mcp.HeaderProtocolVersion) > wire.LastWithBatches:
		return &refusal{status: http.StatusBadRequest, reason: "revisions after " + wire.LastWithBatches + " have no batches; post each message by itself"}

	case modern && first.ID == nil:
		// Sessionless requests share mcp-go's table of ids, so a cancellation would
		// reach any client's call. A modern client cancels by hanging up instead.
		x.WriteHeader(http.StatusAccepted)

	case !modern && first.Method == mcp.MethodInitialize && !wire.IsBatch(posted.raw):
		if refused := s.openSession(x, nil); refused != nil {
			return refused
		}
		// mcp-go names the session in its response only if initialize succeeds.
		defer func() { s.releaseSession(x, x.Header().Get(server.HeaderKeySessionID) == "") }()
		s.deliver(ctx, x, x, x.session.id, first)

	case modern, id == "" && first.ID != nil && bytes.Contains(first.Raw, []byte(mcp.MetaKeyProtocolVersion)):
		// In the second case the header is missing or wrong, which mcp-go reports as the revision requires.
		s.deliver(ctx, x, x, "", first)

	default:
		if refused := s.useSession(x, id, false); refused != nil {
			return refused
		}
		defer s.releaseSession(x, false)
		if wire.IsBatch(posted.raw) {
			s.deliverBatch(ctx, x, id, posted.messages)
		} else {
			s.deliver(ctx, x, x, id, first)
		}
	}
	return nil
}

// deliver has mcp-go handle a message in its turn, and answer it on w. sessionID is empty in the modern era.
func (s *Server) deliver(ctx context.Context, x *exchange, w server.HTTPResponseWriter, sessionID string, message *wire.Message) {
	if answer := message.ParamsError(s.dispatcher); answer != nil {
		w.Header().Set("Content-Type", "application/json")
		if sessionID == "" {
			w.WriteHeader(http.StatusBadRequest)
		}
		_ = wire.WriteLine(w, answer) // It fails only when the client has gone.
		return
	}
	ctx, turn := message.Enqueue(ctx, s.dispatcher, x.client.queue)
	defer turn.End()
	questions := &questionWriter{HTTPResponseWriter: w, server: s, sessionID: sessionID, ctx: ctx}
	defer questions.close()
	ctx, raw := message.DetachArguments(ctx)
	s.forward(ctx, questions, http.MethodPost, x.request.Header, &requestInfo{method: message.Method, sessionID: sessionID}, raw)
}

// forward hands a request to mcp-go's Streamable HTTP server.
func (s *Server) forward(ctx context.Context, w server.HTTPResponseWriter, verb string, header http.Header, info *requestInfo, body []byte) {
	ctx = context.WithValue(ctx, requestInfoKey{}, info)
	s.streamable.Handle(w, &server.HTTPRequest{Method: verb, Header: header, Body: body, Context: ctx})
}

// sendAsClient gives mcp-go a request as if a session's client had sent it. The request must be one that gets no message in reply.
func (s *Server) sendAsClient(ctx context.Context, verb, sessionID string, body []byte) {
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(server.HeaderKeySessionID, sessionID)
	s.forward(ctx, &innerResponse{header: http.Header{}}, verb, header, &requestInfo{sessionID: sessionID}, body)
}

// endSession makes mcp-go free a session and its subscriptions, for which it offers no way but a DELETE.
func (s *Server) endSession(id string) {
	s.sendAsClient(context.Background(), http.MethodDelete, id, nil)
}
