package subscribe

import (
	"context"
	"errors"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// A session is a client of a revision before 2026-07-28, whose subscriptions outlive their requests.
type session struct {
	out  chan<- mcp.JSONRPCNotification
	life context.Context
	end  context.CancelFunc

	mu      sync.Mutex
	streams map[string]*stream // by URI
}

func (r *Registry) addSession(_ context.Context, client server.ClientSession) {
	s := &session{out: client.NotificationChannel(), streams: map[string]*stream{}}
	s.life, s.end = context.WithCancel(context.Background())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessions[client.SessionID()] = s
}

func (r *Registry) removeSession(_ context.Context, client server.ClientSession) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.sessions[client.SessionID()]; s != nil {
		s.end()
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
		return // mcp-go answers these
	}
	request.refusal = r.follow(ctx, message.Params.URI, func() {
		<-ctx.Done() // the SSE transport closes answered before it even handles the request
		<-request.answered
	})
}

// followList takes a request for the list as a request for its changes, which a legacy client has no other way to make.
func (r *Registry) followList(ctx context.Context, _ any, _ *mcp.ListResourcesRequest) {
	if r.source.WatchList != nil {
		_ = r.follow(ctx, theList, func() {}) // the list is worth having without its changes
	}
}

var errNoSession = errors.New("resources/subscribe needs a session to send changes to; initialize first, or use subscriptions/listen")

func (r *Registry) follow(ctx context.Context, uri string, acknowledged func()) error {
	s := r.sessionOf(ctx)
	if s == nil {
		return errNoSession
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streams[uri] != nil {
		return nil
	}
	stream := r.newStream(s.life, s.out)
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
