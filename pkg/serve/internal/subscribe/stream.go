package subscribe

import (
	"context"
	"fmt"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// theList takes a URI's place for the list of resources.
const theList = ""

// noticeOverhead is about what a waiting URI costs besides its bytes.
const noticeOverhead = 100

// A stream sends the changes of one listen, or of one legacy subscription.
// While its client is slow, each URI waits only once, however often it changes.
type stream struct {
	registry *Registry
	out      chan<- mcp.JSONRPCNotification
	meta     map[string]any // tags a listen's notifications
	stops    []func()

	life   context.Context
	cancel context.CancelFunc
	wake   chan struct{}
	done   chan struct{}

	mu      sync.Mutex
	account *account
	queue   []string
	queued  map[string]bool // nil once the stream is over
}

func (r *Registry) newStream(life context.Context, out chan<- mcp.JSONRPCNotification) *stream {
	s := &stream{registry: r, out: out, wake: make(chan struct{}, 1), done: make(chan struct{}), queued: map[string]bool{}}
	s.life, s.cancel = context.WithCancel(life)
	return s
}

// watch adds a resource, or theList, to a stream that does not run yet.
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
	if uri == theList {
		stop, err = s.registry.source.WatchList(ctx, func() { s.enqueue(theList, theList) })
	} else {
		stop, err = s.registry.source.Watch(ctx, uri, func(changed string) { s.enqueue(uri, changed) })
	}
	if err != nil {
		refund()
		return err
	}
	s.stops = append(s.stops, stop, refund)
	if uri != theList {
		s.registry.open.Add(1)
		s.stops = append(s.stops, func() { s.registry.open.Add(-1) })
	}
	return nil
}

func (s *stream) enqueue(subscribed, changed string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.queued[changed] && s.account.backlog.Load() > maxBacklog {
		changed = subscribed
	}
	if s.queued == nil || s.queued[changed] {
		return
	}
	s.queue, s.queued[changed] = append(s.queue, changed), true
	s.account.backlog.Add(int64(len(changed) + noticeOverhead))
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
	uri, s.queue = s.queue[0], s.queue[1:]
	delete(s.queued, uri)
	s.account.backlog.Add(-int64(len(uri) + noticeOverhead))
	return uri, true
}

// run calls acknowledged, then sends changes until the stream's life ends.
func (s *stream) run(acknowledged func()) {
	defer s.release()
	acknowledged()
	for s.life.Err() == nil {
		if uri, ok := s.dequeue(); ok {
			s.send(s.notification(uri))
			continue
		}
		select {
		case <-s.wake:
		case <-s.life.Done():
		}
	}
}

func (s *stream) notification(uri string) mcp.JSONRPCNotification {
	notification := mcp.Notification{Method: mcp.MethodNotificationResourcesListChanged, Params: mcp.NotificationParams{Meta: s.meta}}
	if uri != theList {
		notification.Method, notification.Params.AdditionalFields = mcp.MethodNotificationResourceUpdated, map[string]any{"uri": uri}
	}
	return mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Notification: notification}
}

// send waits for room, where mcp-go's helpers would drop the notification.
func (s *stream) send(notification mcp.JSONRPCNotification) {
	select {
	case s.out <- notification: // tried first, so that a listen that ends at once is still acknowledged
	default:
		select {
		case s.out <- notification:
		case <-s.life.Done():
		}
	}
}

func (s *stream) release() {
	s.cancel()
	for _, stop := range s.stops {
		stop()
	}
	s.mu.Lock()
	s.queued = nil
	s.mu.Unlock()
	for more := true; more; {
		_, more = s.dequeue()
	}
	close(s.done)
}

// end returns once the stream has sent its last notification and stopped its watches.
func (s *stream) end() {
	s.cancel()
	<-s.done
}
