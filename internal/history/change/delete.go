package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Delete removes a file, a link or an empty folder, or with recursive a whole tree.
// With permanent its content is not kept, and it cannot be undone.
func (e *Engine) Delete(ctx context.Context, request Request, path string, recursive, permanent bool) error {
	err := e.transact(ctx, request, func(tx *transaction) error {
		tx.change.Permanent = permanent
		s, err := tx.addExisting(path)
		if err != nil {
			return err
		}
		if err := checkNotReadOnly(s.path, s.info); err != nil {
			return err
		}
		if s.info.Mode.IsDir() {
			if err := s.checkDeletableFolder(recursive); err != nil {
				return err
			}
		}
		if err := tx.stageRemoval(s); err != nil {
			return err
		}
		return tx.commit()
	})
	return withAdvice(err, "Set permanent to delete it for good, or the user can start the server with --no-history")
}

// addExisting adds a target that is to lose its name. For a link, that is the link.
func (tx *transaction) addExisting(path string) (*step, error) {
	s, err := tx.add(path, sandbox.NoFollow, false)
	if err == nil && !s.exists {
		err = &fs.PathError{Op: "open", Path: s.path, Err: fs.ErrNotExist}
	}
	return s, err
}

// checkDeletableFolder refuses a root, and a folder with content unless it may be moved and recursive is set.
func (s *step) checkDeletableFolder(recursive bool) error {
	dir, err := s.dir.OpenDir(s.name)
	if err != nil {
		return err
	}
	defer dir.Close()
	listing, err := dir.List()
	count := len(listing.Entries) + len(listing.Hidden)
	if err != nil || count == 0 && s.name != "." {
		return err
	}
	if err := s.dir.CheckMove(s.name, fs.ModeDir); err != nil || recursive {
		return err
	}
	return fmt.Errorf("%s is a folder that is not empty (%d entries); set recursive to delete it with all that is in it", s.path, count)
}

// stageRemoval describes what is to be removed and, unless the change is permanent, saves it.
func (tx *transaction) stageRemoval(s *step) error {
	if err := tx.begin(); err != nil {
		return err
	}
	snap, err := tx.scanForRemoval(s)
	if err != nil {
		return err
	}
	s.Before = snap.items
	if tx.change.Permanent {
		return nil
	}
	if snap.special != "" {
		return historyError{cause: fmt.Errorf("%s is a pipe, socket or device", snap.special)}
	}
	tx.toCopy += 2 * sizeOf(snap.items) // it is read again before it goes
	tree := newCursor(s.dir, s.name)
	defer tree.close()
	s.old, err = tx.save(s.Before, tree.content)
	return err
}

// remove takes the target out of sight in one rename, checks it there, and only then deletes it.
func (tx *transaction) remove(s *step) error {
	if len(s.Before) == 1 && s.Before[0].Kind == history.Folder && s.dir.CheckMove(s.name, fs.ModeDir) != nil {
		return s.dir.Remove(s.name) // an empty folder may go even where its name is anchored
	}
	name := tx.temp(s)
	err := s.dir.Rename(s.name, s.dir, name, sandbox.NoReplace)
	if errors.Is(err, sandbox.ErrCrossDevice) { // overlayfs cannot rename a folder of its image
		name = s.name
	} else if err != nil {
		return err
	}
	same, err := tx.matches(s.dir, name, s.Before, 0)
	switch {
	case err != nil:
		err = renameInError(err, s.path)
	case same:
		err = tx.removeWhole(s, name)
	default:
		err = changedError{s.path}
	}
	if err != nil && name != s.name {
		err = cmp.Or(tx.putBack(s), err)
	}
	return err
}

// removeWhole removes the step's Before from under a name. If part of it will not go, it makes the rest again.
func (tx *transaction) removeWhole(s *step, name string) error {
	only := map[history.Name]bool{}
	for _, item := range s.Before {
		only[item.Name] = true
	}
	top := sandbox.DirEntry{Name: name, Type: s.Before[0].Kind.Type()}
	err := renameInError(removeTree(s.dir, top, "", only), s.path)
	if err == nil || s.old == nil {
		return err
	}
	rebuildErr := tx.build(s.dir, name, slices.Clone(s.Before), s.old)
	if errors.Join(rebuildErr, tx.syncs.Wait()) == nil && errors.Is(err, fs.ErrExist) {
		return changedError{s.path} // someone has just put a file in it
	}
	return err
}

// putBack brings what is left of a removal back into sight, beside the target if its name has been taken.
func (tx *transaction) putBack(s *step) error {
	err := s.dir.Rename(tx.temp(s), s.dir, s.name, sandbox.NoReplace)
	if errors.Is(err, fs.ErrExist) {
		err = s.dir.Rename(tx.temp(s), s.dir, tx.change.ID+"-"+s.name, sandbox.NoReplace)
	}
	return err
}
