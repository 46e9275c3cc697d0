// Package schedule decides when each of a client's requests may run.
//
// Requests run in parallel, but one that conflicts with an earlier one waits for
// it. So a client that sends many at once gets the results that it would get by
// sending them one by one. A request with a large answer also waits while the
// client has other large answers unread.
package schedule

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// maxReserved bounds the content of a client's large answers. Encoding takes several times as much memory.
	maxReserved = 16 << 20
	// smallAnswer is the size up to which an answer is not counted, so that it never waits for large ones.
	smallAnswer = 64 << 10
	// maxOvertaken is how many pending requests one may overtake. Without a limit, a long queue takes quadratic time.
	maxOvertaken = 256
)

// Access says what a request works on. Two requests conflict if either writes
// and a key of one is a prefix of a key of the other.
type Access struct {
	Writes bool
	// Keys is called at most once, and only if another request may conflict. If it is nil, none does.
	Keys func() []string
	// Urgent requests wait for no other.
	Urgent bool
}

// A Queue holds one client's requests, over all of its connections. It is safe for concurrent use, and needs no closing.
type Queue struct {
	memory *semaphore.Weighted

	mu      sync.Mutex
	added   int
	pending []*Turn // by number
	writers int     // how many of those write
}

// NewQueue returns an empty queue.
func NewQueue() *Queue { return &Queue{memory: semaphore.NewWeighted(maxReserved)} }

// A Turn is a request's place in a queue, from [Queue.Add] until [Turn.End]. It travels in the request's context,
// where [Wait], [Yield] and [Reserve] find it; in a context without one, those do nothing.
type Turn struct {
	queue    *Queue
	access   Access
	number   int
	started  bool
	yielded  chan struct{}
	reserved int64
}

type turnKey struct{}

// Add puts a request last, and returns the context to handle it in. [Turn.End] must follow.
func (q *Queue) Add(ctx context.Context, access Access) (context.Context, *Turn) {
	t := &Turn{queue: q, access: access}
	if access.Keys != nil {
		t.access.Keys = sync.OnceValue(access.Keys)
		t.yielded = make(chan struct{})
		q.mu.Lock()
		defer q.mu.Unlock()
		q.added++
		t.number = q.added
		q.pending = append(q.pending, t)
		if access.Writes {
			q.writers++
		}
	}
	return context.WithValue(ctx, turnKey{}, t), t
}

// End gives up the place and any reserved memory. It is called once the answer has been sent.
func (t *Turn) End() {
	t.yield()
	if t.Large() {
		t.queue.memory.Release(t.reserved)
	}
}

// Large reports whether other requests may be waiting for this one's answer to be sent.
func (t *Turn) Large() bool { return t.reserved > 0 }

// Wait returns once no earlier request conflicts with the one in ctx, or ctx has ended.
func Wait(ctx context.Context) {
	t, ok := ctx.Value(turnKey{}).(*Turn)
	if !ok || t.access.Keys == nil || t.access.Urgent || t.started {
		return
	}
	overtaken := 0
	for earlier := t.queue.before(t); earlier != nil; earlier = t.queue.before(earlier) {
		if !t.access.Writes && !earlier.access.Writes {
			continue
		}
		if overtaken < maxOvertaken && !t.overlaps(earlier) {
			overtaken++
			continue
		}
		select {
		case <-earlier.yielded:
		case <-ctx.Done():
			return
		}
	}
	t.started = true
}

// Yield lets later requests go ahead of the one in ctx. A tool calls it before it waits for something.
func Yield(ctx context.Context) {
	if t, ok := ctx.Value(turnKey{}).(*Turn); ok {
		t.yield()
	}
}

// Reserve waits until the client has room for an answer of that size. A request calls it before it loads the content.
func Reserve(ctx context.Context, size int64) error {
	t, ok := ctx.Value(turnKey{}).(*Turn)
	if !ok || size <= smallAnswer || t.Large() {
		return nil
	}
	size = min(size, maxReserved)
	if err := t.queue.memory.Acquire(ctx, size); err != nil {
		return err
	}
	t.reserved = size
	return nil
}

// yield takes the turn out of the queue, if it is still there, and wakes the requests that wait for it.
func (t *Turn) yield() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if i, found := q.find(t); found {
		// Requests end roughly in order, so moving the earlier ones is cheaper than slices.Delete.
		copy(q.pending[1:], q.pending[:i])
		q.pending[0] = nil
		q.pending = q.pending[1:]
		if t.access.Writes {
			q.writers--
		}
		close(t.yielded)
	}
}

// before returns the last pending request before t, or nil if there is none or no request writes.
func (q *Queue) before(t *Turn) *Turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	i, _ := q.find(t)
	if i == 0 || q.writers == 0 {
		return nil
	}
	return q.pending[i-1]
}

func (q *Queue) find(t *Turn) (int, bool) {
	return slices.BinarySearchFunc(q.pending, t, func(a, b *Turn) int { return cmp.Compare(a.number, b.number) })
}

// overlaps reports whether a key of one turn is a prefix of a key of the other.
func (t *Turn) overlaps(other *Turn) bool {
	for _, a := range t.access.Keys() {
		for _, b := range other.access.Keys() {
			if strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
				return true
			}
		}
	}
	return false
}
