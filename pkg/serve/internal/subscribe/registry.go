// Package subscribe keeps track of who listens to which resource, on any transport, since mcp-go
// acknowledges a subscription and then forgets it. Before revision 2026-07-28 a client subscribes with
// resources/subscribe (legacy.go), and from then on with subscriptions/listen (modern.go).
//
// Only the subscriber hears of a change, after its acknowledgement and never
// after it has unsubscribed. A client that reads slowly holds up nobody else.
package subscribe

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// These bound one [tool.Caller], over all of its sessions and streams.
const (
	MaxSubscriptions = 4096
	// maxBacklog is the memory of URIs waiting to be sent. Past it, a
	// subscription's own URI stands for whatever changes below it.
	maxBacklog = 32 << 20
)

// A Source reports changes. Its fields are those of serve.Service, and either may be nil.
type Source struct {
	Watch     func(ctx context.Context, uri string, changed func(uri string)) (stop func(), err error)
	WatchList func(ctx context.Context, changed func()) (stop func(), err error)
}

// A Registry holds the subscriptions of one server, and is safe for concurrent use. It needs no closing:
// each subscription ends with its session or its listen request, and stops its watches then.
type Registry struct {
	source Source
	open   atomic.Int64

	mu       sync.Mutex
	accounts map[string]*account // by the caller's name
	sessions map[string]*session // by id
}

// An account counts what one caller has in use. It exists while the caller has a subscription.
type account struct {
	subscriptions int // guarded by Registry.mu
	backlog       atomic.Int64
}

// New returns a registry that learns of requests through the hooks.
func New(source Source, hooks *server.Hooks) *Registry {
	r := &Registry{source: source, accounts: map[string]*account{}, sessions: map[string]*session{}}
	hooks.AddOnRegisterSession(r.addSession)
	hooks.AddOnUnregisterSession(r.removeSession)
	hooks.AddBeforeSubscribe(r.subscribe)
	hooks.AddAfterUnsubscribe(r.unsubscribe)
	hooks.AddBeforeListResources(r.subscribeToList)
	hooks.AddBeforeSubscriptionsListen(r.startListen)
	hooks.AddAfterSubscriptionsListen(endListen)
	return r
}

// Open returns how many resources are subscribed to. Interest in the list of
// resources is not counted, since hosts declare it unasked and for good.
func (r *Registry) Open() int { return int(r.open.Load()) }

// Prepare returns the context in which mcp-go is to handle a request. ctx holds
// the client's session, and must end once the request has been answered.
func Prepare(ctx context.Context, mcpServer *server.MCPServer, method mcp.MCPMethod) context.Context {
	client := server.ClientSessionFromContext(ctx)
	if client == nil || method != mcp.MethodResourcesSubscribe && method != mcp.MethodSubscriptionsListen {
		return ctx
	}
	request := &requestSession{ClientSession: client, answered: ctx.Done(), acknowledgement: make(chan mcp.JSONRPCNotification, 1)}
	return mcpServer.WithContext(ctx, request)
}

// A requestSession takes the place of the client's session for one request. Hooks cannot
// refuse a request or see its acknowledgement go out, but a session can do both.
type requestSession struct {
	server.ClientSession
	answered        <-chan struct{}
	acknowledgement chan mcp.JSONRPCNotification
	refusal         error
	stream          *stream // of a listen
}

var _ server.SessionWithResourceSubscriptionsErr = (*requestSession)(nil)

func (s *requestSession) NotificationChannel() chan<- mcp.JSONRPCNotification {
	return s.acknowledgement
}
func (s *requestSession) SubscribeToResourceErr(string) error { return s.refusal }

// These do nothing. The hooks do their work, since only hooks get the request's context.
func (*requestSession) SubscribeToResource(string)         {}
func (*requestSession) UnsubscribeFromResource(string)     {}
func (*requestSession) SubscribedResources() []string      { return nil }
func (*requestSession) IsSubscribedToResource(string) bool { return false }

// unwrap returns a request's context with the client's real session, which a source may ask for roots,
// and its requestSession, which is nil if it has none.
func unwrap(ctx context.Context) (context.Context, *requestSession) {
	request, ok := server.ClientSessionFromContext(ctx).(*requestSession)
	if !ok {
		return ctx, nil
	}
	return server.ServerFromContext(ctx).WithContext(ctx, request.ClientSession), request
}

// charge counts one more subscription against the caller, unless that would pass the limit. refund undoes it.
func (r *Registry) charge(ctx context.Context) (a *account, refund func(), ok bool) {
	name := tool.CallerFrom(ctx).Name
	r.mu.Lock()
	defer r.mu.Unlock()
	a = r.accounts[name]
	if a == nil {
		a = new(account)
		r.accounts[name] = a
	}
	if a.subscriptions == MaxSubscriptions {
		return nil, nil, false
	}
	a.subscriptions++
	return a, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		a.subscriptions--
		if a.subscriptions == 0 {
			delete(r.accounts, name)
		}
	}, true
}
