// Package subscribe keeps track of who listens to which resource, in both
// protocol eras and on any transport. mcp-go acknowledges a subscription and forgets it.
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

// A Registry holds the subscriptions of one server.
type Registry struct {
	source Source
	open   atomic.Int64

	mu       sync.Mutex
	accounts map[string]*account // by the caller's name
	sessions map[string]*session // by id
}

// An account is what one caller has in use.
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
	hooks.AddBeforeListResources(r.followList)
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
	return mcpServer.WithContext(ctx, &standIn{ClientSession: client, answered: ctx.Done(), acknowledgement: make(chan mcp.JSONRPCNotification, 1)})
}

// A standIn takes the place of the client's session for one request. Hooks cannot
// refuse a request or see its acknowledgement go out, but a session can do both.
type standIn struct {
	server.ClientSession
	answered        <-chan struct{}
	acknowledgement chan mcp.JSONRPCNotification
	refusal         error
	stream          *stream // of a listen
}

var _ server.SessionWithResourceSubscriptionsErr = (*standIn)(nil)

func (s *standIn) NotificationChannel() chan<- mcp.JSONRPCNotification { return s.acknowledgement }
func (s *standIn) SubscribeToResourceErr(string) error                 { return s.refusal }

// The hooks do this work, since they get the request's context.
func (*standIn) SubscribeToResource(string)         {}
func (*standIn) UnsubscribeFromResource(string)     {}
func (*standIn) SubscribedResources() []string      { return nil }
func (*standIn) IsSubscribedToResource(string) bool { return false }

// unwrap returns a request's stand-in, or nil, and its context with the real session, which a source may ask for roots.
func unwrap(ctx context.Context) (context.Context, *standIn) {
	request, ok := server.ClientSessionFromContext(ctx).(*standIn)
	if !ok {
		return ctx, nil
	}
	return server.ServerFromContext(ctx).WithContext(ctx, request.ClientSession), request
}

// charge counts one more subscription against the caller, unless it has its fill.
func (r *Registry) charge(ctx context.Context) (a *account, refund func(), ok bool) {
	name := tool.CallerFrom(ctx).Name
	r.mu.Lock()
	defer r.mu.Unlock()
	if a = r.accounts[name]; a == nil {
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
		if a.subscriptions--; a.subscriptions == 0 {
			delete(r.accounts, name)
		}
	}, true
}
