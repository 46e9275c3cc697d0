// Package follow watches a project as mcp-fs's clients mean it, which is without
// its ignored folders, and keeps journals of its changes for those who ask later.
package follow

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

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
	latest atomic.Pointer[folderRules] // relatives are asked about one after another
}

// rulesLife is how long rules are reused. No event tells of a change to those above the top, or in .git.
const rulesLife = time.Second

type folderRules struct {
	dir       string
	own       walk.Rules // for its entries
	inherited walk.Rules // by its subfolders; they differ from own only at the top
	parent    *folderRules
	read      time.Time // when the outermost were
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
	if IsDependencies(path) {
		return false
	}
	latest, dir := t.latest.Load(), filepath.Dir(path)
	known := latest
	for known != nil && (!sandbox.Contains(known.dir, dir) || time.Since(known.read) > rulesLife) {
		known = known.parent
	}
	rules := t.rulesIn(dir, known)
	t.latest.CompareAndSwap(latest, rules) // unless Next has dropped them meanwhile
	return !rules.own.Ignores(filepath.Base(path), true)
}

// rulesIn reads a folder's rules from those of a folder at or above it, if any are known.
func (t *Tree) rulesIn(dir string, known *folderRules) *folderRules {
	if known == nil && sandbox.Contains(t.top, dir) {
		known = t.outermost(t.top)
	} else if known == nil { // the watched path has come to lead elsewhere
		known = t.outermost(dir)
	}
	if known.dir != dir {
		known.inherited.Down(t.box, known.dir, dir, func(path string, rules walk.Rules) {
			known = &folderRules{path, rules, rules, known, known.read}
		})
	}
	return known
}

func (t *Tree) outermost(dir string) *folderRules {
	rules := walk.RulesIn(t.box, dir)
	found := &folderRules{dir, rules, rules, nil, time.Now()}
	if dir == t.top { // a walk lifts the rules if they ignore all that is there
		_, _ = walk.Tree{Box: t.box, Path: dir}.BreadthFirst(context.Background(), func(f *walk.Folder) bool {
			found.own = f.Rules
			return false
		})
	}
	return found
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
	return events, err
}
