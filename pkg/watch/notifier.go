package watch

import (
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// maxHintedNames bounds the names that wait for a scan. Past it, events count as lost, as when the kernel's queue overflows.
const maxHintedNames = 1 << 16

// usedByProcess is how much of their budgets all the process's notifiers have used.
var usedByProcess atomic.Int64

// A notifier keeps the kernel's watches within a budget, and turns their events into hints.
// Its goroutine does only that, so that the kernel's queue stays short however long a scan takes.
// A [Watcher] makes one for the first folder that can use it, and closes it once idle.
type notifier struct {
	kernel *fsnotify.Watcher
	wake   chan struct{} // signalled when there are hints to take, and closed with the notifier

	budget, processBudget int

	// These are guarded by the Watcher's lock.
	byID    map[sandbox.FileID]*folder
	used    int
	aliases aliases

	// mu is never held over a call to fsnotify, which may be waiting for its events to be taken.
	mu          sync.Mutex
	byAlias     map[string]*folder // changed only under both locks
	hints       map[*folder]*hint
	hintedNames int
	lost        bool
}

// newNotifier returns nil if the system refuses, as when the user has too many inotify instances.
func newNotifier(budget int) *notifier {
	kernel, err := fsnotify.NewWatcher()
	if err != nil {
		return nil
	}
	n := &notifier{
		kernel: kernel, wake: make(chan struct{}, 1), budget: budget, processBudget: max(budget, Budget()),
		byID: map[sandbox.FileID]*folder{}, byAlias: map[string]*folder{}, hints: map[*folder]*hint{},
	}
	go n.readEvents()
	return n
}

func (n *notifier) close() {
	_ = n.kernel.Close()
	n.charge(-n.used)
}

// charge counts a cost against the budgets. A negative cost gives it back.
func (n *notifier) charge(cost int) {
	n.used += cost
	usedByProcess.Add(int64(cost))
}

// add asks the kernel to watch a folder. If that fails or is over the budget, the folder stays polled.
func (n *notifier) add(f *folder, dir *sandbox.Dir) {
	// A folder that was moved still has a watch under its old path, and the kernel gives no second one.
	if other := n.byID[f.id]; other != nil && f.id != (sandbox.FileID{}) {
		n.remove(other)
	}
	cost := costOf(dir)
	if n.used+cost > n.budget || int(usedByProcess.Load())+cost > n.processBudget {
		return
	}
	alias, release, err := n.aliases.acquire(dir, n.byAlias)
	if err != nil {
		return
	}
	defer release()
	n.mu.Lock()
	n.byAlias[alias] = f
	n.mu.Unlock()
	n.byID[f.id] = f
	f.alias, f.cost = alias, cost
	n.charge(cost)
	if n.kernel.Add(alias) != nil {
		n.remove(f)
	}
}

func (n *notifier) remove(f *folder) {
	_ = n.kernel.Remove(f.alias) // the watch of a folder that was moved or deleted is gone already
	n.mu.Lock()
	delete(n.byAlias, f.alias)
	n.mu.Unlock()
	delete(n.byID, f.id)
	n.charge(-f.cost)
	f.alias = ""
}

// readEvents runs until fsnotify closes its channels.
func (n *notifier) readEvents() {
	defer close(n.wake)
	for open := true; open; {
		var event fsnotify.Event
		var err error
		select {
		case event, open = <-n.kernel.Events:
		case err, open = <-n.kernel.Errors:
		}
		n.addHints(event, err)
	}
}

// addHints notes an event for the folder that it names and for that folder's parent, whichever are watched.
func (n *notifier) addHints(event fsnotify.Event, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	// EINVAL only says that fsnotify tried to remove a watch that the kernel had dropped.
	if err != nil && !errors.Is(err, syscall.EINVAL) || n.hintedNames > maxHintedNames {
		n.lost = true
		signal(n.wake)
		return
	}
	if f := n.byAlias[event.Name]; f != nil {
		h := n.hintFor(f)
		h.all = true
		if event.Has(departureOps) {
			h.moved, h.wasAway = true, true
		}
	}
	name := filepath.Base(event.Name)
	if parent := n.byAlias[filepath.Dir(event.Name)]; parent != nil && !sandbox.IsTemp(name) {
		h := n.hintFor(parent)
		if h.names[name] == 0 {
			n.hintedNames++
		}
		h.names[name] |= event.Op
	}
}

// hintFor returns a folder's pending hint. A new one wakes the goroutine that scans.
func (n *notifier) hintFor(f *folder) *hint {
	if n.hints[f] == nil {
		n.hints[f] = &hint{names: map[string]fsnotify.Op{}}
		signal(n.wake)
	}
	return n.hints[f]
}

// takeHints returns the hints since its last call, and whether any events were lost meanwhile.
func (n *notifier) takeHints() (hints map[*folder]*hint, lost bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	hints, lost = n.hints, n.lost
	n.hints, n.hintedNames, n.lost = map[*folder]*hint{}, 0, false
	return hints, lost
}
