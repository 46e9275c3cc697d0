package subscribe

import (
	"context"
	"errors"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// A session is a client of a revision before 2026-07-28, whose subscriptions outlive their requests.
// It lasts as long as mcp-go's session with the same id.
type session struct {
	out    chan<- mcp.JSONRPCNotification
	ctx    context.Context // ends with the session
	cancel context.CancelFunc

	mu      sync.Mutex
	streams map[string]*stream // by URI
}

func (r *Registry) addSession(_ context.Context, client server.ClientSession) {
	s := &session{out: client.NotificationChannel(), streams: map[string]*stream{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessions[client.SessionID()] = s
}

func (r *Registry) removeSession(_ context.Context, client server.ClientSession) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.sessions[client.SessionID()]; s != nil {
		s.cancel()
		delete(r.sessions, client.SessionID())
	}
}

// sessionOf returns the session of a legacy request, or nil.
func (r *Registry) sessionOf(ctx context.Context) *session {
	client := server.ClientSessionFromContext(ctx)
	if client == nil || server.IsModernRequest(ctx) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sessions[client.SessionID()]
}

func (r *Registry) subscribe(ctx context.Context, _ any, message *mcp.SubscribeRequest) {
	ctx, request := unwrap(ctx)
	if request == nil || r.source.Watch == nil || message.Params.URI == "" {
		return // mcp-go refuses these.
	}
	request.refusal = r.addSubscription(ctx, message.Params.URI, func() { <-request.answered })
}

// subscribeToList takes a request for the list as a request for its changes too, which a legacy client has no other way to make.
func (r *Registry) subscribeToList(ctx context.Context, _ any, _ *mcp.ListResourcesRequest) {
	if r.source.WatchList != nil {
		_ = r.addSubscription(ctx, listURI, func() {}) // The list is worth having without its changes.
	}
}

var errNoSession = errors.New("resources/subscribe needs a session to send changes to; initialize first, or use subscriptions/listen")

// addSubscription starts a stream for a URI, unless the session has one. The stream sends nothing until acknowledged returns.
func (r *Registry) addSubscription(ctx context.Context, uri string, acknowledged func()) error {
	s := r.sessionOf(ctx)
	if s == nil {
		return errNoSession
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streams[uri] != nil {
		return nil
	}
	stream := r.newStream(s.ctx, s.out)
	if err := stream.watch(ctx, uri); err != nil {
		stream.release()
		return err
	}
	s.streams[uri] = stream
	go stream.run(acknowledged)
	return nil
}

func (r *Registry) unsubscribe(ctx context.Context, _ any, message *mcp.UnsubscribeRequest, _ *mcp.EmptyResult) {
	s := r.sessionOf(ctx)
	if s == nil {
		return
	}
	s.mu.Lock()
	stream := s.streams[message.Params.URI]
	delete(s.streams, message.Params.URI)
	s.mu.Unlock()
	if stream != nil {
		stream.end()
	}
}
