// Package follow watches a project as mcp-fs's clients mean it, which is without
// its ignored folders, and keeps journals of its changes for those who ask later.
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

// A Tree is a watch that stays out of .git, node_modules and the folders that git ignores,
// unless it starts in one. Ignored files cost nothing more to watch, and are reported.
type Tree struct {
	*watch.Watch
	box    *sandbox.Sandbox
	top    string
	latest atomic.Pointer[folderRules] // siblings are asked about one after another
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
	rules, dir, name := t.latest.Load(), filepath.Dir(path), filepath.Base(path)
	// Rules can change with no event, as in .git, and a folder that is left out on old ones would stay unwatched.
	if rules == nil || rules.dir != dir || rules.Ignores(name, true) {
		rules = &folderRules{dir, t.rulesIn(dir)}
		t.latest.Store(rules)
	}
	return rules.Ignores(name, true)
}

// rulesIn takes the top's rules from a walk, which lifts them if they ignore all that is there.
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

// forgetIfGone takes a folder out of leftOut. It looks only afterwards, since a build may be making the folder anew.
func (t *Tree) forgetIfGone(path string) {
	if _, wasLeftOut := t.leftOut.LoadAndDelete(path); !wasLeftOut {
		return
	}
	if dir, err := t.box.OpenDir(path); err == nil {
		_ = dir.Close()
		t.leftOut.Store(path, nil)
	}
}
