package change

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// This file has the moves that change only how a name is spelled. A disk that ignores case finds the source
// under the destination's name too. FAT has no lasting inode numbers, so it is the folder's listing that tells.

// readsAlike reports whether some file system, or the sandbox, would take two paths for one.
func readsAlike(a, b string) bool {
	return strings.EqualFold(sandbox.LookAlike(a), sandbox.LookAlike(b))
}

// respell gives a destination its name as typed, and counts it as free, if all that it found is the move's own source.
// The source gets the name that its folder holds, which is the one that undo must give back.
func (tx *transaction) respell(from, to *step, typed string) {
	if to.dir != from.dir && readsAlike(from.dir.Path(), to.dir.Path()) && isSameFolder(from.dir, to.dir) {
		delete(tx.folders, to.dir.Path()) // two handles of one folder would wait for each other's lock
		to.dir = from.dir
	}
	if to.dir != from.dir || !to.exists || !readsAlike(typed, from.name) {
		return
	}
	listing, _ := from.dir.List() // without it, a destination in another case counts as taken
	alike := slices.DeleteFunc(listing.Entries, func(entry sandbox.DirEntry) bool { return !readsAlike(entry.Name, from.name) })
	held := from.name
	if len(alike) == 1 {
		held = alike[0].Name
	} else if to.name != from.name {
		return
	}
	if typed != held {
		tx.setName(from, held)
		tx.setName(to, typed)
		to.exists, to.respelled = false, true
	}
}

func (tx *transaction) setName(s *step, name string) {
	s.name = name
	s.path = s.dir.Join(name)
	tx.change.Targets[s.Target].Path = history.Name(s.path)
}

// isSameFolder can rely on inode numbers, since both folders are open.
func isSameFolder(a, b *sandbox.Dir) bool {
	infoA, errA := a.Stat(".")
	infoB, errB := b.Stat(".")
	return errA == nil && errB == nil && infoA.ID == infoB.ID
}

// isListed reports whether a step's folder holds its name in that very spelling.
func isListed(s *step) bool {
	listing, _ := s.dir.List()
	return slices.ContainsFunc(listing.Entries, func(entry sandbox.DirEntry) bool { return entry.Name == s.name })
}

// interimName is what a source is called between its two spellings. It is not a temporary
// name, since after a crash the file must stay visible and never be cleared away.
func (tx *transaction) interimName(from *step) string {
	return tx.change.ID + filepath.Ext(from.name)
}

// renameInTwoSteps respells a name on a disk that refuses to do so in one, as FAT and exFAT do on Linux.
func (tx *transaction) renameInTwoSteps(from, to *step) error {
	if err := from.dir.Rename(from.name, from.dir, tx.interimName(from), sandbox.NoReplace); err != nil {
		return err
	}
	err := from.dir.Rename(tx.interimName(from), from.dir, to.name, sandbox.NoReplace)
	if err != nil {
		return errors.Join(err, tx.restoreFromInterimName(from))
	}
	return nil
}

// restoreFromInterimName gives the source its name back, if it has the interim one.
func (tx *transaction) restoreFromInterimName(from *step) error {
	err := from.dir.Rename(tx.interimName(from), from.dir, from.name, sandbox.NoReplace)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
