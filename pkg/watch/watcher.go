package watch

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// idleTimeout is how long a watcher without watches stays ready for the next one.
// It does not stop at once, because closing an inotify instance takes milliseconds.
const idleTimeout = 100 * time.Millisecond

// Options are a [Watcher]'s settings. The zero value suits most programs.
type Options struct {
	// Poll turns the kernel's events off.
	Poll bool
	// Interval is the pause between polls, a second by default. It grows on large trees.
	Interval time.Duration
	// Budget replaces the default, [Budget]. Folders past it are polled.
	Budget int
}

// A Watcher runs the watches of one sandbox, which share its record of each folder.
// Only [New] makes one, and it is safe for concurrent use.
//
// It needs no closing. Its goroutines and descriptors start with the first watch,
// and are freed shortly after the last one is closed.
type Watcher struct {
	box        *sandbox.Sandbox
	options    Options
	maxEntries int

	mu          sync.Mutex
	watches     map[*Watch]bool
	folders     map[string]*folder // by real path
	notifier    *notifier          // nil until a folder can use it
	stopPolling chan struct{}      // nil while the watcher is stopped
}

// New returns a watcher that sees what the sandbox allows.
func New(box *sandbox.Sandbox, options Options) *Watcher {
	options.Interval = cmp.Or(max(options.Interval, 0), time.Second)
	return &Watcher{box: box, options: options, maxEntries: MaxEntries, watches: map[*Watch]bool{}}
}

// Usage returns how many folders the kernel watches, and how many are polled.
func (w *Watcher) Usage() (watched, polled int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, f := range w.folders {
		if f.polled() {
			polled++
		}
	}
	return len(w.folders) - polled, polled
}

// start starts the polling, unless it is running. The caller holds the lock.
func (w *Watcher) start() {
	if w.stopPolling == nil {
		w.stopPolling = make(chan struct{})
		w.folders = map[string]*folder{}
		go w.poll(smallWatches, w.stopPolling)
		go w.poll(largeWatches, w.stopPolling)
	}
}

func (w *Watcher) stopIfIdle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.watches) > 0 || w.stopPolling == nil {
		return
	}
	close(w.stopPolling)
	if w.notifier != nil {
		w.notifier.close()
	}
	w.stopPolling, w.notifier, w.folders = nil, nil, nil
}

// addKernelWatch has the kernel watch a polled folder if it can. Otherwise the folder stays polled.
func (w *Watcher) addKernelWatch(f *folder, dir *sandbox.Dir) {
	if w.options.Poll || WhyPolled(dir) != "" {
		return
	}
	if w.notifier == nil {
		w.notifier = newNotifier(cmp.Or(w.options.Budget, Budget()))
		if w.notifier == nil {
			return
		}
		go w.scanHinted(w.notifier)
	}
	w.notifier.add(f, dir)
}

func (w *Watcher) removeKernelWatch(f *folder) {
	if !f.polled() {
		w.notifier.remove(f)
	}
}

// scanHinted scans the folders for which the notifier has hints, until the notifier is closed.
// If events were lost, it scans every tree from its root.
func (w *Watcher) scanHinted(n *notifier) {
	for range n.wake {
		hints, lost := n.takeHints()
		p := &pass{Watcher: w}
		if lost {
			p.schedule(p.scanRoots)
		}
		for _, f := range slices.SortedFunc(maps.Keys(hints), parentsFirst) {
			p.schedule(func() { p.scan(f, *hints[f]) })
		}
		p.run()
	}
}

func (p *pass) scanRoots() {
	for _, f := range p.folders {
		if f.isRoot {
			p.scan(f, hint{moved: true})
		}
	}
}
