package follow

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcptrio/mcptrio/pkg/watch"
)

const (
	// keptEvents is the least number of events that a journal keeps.
	keptEvents = 20_000
	// A save or a checkout is many changes. They are gathered until none comes for quietPeriod, or for maxBurst in all.
	quietPeriod = 50 * time.Millisecond
	maxBurst    = 500 * time.Millisecond
)

// A journal numbers the changes of one tree. [Journals] starts it, with a goroutine
// that runs record, and ends it by closing the tree.
type journal struct {
	id string
	Topic
	tree *Tree

	checkMu   sync.Mutex               // is held for the whole of checkIgnored, and guards hashes
	hashes    map[string]uint64        // of the ignored folders, by real path; nil before the first check
	unchecked atomic.Pointer[[]string] // the ignored folders that the last check covered only in part

	// These are guarded by the lock of Journals.
	used   time.Time
	expiry *time.Timer

	mu     sync.Mutex
	first  int // the number of events[0]
	events []watch.Event
	grown  chan struct{} // closed, and replaced, at each change to the journal
}

// ended is the first number of a journal that has stopped: beyond every cursor.
const ended = 1 << 62

// record adds the tree's events until it is closed.
func (j *journal) record() {
	for {
		events, err := j.tree.Next(context.Background())
		j.add(events, err != nil)
		if err != nil {
			return
		}
	}
}

// add appends events to the journal, and ends it if they are the last.
func (j *journal) add(events []watch.Event, last bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, event := range events {
		if event.Op == watch.Overflow { // Every cursor so far has missed something.
			j.first += len(j.events) + 1
			j.events = nil
		} else if event.Op != watch.Transient {
			j.events = append(j.events, event)
		}
	}
	if extra := len(j.events) - keptEvents; extra > keptEvents/2 {
		j.first += extra
		j.events = slices.Clone(j.events[extra:])
	}
	if last {
		j.first = ended
		j.events = nil
	}
	close(j.grown)
	j.grown = make(chan struct{})
}

// end returns the number that the next event will have.
func (j *journal) end() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.first + len(j.events)
}

// from returns the events from a number on, and a channel that is closed when there may be more.
func (j *journal) from(number int) ([]watch.Event, <-chan struct{}, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if number < j.first || number > j.first+len(j.events) {
		return nil, nil, ErrTooOld
	}
	return j.events[number-j.first:], j.grown, nil
}

// Changes are the net effect of a stretch of a journal.
type Changes struct {
	Events []watch.Event
	Cursor string // where the stretch ends
	More   bool   // it ends early, because no more would fit
	// Unchecked names the ignored folders that are too large for every change in them to be seen.
	Unchecked []string
}

// wait returns the changes from a number on. If there are none, it waits for some, up to timeout.
func (j *journal) wait(ctx context.Context, number int, timeout time.Duration, fits func(watch.Event) bool) (Changes, error) {
	var net watch.Batch
	var burstStart time.Time
	deadline := time.Now().Add(max(timeout, quietPeriod))
	for {
		events, grown, err := j.from(number)
		if err != nil {
			return Changes{}, err
		}
		for _, event := range events {
			if !net.Has(event) && !fits(event) && len(net.Events) > 0 {
				return j.changes(net, number, true), nil
			}
			net.Add(event)
			number++
		}
		pause := time.Until(deadline)
		if slices.ContainsFunc(net.Events, func(e watch.Event) bool { return e.Op != watch.Transient }) {
			burstStart = cmp.Or(burstStart, time.Now())
			pause = min(pause, quietPeriod, maxBurst-time.Since(burstStart))
		}
		if pause <= 0 {
			return j.changes(net, number, false), nil
		}
		select {
		case <-grown:
		case <-time.After(pause):
			return j.changes(net, number, false), nil
		case <-ctx.Done():
			return Changes{}, ctx.Err()
		}
	}
}

func (j *journal) changes(net watch.Batch, number int, more bool) Changes {
	lasting := slices.DeleteFunc(net.Events, func(e watch.Event) bool { return e.Op == watch.Transient })
	return Changes{Events: lasting, Cursor: j.cursor(number), More: more, Unchecked: *j.unchecked.Load()}
}
