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

// maxHints bounds the events that wait for a look. Past it they count as lost, like the kernel's own overflow.
const maxHints = 1 << 16

// spentByAll is what all the process's watchers have spent of their budgets.
var spentByAll atomic.Int64

// A kernel turns fsnotify's events into hints. One goroutine does only that, so that the system's queue stays short.
type kernel struct {
	notifier *fsnotify.Watcher
	wake     chan struct{} // closed after the notifier is

	budget, budgetOfAll int

	// These are guarded by the Watcher's lock.
	byID    map[sandbox.FileID]*folder
	spent   int
	aliases aliases

	// mu is never held over a call to the notifier, which may be waiting for its events to be taken.
	mu      sync.Mutex
	byAlias map[string]*folder // changed only under both locks
	hints   map[*folder]*hint
	count   int
	lost    bool
}

// openKernel returns nil if the system will not serve, as when the user has too many inotify instances.
func openKernel(budget int) *kernel {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return nil
	}
	k := &kernel{
		notifier: notifier, wake: make(chan struct{}, 1), budget: budget, budgetOfAll: max(budget, Budget()),
		byID: map[sandbox.FileID]*folder{}, byAlias: map[string]*folder{}, hints: map[*folder]*hint{},
	}
	go k.drain()
	return k
}

func (k *kernel) close() {
	_ = k.notifier.Close()
	k.spend(-k.spent)
}

func (k *kernel) spend(cost int) {
	k.spent += cost
	spentByAll.Add(int64(cost))
}

// add leaves the folder unarmed if it fails.
func (k *kernel) add(f *folder, dir *sandbox.Dir) {
	// A folder that was moved still has a watch under its old path, and the kernel gives no second one.
	if other := k.byID[f.id]; other != nil && f.id != (sandbox.FileID{}) {
		k.remove(other)
	}
	cost := costOf(dir)
	if k.spent+cost > k.budget || int(spentByAll.Load())+cost > k.budgetOfAll {
		return
	}
	alias, release, err := k.aliases.pin(dir, k.byAlias)
	if err != nil {
		return
	}
	defer release()
	k.mu.Lock()
	k.byAlias[alias] = f
	k.mu.Unlock()
	f.alias, f.cost, k.byID[f.id] = alias, cost, f
	k.spend(cost)
	if k.notifier.Add(alias) != nil {
		k.remove(f)
	}
}

func (k *kernel) remove(f *folder) {
	_ = k.notifier.Remove(f.alias) // the watch of a folder that was moved or deleted is gone already
	k.mu.Lock()
	delete(k.byAlias, f.alias)
	k.mu.Unlock()
	delete(k.byID, f.id)
	k.spend(-f.cost)
	f.alias = ""
}

func (k *kernel) drain() {
	defer close(k.wake)
	for open := true; open; {
		var event fsnotify.Event
		var err error
		select {
		case event, open = <-k.notifier.Events:
		case err, open = <-k.notifier.Errors:
		}
		if k.note(event, err) {
			select {
			case k.wake <- struct{}{}:
			default:
			}
		}
	}
}

// note reports whether there is anything to look at.
func (k *kernel) note(event fsnotify.Event, err error) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	// EINVAL only says that fsnotify tried to remove a watch that the kernel had dropped.
	if err != nil && !errors.Is(err, syscall.EINVAL) || k.count > maxHints {
		k.lost = true
		return true
	}
	if f := k.byAlias[event.Name]; f != nil {
		h := k.hintFor(f)
		if h.all = true; event.Has(leaving) {
			h.moved, h.wasAway = true, true
		}
	}
	if f, name := k.byAlias[filepath.Dir(event.Name)], filepath.Base(event.Name); f != nil && !sandbox.IsTemp(name) {
		h := k.hintFor(f)
		if h.names[name] == 0 {
			k.count++
		}
		h.names[name] |= event.Op
	}
	return len(k.hints) > 0
}

func (k *kernel) hintFor(f *folder) *hint {
	if k.hints[f] == nil {
		k.hints[f] = &hint{names: map[string]fsnotify.Op{}}
	}
	return k.hints[f]
}

func (k *kernel) take() (hints map[*folder]*hint, lost bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	hints, lost = k.hints, k.lost
	k.hints, k.count, k.lost = map[*folder]*hint{}, 0, false
	return hints, lost
}
