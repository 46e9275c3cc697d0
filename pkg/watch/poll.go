package watch

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

const (
	// minPauseRatio bounds the cost of polling: the pause after a poll is at least this many times as long as the poll.
	minPauseRatio = 5
	// maxSmallEntries is how many polled entries a small watch may have.
	maxSmallEntries = 2000
	// Small and large watches are polled by separate goroutines, so that a large tree's long pauses do not delay a small one.
	smallWatches, largeWatches = false, true
)

// poll checks, until stop is closed, all that the kernel does not report: folders that it
// does not watch, a root that was unmounted or moved with its parent, and where links lead.
func (w *Watcher) poll(large bool, stop <-chan struct{}) {
	pause := w.options.Interval
	for {
		select {
		case <-stop:
			return
		case <-time.After(pause):
		}
		start := time.Now()
		p := &pass{Watcher: w, polling: true}
		var watches map[*Watch]bool
		p.run(func() { watches = p.schedulePoll(large) })
		for watch := range watches {
			p.run(func() { watch.recheck.endPoll(watch) })
		}
		pause = max(w.options.Interval, minPauseRatio*(time.Since(start)-p.slept))
	}
}

// schedulePoll schedules a poll of the large watches or of the small ones, and returns those watches.
func (p *pass) schedulePoll(large bool) map[*Watch]bool {
	var candidates []*folder
	sizes := map[*Watch]int{}
	for _, f := range p.folders {
		if f.polled() || f.isRoot {
			candidates = append(candidates, f)
		}
		if f.polled() {
			for _, w := range f.watches[everyName] {
				sizes[w] += len(f.entries)
			}
		}
	}
	watches := maps.Clone(p.watches)
	maps.DeleteFunc(watches, func(w *Watch, _ bool) bool { return (sizes[w] > maxSmallEntries) != large })
	due := slices.DeleteFunc(candidates, func(f *folder) bool { return !f.hasAny(watches) })
	slices.SortFunc(due, parentsFirst)
	for _, f := range due {
		p.schedule(func() { p.scan(f, hint{}) })
	}
	for w := range watches {
		w.recheck.startPoll(w)
		if w.indirect {
			p.schedule(func() { p.retarget(w) })
		}
	}
	return watches
}

// retarget moves a watch whose path now resolves elsewhere. If it leads out of the sandbox, the watch has no path until it leads back.
func (p *pass) retarget(w *Watch) {
	target, err := p.resolve(w.requested)
	_, refused := errors.AsType[*sandbox.Refusal](err)
	if p.watches[w] && target != w.path && (err == nil || refused) {
		p.setPath(w, target, withEvents)
	}
}

// A recheck covers a race that polling cannot see. Told that a file was removed, a reader may find
// it made again, and the next poll may find it gone again and have nothing to report. So if names came
// or went while the reader was at work, the events are repeated as [Transient] after the next quiet poll.
// Each watch has one, which the [Watcher]'s lock guards.
type recheck struct {
	reported Batch // the events since the last quiet poll
	reading  bool  // the reader may have been at work since the last poll
	stale    bool  // names came or went while it may have been
	quiet    bool  // the reader was idle when this poll began, and the poll has found nothing yet
}

// maxRechecked bounds the memory of a recheck where no poll is ever quiet.
const maxRechecked = 1 << 16

func (r *recheck) startPoll(w *Watch) {
	r.reading = len(r.reported.Events) > 0
	r.quiet = r.reading && w.queue.idle()
}

func (r *recheck) endPoll(w *Watch) {
	if full := len(r.reported.Events) > maxRechecked; r.quiet || full {
		if r.stale {
			for _, event := range r.reported.Events {
				event.Op = Transient
				w.queue.push(w.path, event)
			}
		}
		if !r.stale || full { // otherwise the repeated events need a quiet poll after them too
			r.reported = Batch{}
		}
		r.stale = false
	}
	r.reading = len(r.reported.Events) > 0 // the other polling goroutine may find a change before this one starts again
}
