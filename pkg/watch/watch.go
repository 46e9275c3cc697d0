package watch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// MaxEntries bounds the files and folders that a tree may hold when its watch starts.
const MaxEntries = 500_000

// ErrTooLarge is wrapped by the error for a tree past [MaxEntries].
var ErrTooLarge = errors.New("too many files to watch")

// A Filter says whether to watch inside a subfolder, given its real path.
// It must not call the methods of a [Watcher] or [Watch].
type Filter func(dir string) bool

// Tree is the [Filter] that enters every subfolder.
func Tree(string) bool { return true }

// A Watch reports the changes at and below one path. [Watcher.Watch] starts it, and it collects
// events until [Watch.Close], whether or not anyone reads them. Only one goroutine may call
// [Watch.Next] at a time; the other methods may be called from any.
type Watch struct {
	watcher   *Watcher
	requested string // the path as the caller gave it
	enter     Filter
	queue     *queue

	// These are guarded by watcher.mu.
	path, root string // the real path and its root; empty once closed, and while requested leads out of the sandbox
	indirect   bool   // requested may come to resolve to another path, as through a link
	recheck    recheck
}

// Watch starts to watch a path, in any spelling that the sandbox resolves. If the
// path is or becomes a folder, its entries are watched too, and so are those of the
// subfolders that enter accepts; nil accepts none. No change after Watch returns is missed.
//
// ctx bounds only the set-up, which reads the whole tree. The caller closes the watch.
func (w *Watcher) Watch(ctx context.Context, path string, enter Filter) (*Watch, error) {
	if w.box == nil {
		return nil, errors.New("watch: the Watcher has no sandbox; make it with New")
	}
	target, err := w.resolve(path)
	if err != nil {
		return nil, err
	}
	watch := &Watch{watcher: w, requested: path, enter: enter, queue: newQueue()}
	watch.indirect = path != target && path != sandbox.URI(target)
	p := &pass{Watcher: w}
	p.schedule(func() {
		w.watches[watch] = true
		w.start()
		p.setPath(watch, target, noEvents)
	})
	for p.step() {
		err := ctx.Err()
		if p.entries > w.maxEntries {
			err = fmt.Errorf("%w: %s holds over %d; watch a smaller folder", ErrTooLarge, target, w.maxEntries)
		}
		if err != nil {
			watch.Close()
			p.run() // the steps that are left may serve other watches
			return nil, err
		}
	}
	return watch, nil
}

func (w *Watcher) resolve(path string) (string, error) {
	entry, err := w.box.Resolve(path, sandbox.Read)
	if err != nil {
		return "", err
	}
	defer entry.Close()
	return entry.Path, nil
}

// Next waits for changes and returns them, with at most one event for each file or folder.
// It fails if ctx ends, and with [io/fs.ErrClosed] once the watch is closed.
// Only one goroutine may call it at a time.
func (w *Watch) Next(ctx context.Context) ([]Event, error) { return w.queue.next(ctx) }

// Refilter asks the [Filter] about every subfolder again, for when its answers have changed.
// The content of a folder that it now accepts is reported as created.
func (w *Watch) Refilter() {
	p := &pass{Watcher: w.watcher}
	p.run(func() { p.refilter(w, w.path) })
}

// Close ends the watch. It may be called more than once, and from any goroutine.
func (w *Watch) Close() {
	p := &pass{Watcher: w.watcher}
	p.run(func() {
		if !p.watches[w] {
			return
		}
		delete(p.watches, w)
		close(w.queue.closed)
		p.setPath(w, "", noEvents)
		if len(p.watches) == 0 {
			time.AfterFunc(idleTimeout, p.stopIfIdle)
		}
	})
}

// everyName stands for all the names of a folder.
const everyName = ""

// interestIn returns which names the watch needs in a folder. In a folder above the watched path, that is
// the one name that leads towards it. In any other it is everyName.
func (w *Watch) interestIn(dir string) string {
	if len(dir) >= len(w.path) {
		return everyName
	}
	name, _, _ := strings.Cut(below(dir, w.path), "/")
	return name
}

// below is filepath.Rel, with slashes, for a path that is known to be in dir.
func below(dir, path string) string {
	if path == dir {
		return "."
	}
	return strings.TrimPrefix(filepath.ToSlash(path[len(dir):]), "/")
}
