package watch

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A pass is one piece of work on a watcher's folders, such as a poll or the set-up of a watch.
// One goroutine makes it and runs its steps, each of which handles about one folder and may schedule more.
//
// The watcher's lock is held for one step at a time, so reading a large tree does not hold up other watches.
// A step must therefore allow for whatever other passes have done since it was scheduled.
type pass struct {
	*Watcher
	steps   []func()
	polling bool
	entries int           // the number of entries in the folders that the pass has started to watch
	slept   time.Duration // time spent waiting for the file clock, which does not count as work
}

func (p *pass) schedule(steps ...func()) { p.steps = append(p.steps, steps...) }

// step runs the next step under the watcher's lock, and reports whether there was one.
func (p *pass) step() bool {
	if len(p.steps) == 0 {
		return false
	}
	next := p.steps[0]
	p.steps = p.steps[1:]
	p.mu.Lock()
	defer p.mu.Unlock()
	next()
	return true
}

// run schedules any steps that it is given, and runs until none is left.
func (p *pass) run(steps ...func()) {
	p.schedule(steps...)
	for p.step() {
	}
}

// These are the values of emit, which says whether a watch gets events for the entries of the folders that it joins or leaves.
const noEvents, withEvents = false, true

// setPath moves a watch to a real path, or to none if path is empty.
// The watch joins every folder from the root down, so that it notices when any of them is replaced.
func (p *pass) setPath(w *Watch, path string, emit bool) {
	p.leave(w, w.root, emit)
	w.path, w.root = path, ""
	for _, root := range p.box.Roots() {
		if sandbox.Contains(root.Path, path) && len(root.Path) > len(w.root) {
			w.root = root.Path
		}
	}
	if w.root != "" {
		p.join(w, w.root, emit)
	}
}

// join adds a watch to a folder that it needs, and schedules the same for the subfolders.
func (p *pass) join(w *Watch, path string, emit bool) {
	f := p.folders[path]
	if f.has(w) || path != w.root && !p.shouldEnter(w, path) {
		return
	}
	if f == nil {
		isRoot := slices.ContainsFunc(p.box.Roots(), func(root sandbox.Root) bool { return root.Path == path })
		f = &folder{path: path, isRoot: isRoot, entries: map[string]stamp{}, watches: map[string][]*Watch{}}
		p.folders[path] = f
	}
	interest := w.interestIn(path)
	if others := f.watches[interest]; len(others) == 0 || f.polled() {
		f.watches[interest] = others // the key makes the scan record these names, though w is not yet told of them
		p.scan(f, hintAt(interest))
	}
	f.watches[interest] = append(f.watches[interest], w)
	for name, s := range f.entriesFor(interest) {
		p.entries++
		if emit || s.mode.IsDir() {
			p.entryAdded(w, filepath.Join(path, name), s, emit)
		}
	}
}

// shouldEnter reports whether a watch needs a folder. It does if it has joined the parent, and the
// folder either leads to the watched path or lies below it and passes the filter.
func (p *pass) shouldEnter(w *Watch, path string) bool {
	parent := p.folders[filepath.Dir(path)]
	if !parent.has(w) || !parent.entries[filepath.Base(path)].mode.IsDir() {
		return false
	}
	return sandbox.Contains(path, w.path) || sandbox.Contains(w.path, path) && w.enter != nil && w.enter(path)
}

// leave takes a watch out of a folder and those below, and frees the ones that no other watch needs.
func (p *pass) leave(w *Watch, path string, emit bool) {
	f := p.folders[path]
	if !f.has(w) {
		return
	}
	interest := w.interestIn(path)
	for name, s := range f.entriesFor(interest) {
		if emit || s.mode.IsDir() {
			p.entryRemoved(w, filepath.Join(path, name), s, emit)
		}
	}
	f.drop(w, interest)
	if len(f.watches) == 0 {
		p.removeKernelWatch(f)
		delete(p.folders, path)
	}
}

func (p *pass) entryAdded(w *Watch, path string, s stamp, emit bool) {
	if emit {
		p.report(w, Created, path, s.mode.IsDir())
	}
	if s.mode.IsDir() {
		p.schedule(func() { p.join(w, path, emit) })
	}
}

func (p *pass) entryRemoved(w *Watch, path string, s stamp, emit bool) {
	if s.mode.IsDir() {
		p.leave(w, path, emit)
	}
	if emit {
		p.report(w, Removed, path, s.mode.IsDir())
	}
}

// report queues an event for a watch. Of a folder above the watched path, only a transient change
// matters, and it is reported as one of the watched path. A lasting change shows in the entries below.
func (p *pass) report(w *Watch, op Op, path string, isDir bool) {
	if len(path) < len(w.path) {
		if op != Transient {
			return
		}
		path, isDir = w.path, false
	}
	event := Event{Op: op, Path: path, Rel: below(w.path, path), IsDir: isDir}
	w.queue.push(w.path, event)
	if p.polling {
		w.recheck.reported.Add(event)
		w.recheck.quiet = false
	}
}

// refilter makes a watch leave the subfolders that its filter now rejects, and join those that it now accepts.
func (p *pass) refilter(w *Watch, path string) {
	f := p.folders[path]
	if !f.has(w) {
		return
	}
	for name, s := range f.entries {
		if !s.mode.IsDir() {
			continue
		}
		subfolder := filepath.Join(path, name)
		p.schedule(func() {
			if !p.shouldEnter(w, subfolder) {
				p.leave(w, subfolder, noEvents)
			}
			p.refilter(w, subfolder)
			p.join(w, subfolder, withEvents)
		})
	}
}
