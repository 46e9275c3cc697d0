package mask

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// A scanner keeps the set of denied and protected names in the roots. It reads every
// folder once; after that the kernel says what changed, or else folders' times do.
// It skips no folder, because a command could move a secret's parent into one.
//
// Once it is ready, it is used only under the lock of its Masker.
type scanner struct {
	box       *sandbox.Sandbox
	notifier  *notifier
	folders   map[string]*folder
	polled    map[string]*folder          // those for which the notifier is not relied on
	entered   map[string]bool             // denied folders whose entries are judged one by one
	found     map[string]*sandbox.Refusal // the denied and protected names
	byContent map[string]fs.FileMode      // files that a write can make secret, with their types
	changed   bool                        // an entry of found has come, gone or been replaced
	err       error                       // a shortage that has kept a folder from being listed, until the next poll

	ready  chan struct{} // closed once the roots have been read
	closed atomic.Bool
}

type folder struct {
	children map[string]bool // its subfolders and findings, by path

	// These are set only for a polled folder.
	stamp   stamp // from just before it was listed
	settled bool  // a later change is sure to give another stamp
}

// startScanner reads the roots in the background. Until it is ready, only close may be called.
func startScanner(box *sandbox.Sandbox, maxWatches int) *scanner {
	s := &scanner{
		box: box, notifier: newNotifier(maxWatches), ready: make(chan struct{}),
		folders: map[string]*folder{}, polled: map[string]*folder{}, entered: map[string]bool{}, found: map[string]*sandbox.Refusal{},
		byContent: map[string]fs.FileMode{},
	}
	go func() {
		s.update()
		close(s.ready)
	}()
	return s
}

// close does not wait, as the kernel is slow to close an inotify instance.
func (s *scanner) close() {
	if s.closed.Swap(true) {
		return
	}
	go func() {
		<-s.ready
		s.notifier.close()
	}()
}

// update takes in the changes that the kernel has told of. After update and poll,
// found is up to date with every change that was complete before the calls.
func (s *scanner) update() {
	paths, lost := s.notifier.drain()
	for _, root := range s.box.Roots() {
		if lost {
			s.forget(root.Path)
		}
		if s.folders[root.Path] == nil {
			s.scan(root.Path)
		}
	}
	for path := range paths {
		s.forget(path)
	}
	for path, isDir := range paths {
		if s.folders[filepath.Dir(path)] == nil || !isDir && s.refusalFor(path, 0) == nil && !s.box.JudgesContent(path) {
			continue
		}
		if info, err := os.Lstat(path); err == nil {
			s.visit(path, info.Mode().Type())
		}
	}
}

// poll lists again the polled folders that have changed. Its cost grows with their number.
func (s *scanner) poll() {
	s.err = nil
	for _, path := range changedFolders(s.polled) {
		if f := s.polled[path]; f != nil { // Otherwise it went with a folder above it.
			s.list(path, f)
		}
	}
	// A write in place changes no folder, so neither the kernel nor a folder's times tell of it.
	for path, kind := range s.byContent {
		if isSecret(s.refusalFor(path, kind)) != isSecret(s.found[path]) {
			s.forget(path)
			s.visit(path, kind)
		}
	}
}

func isSecret(refusal *sandbox.Refusal) bool {
	return refusal != nil && refusal.Reason == sandbox.Secret
}

// refusalFor returns the rule that denies or protects a path, or nil.
func (s *scanner) refusalFor(path string, kind fs.FileMode) *sandbox.Refusal {
	judged := path
	if filepath.Base(path) == ".git" && !kind.IsDir() {
		// Such a file names the git folder to use, and so decides the hooks and the config.
		judged = filepath.Join(path, "config")
	}
	refusal, _ := errors.AsType[*sandbox.Refusal](s.box.CheckWrite(judged, kind))
	if refusal == nil || refusal.Reason == sandbox.ReadOnly {
		return nil
	}
	if refusal.Reason == sandbox.Protected {
		refusal.Path = path
	}
	return refusal
}

func (s *scanner) record(path string, refusal *sandbox.Refusal) {
	s.found[path] = refusal
	s.changed = true
}

// visit records one entry of a folder, and scans it if it is a folder that commands can enter.
func (s *scanner) visit(path string, kind fs.FileMode) {
	parent := filepath.Dir(path)
	refusal := s.refusalFor(path, kind)
	if refusal != nil && refusal.Reason == sandbox.Protected && s.refusalFor(parent, fs.ModeDir) != nil {
		refusal = nil // The folder's restriction covers it.
	}
	if refusal != nil {
		s.record(path, refusal)
	}
	byContent := !kind.IsDir() && s.box.JudgesContent(path)
	if byContent {
		s.byContent[path] = kind
	}
	if refusal != nil || kind.IsDir() || byContent {
		s.folders[parent].children[path] = true
	}
	if kind.IsDir() && s.folders[path] == nil && (refusal == nil || refusal.Reason == sandbox.Protected || s.entered[path]) {
		s.scan(path)
	}
}

// scan starts to follow a folder, by a watch or else by polling, and lists it.
func (s *scanner) scan(path string) {
	f := &folder{children: map[string]bool{}}
	s.folders[path] = f
	if s.closed.Load() || slices.Contains([]string{"/proc", "/sys", "/dev", "/run"}, path) {
		return // With / as a root, commands still get the jail's own.
	}
	// Only the parent's watch would tell that a watched folder has been replaced.
	if s.polled[filepath.Dir(path)] != nil || !s.notifier.watch(path, false) {
		s.polled[path] = f
	}
	s.list(path, f)
}

// list visits a folder's entries, and forgets those that have gone.
func (s *scanner) list(path string, f *folder) {
	if s.polled[path] != nil {
		f.stamp = stampOf(path)
		f.settled = f.stamp.settled()
	}
	entries, err := os.ReadDir(path)
	if spec.IsShortage(err) {
		s.err = err
		s.polled[path] = f
		f.settled = false
		return
	}
	if (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENAMETOOLONG)) && s.folders[filepath.Dir(path)] != nil {
		// It may hold secrets, and a command that owns it could make it readable again.
		s.record(path, &sandbox.Refusal{Reason: sandbox.Denied, Path: path, Rule: "for folders that cannot be listed"})
	}
	before := f.children
	f.children = map[string]bool{}
	for _, entry := range entries {
		s.visit(filepath.Join(path, entry.Name()), entry.Type())
	}
	for child := range before {
		if !f.children[child] {
			s.forget(child)
		}
	}
	// A polled folder that holds a denied or protected name gets a watch after all, if one is left,
	// so that a running command loses a replaced file at once and not at the next poll.
	for child := range f.children {
		if s.polled[path] != nil && s.found[child] != nil {
			s.notifier.watch(path, true)
			break
		}
	}
}

// forget drops a path and all that is below it.
func (s *scanner) forget(path string) {
	delete(s.byContent, path)
	if s.found[path] != nil {
		delete(s.found, path)
		s.changed = true
	}
	if parent := s.folders[filepath.Dir(path)]; parent != nil {
		delete(parent.children, path)
	}
	if f := s.folders[path]; f != nil {
		delete(s.folders, path)
		delete(s.polled, path)
		s.notifier.unwatch(path)
		for child := range f.children {
			s.forget(child)
		}
	}
}
