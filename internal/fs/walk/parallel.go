package walk

import (
	"cmp"
	"container/list"
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Visit works on one entry, on any goroutine. It returns nil if it has nothing to report.
type Visit func(*Folder, sandbox.DirEntry) Report

// A Report hands over what a [Visit] found. Reports run one at a time, in path
// order, so they need no lock. One that returns false is the last.
type Report func(*Skipped) (goOn bool)

const (
	batchSize = 32   // entries in one task, so that workers can share a large folder
	maxHeld   = 1024 // reports that may wait behind a slow task before the workers do too
)

// Cores returns how many goroutines can work at once.
//
// The first call gives the whole process one processor more than that. With none idle, Go's
// scheduler interrupts the workers every 20 µs, to take theirs away during system calls.
var Cores = sync.OnceValue(func() int {
	cores := runtime.GOMAXPROCS(0)
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(cores + 1)
	}
	return cores
})

// Parallel visits every entry below the start, or the start itself if that is a
// file. If ctx ends, it still runs the reports that it has, and returns ctx's error.
func (t Tree) Parallel(ctx context.Context, visit Visit) (*Skipped, error) {
	entry, err := t.Box.Resolve(t.Path, sandbox.Read)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	w := &walker{tree: &t, ctx: ctx, visit: visit}
	if entry.Exists && !entry.Info.Mode.IsDir() {
		parent, _ := entry.Parent() // Whatever exists has a parent.
		if report := visit(&Folder{Dir: parent}, sandbox.DirEntry{Name: entry.Name(), Type: entry.Info.Mode.Type()}); report != nil {
			report(&w.skipped)
		}
		return &w.skipped, ctx.Err()
	}
	top, err := t.start()
	if err != nil {
		return nil, err
	}
	w.skipped = top.skipped
	for _, task := range divide(top) {
		w.tasks.PushBack(task)
	}
	w.changed.L = &w.mu
	var workers sync.WaitGroup
	for range cmp.Or(t.Workers, Cores()) - 1 {
		workers.Go(w.work)
	}
	w.work()
	workers.Wait()
	if w.panicked != nil {
		panic(w.panicked)
	}
	return &w.skipped, ctx.Err()
}

// A walker is one call of [Tree.Parallel]. It keeps the unfinished tasks in path order.
// Workers take the earliest, so reports flow steadily, and only the folders near the front are open.
type walker struct {
	tree  *Tree
	ctx   context.Context
	visit Visit

	mu       sync.Mutex
	changed  sync.Cond
	tasks    list.List
	held     int // reports in the tasks' later lists
	stopped  bool
	panicked error
	skipped  Skipped
}

// A task is a run of entries in one folder. Only the last can be a subfolder.
type task struct {
	folder  *Folder
	entries []sandbox.DirEntry
	taken   bool
	later   []Report // of the finished tasks between this one and the next
}

// divide returns the tasks that cover a folder. It closes one that needs none.
func divide(f *Folder) (tasks []*task) {
	start := 0
	for i, entry := range f.Entries {
		if entry.Type.IsDir() || i+1-start == batchSize || i+1 == len(f.Entries) {
			tasks = append(tasks, &task{folder: f, entries: f.Entries[start : i+1]})
			start = i + 1
		}
	}
	f.unfinished = len(tasks)
	if f.unfinished == 0 {
		_ = f.Dir.Close()
	}
	return tasks
}

// work runs tasks until none is left. It holds the lock except while it runs one.
func (w *walker) work() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.tasks.Len() > 0 {
		element := w.tasks.Front()
		for element != nil && element.Value.(*task).taken {
			element = element.Next()
		}
		if element == nil || w.held > maxHeld && element != w.tasks.Front() {
			w.changed.Wait()
			continue
		}
		t := element.Value.(*task)
		t.taken = true
		var reports []Report
		var inner []*task
		if !w.stopped {
			w.catchPanic(func() {
				w.mu.Unlock()
				defer w.mu.Lock()
				reports, inner = w.run(t)
			})
		}
		w.finish(element, reports, inner)
		w.changed.Broadcast()
	}
}

// run visits a task's entries, and returns the tasks of its subfolder if it has one.
func (w *walker) run(t *task) (reports []Report, inner []*task) {
	parent := t.folder
	for _, entry := range t.entries {
		if w.ctx.Err() != nil {
			return reports, nil
		}
		if entry.Type.IsDir() && !parent.only.matches(entry.Name, true) {
			continue
		}
		if report := w.visit(parent, entry); report != nil {
			reports = append(reports, report)
		}
	}
	last := t.entries[len(t.entries)-1]
	if !last.Type.IsDir() {
		return reports, nil
	}
	var f *Folder
	dir, err := parent.Dir.OpenDir(last.Name)
	if err == nil {
		f, err = w.tree.below(parent, last.Name, dir)
	}
	if err != nil {
		return append(reports, func(s *Skipped) bool { s.AddFailure(parent.Join(last.Name), err); return true }), nil
	}
	if slices.ContainsFunc(f.skipped[:], func(group Group) bool { return group.Count > 0 }) {
		reports = append(reports, func(s *Skipped) bool { s.Merge(&f.skipped, ""); return true })
	}
	return reports, divide(f)
}

// finish puts the inner tasks in a task's place, between its own reports and the later ones.
func (w *walker) finish(element *list.Element, reports []Report, inner []*task) {
	t := element.Value.(*task)
	w.deliver(element.Prev(), reports)
	for _, task := range inner {
		w.tasks.InsertBefore(task, element)
	}
	w.held -= len(t.later)
	w.deliver(element.Prev(), t.later)
	w.tasks.Remove(element)
	t.folder.unfinished--
	if t.folder.unfinished == 0 {
		_ = t.folder.Dir.Close()
	}
}

// deliver leaves reports with the task before them, or runs them if there is none.
func (w *walker) deliver(before *list.Element, reports []Report) {
	if before != nil {
		t := before.Value.(*task)
		t.later = append(t.later, reports...)
		w.held += len(reports)
		return
	}
	w.catchPanic(func() {
		for _, report := range reports {
			w.stopped = w.stopped || !report(&w.skipped)
		}
	})
}

// catchPanic keeps a panic for the caller's goroutine. On a worker's it would end the process.
func (w *walker) catchPanic(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			w.stopped, w.panicked = true, fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	work()
}
