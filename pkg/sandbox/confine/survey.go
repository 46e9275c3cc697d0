package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// survey keeps the set of denied and protected names in the roots. It reads every
// folder once; after that the kernel says what changed, or else folders' times do.
// It skips no folder, because a command could move a secret's parent into one.
type survey struct {
	box       *sandbox.Sandbox
	notifier  *notifier
	folders   map[string]*folder
	polled    map[string]*folder // those for which the notifier is not relied on
	entered   map[string]bool    // denied folders whose entries are judged one by one
	found     map[string]*sandbox.Refusal
	byContent map[string]fs.FileMode // files that a write can make secret, with their types
	changed   bool                   // an entry of found has come, gone or been replaced
	err       error                  // a shortage that has kept a folder from being listed, until the next poll

	ready  chan struct{} // closed once the roots have been read
	closed atomic.Bool
}

type folder struct {
	children map[string]bool // its subfolders and findings, by path

	// These are set only for a polled folder.
	stamp   stamp // from just before it was listed
	settled bool
}

// startSurvey reads the roots in the background. Until it is ready, only close may be called.
func startSurvey(box *sandbox.Sandbox, n *notifier) *survey {
	s := &survey{
		box: box, notifier: n, ready: make(chan struct{}),
		folders: map[string]*folder{}, polled: map[string]*folder{}, entered: map[string]bool{}, found: map[string]*sandbox.Refusal{},
		byContent: map[string]fs.FileMode{},
	}
	go func() {
		s.update()
		close(s.ready)
	}()
	return s
}

// close does not wait, as the kernel takes its time over the notifier.
func (s *survey) close() {
	if s == nil || s.closed.Swap(true) {
		return
	}
	go func() {
		<-s.ready
		s.notifier.close()
	}()
}

// update takes in the changes that the kernel has told of. After update and poll,
// found is up to date with every change that was complete before the calls.
func (s *survey) update() {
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
		if s.folders[filepath.Dir(path)] == nil || !isDir && s.judge(path, 0) == nil && !s.box.JudgesContent(path) {
			continue
		}
		if info, err := os.Lstat(path); err == nil {
			s.visit(path, info.Mode().Type())
		}
	}
}

// poll lists again the polled folders that have changed. Its cost grows with their number.
func (s *survey) poll() {
	s.err = nil
	for _, path := range changedFolders(s.polled) {
		if f := s.polled[path]; f != nil { // else it went with a folder above it
			s.list(path, f)
		}
	}
	// A write in place changes no folder, so neither the kernel nor a folder's times tell of it.
	for path, kind := range s.byContent {
		if isSecret(s.judge(path, kind)) != isSecret(s.found[path]) {
			s.forget(path)
			s.visit(path, kind)
		}
	}
}

func isSecret(refusal *sandbox.Refusal) bool {
	return refusal != nil && refusal.Reason == sandbox.Secret
}

// judge returns the rule that denies or protects a path, or nil.
func (s *survey) judge(path string, kind fs.FileMode) *sandbox.Refusal {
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

func (s *survey) visit(path string, kind fs.FileMode) {
	parent := filepath.Dir(path)
	refusal := s.judge(path, kind)
	if refusal != nil && refusal.Reason == sandbox.Protected && s.judge(parent, fs.ModeDir) != nil {
		refusal = nil // the folder's guard covers it
	}
	if refusal != nil {
		s.found[path], s.changed = refusal, true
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

// enter surveys a denied folder that git tracks something in.
func (s *survey) enter(path string) {
	s.entered[path] = true
	s.scan(path)
}

func (s *survey) scan(path string) {
	f := &folder{children: map[string]bool{}}
	s.folders[path] = f
	if s.closed.Load() || slices.Contains([]string{"/proc", "/sys", "/dev", "/run"}, path) {
		return // with / as a root, commands still get the jail's own
	}
	// Only the parent's watch would tell that a watched folder has been replaced.
	if s.polled[filepath.Dir(path)] != nil || !s.notifier.watch(path, false) {
		s.polled[path] = f
	}
	s.list(path, f)
}

func (s *survey) list(path string, f *folder) {
	if s.polled[path] != nil {
		f.stamp = stampOf(path)
		f.settled = f.stamp.settled()
	}
	entries, err := os.ReadDir(path)
	if isShortage(err) {
		s.err, s.polled[path], f.settled = err, f, false
		return
	}
	if (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENAMETOOLONG)) && s.folders[filepath.Dir(path)] != nil {
		// Its owner could make it readable again, and who knows what is in it.
		s.found[path], s.changed = &sandbox.Refusal{Reason: sandbox.Denied, Path: path, Rule: "for folders that cannot be listed"}, true
	}
	gone := f.children
	f.children = map[string]bool{}
	for _, entry := range entries {
		s.visit(filepath.Join(path, entry.Name()), entry.Type())
	}
	for child := range gone {
		if !f.children[child] {
			s.forget(child)
		}
	}
	if s.polled[path] != nil {
		s.watchFindings(path, f)
	}
}

// watchFindings asks for a watch on a polled folder that holds a denied or protected name,
// so that a running command loses a replaced one at once and not at the next poll.
func (s *survey) watchFindings(path string, f *folder) {
	for child := range f.children {
		if s.found[child] != nil {
			s.notifier.watch(path, true)
			return
		}
	}
}

func (s *survey) forget(path string) {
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
