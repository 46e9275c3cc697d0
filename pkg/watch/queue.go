package watch

import (
	"context"
	"io/fs"
	"sync"
	"time"
)

const (
	// A path is reported at most once in a window of time. The window doubles while a burst of changes lasts.
	minWindow = 5 * time.Millisecond
	maxWindow = 100 * time.Millisecond
	// maxQueued bounds the events kept for a reader that has fallen behind.
	maxQueued = 1 << 18
)

// A queue holds the events of one watch until its reader takes them, and merges those of a burst.
// Any goroutine may push, and never blocks. One goroutine reads, until the watch closes the queue.
type queue struct {
	wake   chan struct{}
	closed chan struct{}

	mu        sync.Mutex
	waiting   bool // the reader has asked for more than there is
	ready     Batch
	held      Batch             // until the window ends
	reported  map[eventKey]bool // in this window
	window    time.Duration
	windowEnd time.Time
}

func newQueue() *queue {
	return &queue{wake: make(chan struct{}, 1), closed: make(chan struct{})}
}

// push adds an event. If too many are queued, one [Overflow] event for the watched path replaces them all.
func (q *queue) push(watched string, e Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = false
	q.advanceWindow()
	switch {
	case len(q.ready.Events)+len(q.held.Events) >= maxQueued:
		q.ready, q.held = Batch{}, Batch{}
		q.ready.Add(Event{Op: Overflow, Path: watched, Rel: ".", IsDir: true})
	case q.reported[eventKey{e.Rel, e.IsDir}]:
		q.held.Add(e)
	default:
		q.ready.Add(e)
	}
	signal(q.wake)
}

// signal wakes the receiver of a channel with a buffer of one, and never blocks.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// advanceWindow starts a new window if the last has ended.
func (q *queue) advanceWindow() {
	now := time.Now()
	if now.Before(q.windowEnd) {
		return
	}
	q.window = min(2*q.window, maxWindow)
	if len(q.held.Events) == 0 {
		q.window = minWindow
	}
	for _, e := range q.held.Events {
		q.ready.Add(e)
	}
	q.held, q.reported = Batch{}, map[eventKey]bool{}
	q.windowEnd = now.Add(q.window)
}

// take returns the events that are ready or, if some are held, a channel that says when they will be.
func (q *queue) take() ([]Event, <-chan time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = len(q.ready.Events)+len(q.held.Events) == 0
	if q.waiting {
		return nil, nil
	}
	q.advanceWindow()
	events := q.ready.Events
	if len(events) == 0 {
		return nil, time.After(time.Until(q.windowEnd))
	}
	for _, e := range events {
		q.reported[eventKey{e.Rel, e.IsDir}] = true
	}
	q.ready = Batch{}
	return events, nil
}

// idle reports whether the reader has dealt with every event, which it shows by asking for more.
func (q *queue) idle() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting
}

func (q *queue) next(ctx context.Context) ([]Event, error) {
	for {
		select {
		case <-q.closed:
			return nil, fs.ErrClosed
		default:
		}
		events, windowEnded := q.take()
		if events != nil {
			return events, nil
		}
		select {
		case <-q.wake:
		case <-windowEnded:
		case <-q.closed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
