// Package follow watches a project without its ignored folders.
//
// A [Tree] reports changes as they happen, for subscriptions. [Journals] record them,
// for a client that asks later what has changed since a cursor. Both start from a [Source].
package follow

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

// A Source is a sandbox with its watcher.
type Source struct {
	Box     *sandbox.Sandbox
	Watcher *watch.Watcher
}

// Sources gives every watch in a sandbox the same watcher. It remembers only the latest
// sandbox, since one that has been replaced is not granted again. It is safe for concurrent use.
type Sources struct {
	Options watch.Options

	mu     sync.Mutex
	latest Source
}

// For returns the sandbox with its watcher.
func (s *Sources) For(box *sandbox.Sandbox) Source {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest.Box != box {
		s.latest = Source{Box: box, Watcher: watch.New(box, s.Options)}
	}
	return s.latest
}

// A Tree is a watch that stays out of .git, node_modules and the folders that git ignores,
// unless it starts in one. Ignored files cost nothing more to watch, and are reported.
//
// [Source.Tree] starts one, one goroutine at a time calls Next, and any may call Close.
type Tree struct {
	*watch.Watch
	box *sandbox.Sandbox
	top string
	// latest caches the ignore rules of one folder, since the watch asks about its subfolders one after another.
	latest atomic.Pointer[folderRules]
	// leftOut has a key for the real path of each folder that the watch does not enter, other than .git.
	leftOut sync.Map
}

type folderRules struct {
	dir string
	walk.Rules
}

// Tree starts to watch a file or folder, which need not exist.
func (s Source) Tree(ctx context.Context, path string) (*Tree, error) {
	entry, err := s.Box.Resolve(path, sandbox.Read)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	tree := &Tree{box: s.Box, top: entry.Path}
	tree.Watch, err = s.Watcher.Watch(ctx, path, tree.enters)
	return tree, err
}

// enters is the watch's [watch.Filter].
func (t *Tree) enters(path string) bool {
	if !IsDependencies(path) && !t.isIgnored(path) {
		t.leftOut.Delete(path)
		return true
	}
	if filepath.Base(path) != ".git" {
		t.leftOut.Store(path, nil)
	}
	return false
}

func (t *Tree) isIgnored(path string) bool {
	dir, name := filepath.Dir(path), filepath.Base(path)
	rules := t.latest.Load()
	// Rules can change with no event, as in .git, and a folder that is left out on old ones would stay unwatched.
	if rules == nil || rules.dir != dir || rules.Ignores(name, true) {
		rules = &folderRules{dir, t.rulesIn(dir)}
		t.latest.Store(rules)
	}
	return rules.Ignores(name, true)
}

// rulesIn returns the ignore rules that apply in a folder. Those of the top folder
// come from a walk, because a walk drops rules that would ignore everything there.
func (t *Tree) rulesIn(dir string) (rules walk.Rules) {
	if dir != t.top {
		return walk.RulesIn(t.box, dir)
	}
	_, _ = walk.Tree{Box: t.box, Path: dir}.BreadthFirst(context.Background(), func(f *walk.Folder) bool {
		rules = f.Rules
		return false
	})
	return rules
}

// IsDependencies reports whether a path is an outermost node_modules, which is left out even where no .gitignore says so.
func IsDependencies(path string) bool {
	const name = "node_modules"
	return filepath.Base(path) == name && !strings.Contains(filepath.Dir(path), name)
}

// Next is [watch.Watch.Next], and keeps up with changes to .gitignore files.
func (t *Tree) Next(ctx context.Context) ([]watch.Event, error) {
	events, err := t.Watch.Next(ctx)
	if slices.ContainsFunc(events, func(e watch.Event) bool { return e.Op == watch.Overflow || filepath.Base(e.Path) == ".gitignore" }) {
		t.latest.Store(nil)
		t.Refilter()
	}
	for _, event := range events {
		t.forgetIfGone(event.Path)
	}
	return events, err
}

// forgetIfGone takes a folder out of leftOut if it no longer exists. It deletes the key first and
// restores it if need be, so that a folder which a build makes again meanwhile is not forgotten.
func (t *Tree) forgetIfGone(path string) {
	if _, wasLeftOut := t.leftOut.LoadAndDelete(path); !wasLeftOut {
		return
	}
	if dir, err := t.box.OpenDir(path); err == nil {
		_ = dir.Close()
		t.leftOut.Store(path, nil)
	}
}
