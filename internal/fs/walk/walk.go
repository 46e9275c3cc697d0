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

// A Tree says what to walk.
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

	skips   []skip
	only    Glob // what is left here of the tree's globs
	exclude []Glob
}

// Join returns the path, from the start, of a name in the folder.
func (f *Folder) Join(name string) string { return join(f.Path, name) }

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// read lists a subfolder of parent, or the start if parent is nil. The parent may be
// closed by now. It closes dir if it fails.
func (t *Tree) read(parent *Folder, name string, dir *sandbox.Dir) (*Folder, error) {
	listing, err := t.Listings.List(t.Box, dir)
	if err != nil {
		_ = dir.Close()
		return nil, err
	}
	f := &Folder{Dir: dir, Rules: Rules{off: true}}
	if parent == nil {
		f.only = t.Only.among(listing.Entries)
		for _, glob := range t.Exclude {
			f.exclude = append(f.exclude, glob.among(listing.Entries))
		}
	} else {
		f.Path, f.Depth = parent.Join(name), parent.Depth+1
		f.only = parent.only.below(name).among(listing.Entries)
		for _, glob := range parent.exclude {
			f.exclude = append(f.exclude, glob.below(name).among(listing.Entries))
		}
	}
	if !t.IncludeIgnored {
		f.Rules = t.rules(parent, name, dir, listing)
	}
	t.filter(f, listing)
	return f, nil
}

// rules returns the ignore rules of a folder. The start has none if they would ignore all that it holds.
func (t *Tree) rules(parent *Folder, name string, dir *sandbox.Dir, listing sandbox.Listing) Rules {
	if parent != nil {
		return parent.Rules.enter(t.Box, name, dir, func(name string) bool {
			named := func(e sandbox.DirEntry) bool { return e.Name == name }
			return slices.ContainsFunc(listing.Entries, named) || slices.ContainsFunc(listing.Hidden, named)
		})
	}
	rules := RulesIn(t.Box, dir.Path())
	if !slices.ContainsFunc(listing.Entries, func(e sandbox.DirEntry) bool { return !rules.Ignores(e.Name, e.Type.IsDir()) }) {
		return Rules{off: true}
	}
	return rules
}

// filter divides a listing into the folder's entries and its skips.
func (t *Tree) filter(f *Folder, listing sandbox.Listing) {
	if f.Rules.partial {
		f.skips = append(f.skips, skip{Failed, f.Join(ignoreName)})
		f.Rules.partial = false // it is not to be counted again in each subfolder
	}
	for range listing.Hidden {
		f.skips = append(f.skips, skip{reason: Hidden})
	}
	if t.Listings == nil { // no other walk has this listing
		f.Entries = listing.Entries[:0]
	}
	for i, e := range listing.Entries {
		isDir := e.Type.IsDir()
		switch {
		case slices.ContainsFunc(f.exclude, func(g Glob) bool { return g.matches(e.Name, isDir) }):
			t.Shared.claimIn(f.Dir, e)
		case isDir && !f.only.leadsThrough(e.Name), !isDir && !f.only.matches(e.Name, false):
		case e.Name == gitFolder:
			f.skips = append(f.skips, skip{Git, f.Join(e.Name)})
		case f.Rules.Ignores(e.Name, isDir):
			f.skips = append(f.skips, skip{Ignored, f.Join(e.Name)})
		case t.Shared.claimIn(f.Dir, e):
			f.Entries = append(slices.Grow(f.Entries, len(listing.Entries)-i), e)
		}
	}
}

// BreadthFirst visits the start, then its subfolders, then theirs, each level
// in path order, until visit returns false or ctx ends.
func (t Tree) BreadthFirst(ctx context.Context, visit func(*Folder) (goOn bool)) (*Skipped, error) {
	dir, err := t.Box.OpenDir(t.Path)
	if err != nil {
		return nil, err
	}
	t.Listings = t.Listings.ForWalk()
	top, err := t.read(nil, "", dir)
	if err != nil {
		return nil, err
	}
	skipped := new(Skipped)
	var queue []*Folder
	see := func(f *Folder) bool {
		defer f.Dir.Close()
		queue = append(queue, f)
		skipped.addAll(f.skips)
		return visit(f)
	}
	for goOn := see(top); goOn && len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for _, entry := range parent.Entries {
			if !goOn || !entry.Type.IsDir() {
				continue
			}
			if ctx.Err() != nil {
				return skipped, ctx.Err()
			}
			if f, err := t.reopen(parent, entry.Name); err != nil {
				skipped.AddFailure(parent.Join(entry.Name), err)
			} else {
				goOn = see(f)
			}
		}
	}
	return skipped, nil
}

// reopen comes down from the root again, since one level of a tree can have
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
	return t.read(parent, name, dir)
}
