package subscribe

import (
	"context"
	"fmt"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// listURI stands for the list of resources wherever a URI is expected.
const listURI = ""

// queuedSize is about what a waiting URI costs in memory.
func queuedSize(uri string) int64 { return int64(len(uri)) + 100 }

// A stream sends the changes of one listen, or of one legacy subscription.
// While its client is slow, each URI waits only once, however often it changes.
// Its maker adds resources with watch, and then either starts run in a goroutine or calls release.
// It ends with its context, or when end is called.
type stream struct {
	registry *Registry
	out      chan<- mcp.JSONRPCNotification
	meta     map[string]any // tags a listen's notifications
	stops    []func()

	ctx    context.Context
	cancel context.CancelFunc
	wake   chan struct{}
	done   chan struct{}

	mu      sync.Mutex
	account *account
	queue   []string
	queued  map[string]bool // nil once the stream is over
}

func (r *Registry) newStream(ctx context.Context, out chan<- mcp.JSONRPCNotification) *stream {
	s := &stream{registry: r, out: out, wake: make(chan struct{}, 1), done: make(chan struct{}), queued: map[string]bool{}}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// watch adds a resource, or listURI, to a stream that does not run yet.
func (s *stream) watch(ctx context.Context, uri string) error {
	account, refund, ok := s.registry.charge(ctx)
	if !ok {
		return fmt.Errorf("this client has %d subscriptions, which is the limit; end some, or subscribe to a folder in place of its files", MaxSubscriptions)
	}
	s.mu.Lock()
	s.account = account
	s.mu.Unlock()

	var stop func()
	var err error
	if uri == listURI {
		stop, err = s.registry.source.WatchList(ctx, func() { s.enqueue(listURI, listURI) })
	} else {
		stop, err = s.registry.source.Watch(ctx, uri, func(changed string) { s.enqueue(uri, changed) })
	}
	if err != nil {
		refund()
		return err
	}
	s.stops = append(s.stops, stop, refund)
	if uri != listURI {
		s.registry.open.Add(1)
		s.stops = append(s.stops, func() { s.registry.open.Add(-1) })
	}
	return nil
}

// enqueue notes that a URI at or below a subscribed one has changed. It never waits for the client.
func (s *stream) enqueue(subscribed, changed string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.queued[changed] && s.account.backlog.Load() > maxBacklog {
		changed = subscribed
	}
	if s.queued == nil || s.queued[changed] {
		return
	}
	s.queue = append(s.queue, changed)
	s.queued[changed] = true
	s.account.backlog.Add(queuedSize(changed))
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// dequeue forgets a URI before it is sent, so that a change in between is sent again.
func (s *stream) dequeue() (uri string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		s.queue = nil
		return "", false
	}
	uri = s.queue[0]
	s.queue = s.queue[1:]
	delete(s.queued, uri)
	s.account.backlog.Add(-queuedSize(uri))
	return uri, true
}

// run calls acknowledged, then sends changes until the stream's context ends.
func (s *stream) run(acknowledged func()) {
	defer s.release()
	acknowledged()
	for s.ctx.Err() == nil {
		if uri, ok := s.dequeue(); ok {
			s.send(s.notification(uri))
			continue
		}
		select {
		case <-s.wake:
		case <-s.ctx.Done():
		}
	}
}

func (s *stream) notification(uri string) mcp.JSONRPCNotification {
	notification := mcp.Notification{Method: mcp.MethodNotificationResourcesListChanged, Params: mcp.NotificationParams{Meta: s.meta}}
	if uri != listURI {
		notification.Method = mcp.MethodNotificationResourceUpdated
		notification.Params.AdditionalFields = map[string]any{"uri": uri}
	}
	return mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Notification: notification}
}

// send waits for room, where mcp-go's helpers would drop the notification.
func (s *stream) send(notification mcp.JSONRPCNotification) {
	select {
	case s.out <- notification: // This is tried first, so that a listen that ends at once is still acknowledged.
	default:
		select {
		case s.out <- notification:
		case <-s.ctx.Done():
		}
	}
}

// release stops the watches and gives the backlog back to the account.
func (s *stream) release() {
	s.cancel()
	for _, stop := range s.stops {
		stop()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, uri := range s.queue {
		s.account.backlog.Add(-queuedSize(uri))
	}
	s.queue = nil
	s.queued = nil
	close(s.done)
}

// end returns once the stream has sent its last notification and stopped its watches.
func (s *stream) end() {
	s.cancel()
	<-s.done
}
