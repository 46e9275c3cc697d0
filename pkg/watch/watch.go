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

// A Watch reports the changes at and below one path.
type Watch struct {
	watcher  *Watcher
	spelling string
	enter    Filter
	queue    *queue

	// These are guarded by watcher.mu.
	path, root string // real; empty while spelling leads out of the sandbox, and once closed
	indirect   bool   // spelling may come to mean another path
	echo       echo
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
	watch := &Watch{watcher: w, spelling: path, enter: enter, queue: newQueue()}
	watch.indirect = path != target && path != sandbox.URI(target)
	p := &pass{Watcher: w}
	p.later(func() {
		w.add(watch)
		p.aim(watch, target, silently)
	})
	for p.step() {
		if err = ctx.Err(); p.joined > w.maxEntries {
			err = fmt.Errorf("%w: %s holds over %d; watch a smaller folder", ErrTooLarge, target, w.maxEntries)
		}
		if err != nil {
			watch.Close()
			p.finish() // the steps that are left may serve other watches
			return nil, err
		}
	}
	return watch, nil
}

func (w *Watcher) resolve(spelling string) (string, error) {
	entry, err := w.box.Resolve(spelling, sandbox.Read)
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
	p.later(func() { p.refilter(w, w.path) })
	p.finish()
}

// Close ends the watch. It may be called more than once, and from any goroutine.
func (w *Watch) Close() {
	watcher := w.watcher
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	if !watcher.watches[w] {
		return
	}
	delete(watcher.watches, w)
	close(w.queue.closed)
	(&pass{Watcher: watcher}).aim(w, "", silently)
	if len(watcher.watches) == 0 {
		time.AfterFunc(linger, watcher.restIfIdle)
	}
}

// everyName stands for all the names of a folder.
const everyName = ""

// interestIn returns the name that the watch needs in a folder on the way to its path, or else everyName.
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
