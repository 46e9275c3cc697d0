// Package walk visits the files below a folder, by directory handle and under
// the sandbox's policy. It leaves out .git and what .gitignore names, follows no
// link, and keeps count of all that it leaves out.
//
// [Tree.Parallel] is for searches, which need all of a tree quickly.
// [Tree.BreadthFirst] is for listings, which need the top of it.
package walk

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/mcptrio/mcptrio/internal/fs/index"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Tree says what to walk. A walk works on a copy, so one Tree can serve many, also at once.
// Each walk closes all that it opened before it returns.
type Tree struct {
	Box *sandbox.Sandbox
	// Listings, if set, spares the reading of folders that have not changed.
	Listings *index.Listings
	// Path is where to start, in any spelling that Box resolves. If git ignores
	// that folder or all that is in it, it is walked whole: it was asked for by name.
	Path           string
	IncludeIgnored bool
	// Exclude leaves out what it matches, with all that is below.
	Exclude []Glob
	// Only leaves out the files that it does not match, and the folders that cannot hold a match.
	// [Tree.Parallel] enters the other folders, but visits only those that match.
	Only Glob
	// Shared, if set, keeps this walk out of the allowed folders that another has covered.
	Shared SharedRoots
	// Workers is how many goroutines [Tree.Parallel] uses; 0 means one for each core.
	Workers int
}

// A Folder is an open folder of a walk. It is valid during the visit.
type Folder struct {
	Dir   *sandbox.Dir
	Path  string // from the start, with slashes; "" for the start itself
	Depth int    // 0 for the start
	// Entries are in byte order. A visitor of [Tree.BreadthFirst] may remove
	// folders from them, which are then not entered.
	Entries []sandbox.DirEntry
	Rules   Rules

	skipped    Skipped
	only       Glob // what is left here of the tree's globs
	exclude    []Glob
	unfinished int // tasks of a parallel walk; the last one closes Dir
}

// Join returns the path, from the start, of a name in the folder.
func (f *Folder) Join(name string) string { return join(f.Path, name) }

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// start reads the first folder of a walk. It has no ignore rules if they would leave out all that it holds.
func (t *Tree) start() (*Folder, error) {
	dir, err := t.Box.OpenDir(t.Path)
	if err != nil {
		return nil, err
	}
	t.Listings = t.Listings.ForWalk()
	f := &Folder{Dir: dir, only: t.Only, exclude: slices.Clone(t.Exclude)}
	return f, t.read(f, func(listing sandbox.Listing) Rules {
		rules := RulesIn(t.Box, dir.Path())
		if slices.ContainsFunc(listing.Entries, func(e sandbox.DirEntry) bool { return !rules.Ignores(e.Name, e.Type.IsDir()) }) {
			return rules
		}
		return Rules{off: true}
	})
}

// below reads a subfolder of parent, which may be closed by now.
func (t *Tree) below(parent *Folder, name string, dir *sandbox.Dir) (*Folder, error) {
	f := &Folder{Dir: dir, Path: parent.Join(name), Depth: parent.Depth + 1, only: parent.only.below(name)}
	for _, glob := range parent.exclude {
		f.exclude = append(f.exclude, glob.below(name))
	}
	return f, t.read(f, func(listing sandbox.Listing) Rules {
		return parent.Rules.enter(t.Box, name, dir, func(name string) bool {
			named := func(e sandbox.DirEntry) bool { return e.Name == name }
			return slices.ContainsFunc(listing.Entries, named) || slices.ContainsFunc(listing.Hidden, named)
		})
	})
}

// read lists a folder, and divides its names into entries and skipped ones. It closes the folder if it fails.
func (t *Tree) read(f *Folder, rulesFor func(sandbox.Listing) Rules) error {
	listing, err := t.Listings.List(t.Box, f.Dir)
	if err != nil {
		_ = f.Dir.Close()
		return err
	}
	if !t.IncludeIgnored {
		f.Rules = rulesFor(listing)
	}
	if f.Rules.partial {
		f.skipped.Add(Failed, f.Join(ignoreName))
		f.Rules.partial = false // It is not to be counted again in each subfolder.
	}
	f.only = f.only.among(listing.Entries)
	for i, glob := range f.exclude {
		f.exclude[i] = glob.among(listing.Entries)
	}
	f.skipped[Hidden].Count = len(listing.Hidden)
	if t.Listings == nil { // No other walk has this listing, so its memory can be reused.
		f.Entries = listing.Entries[:0]
	}
	for i, e := range listing.Entries {
		isDir := e.Type.IsDir()
		switch {
		case slices.ContainsFunc(f.exclude, func(g Glob) bool { return g.matches(e.Name, isDir) }):
			t.Shared.claimIn(f.Dir, e)
		case isDir && !f.only.leadsThrough(e.Name), !isDir && !f.only.matches(e.Name, false):
		case e.Name == gitFolder:
			f.skipped.Add(Git, f.Join(e.Name))
		case f.Rules.Ignores(e.Name, isDir):
			f.skipped.Add(Ignored, f.Join(e.Name))
		case t.Shared.claimIn(f.Dir, e):
			f.Entries = append(slices.Grow(f.Entries, len(listing.Entries)-i), e)
		}
	}
	return nil
}

// BreadthFirst visits the start, then its subfolders, then theirs, each level
// in path order, until visit returns false or ctx ends.
func (t Tree) BreadthFirst(ctx context.Context, visit func(*Folder) (goOn bool)) (*Skipped, error) {
	top, err := t.start()
	if err != nil {
		return nil, err
	}
	skipped := new(Skipped)
	var queue []*Folder
	enter := func(f *Folder) (goOn bool) {
		defer f.Dir.Close()
		queue = append(queue, f)
		skipped.Merge(&f.skipped, "")
		return visit(f)
	}
	if !enter(top) {
		return skipped, nil
	}
	for ; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for _, entry := range parent.Entries {
			if !entry.Type.IsDir() {
				continue
			}
			if ctx.Err() != nil {
				return skipped, ctx.Err()
			}
			if f, err := t.reopen(parent, entry.Name); err != nil {
				skipped.AddFailure(parent.Join(entry.Name), err)
			} else if !enter(f) {
				return skipped, nil
			}
		}
	}
	return skipped, nil
}

// reopen opens a subfolder by its whole path, since one level of a tree can have
// more folders than a process may keep open.
func (t *Tree) reopen(parent *Folder, name string) (*Folder, error) {
	path := parent.Dir.Join(name)
	dir, err := t.Box.OpenDir(path)
	if err != nil {
		return nil, err
	}
	if dir.Path() != path { // a link has taken the folder's place
		return nil, errors.Join(fs.ErrNotExist, dir.Close())
	}
	return t.below(parent, name, dir)
}
