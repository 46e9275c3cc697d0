package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Move gives a file, link or folder a name that is free, in a folder that exists.
func (e *Engine) Move(ctx context.Context, request Request, source, destination string) error {
	return e.move(ctx, request, func(tx *transaction) error {
		if _, err := tx.addExisting(source); err != nil {
			return err
		}
		_, err := tx.add(destination, sandbox.NoFollow, false)
		if failure, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("Parent directory does not exist for %s. Make it with create_directory first", failure.Path)
		}
		return err
	})
}

// move renames the first target to the second or, between file systems, copies it and removes it.
func (e *Engine) move(ctx context.Context, request Request, addTargets func(*transaction) error) error {
	by := func(method func(tx *transaction, from, to *step) error) error {
		return e.transact(ctx, request, func(tx *transaction) error {
			if err := addTargets(tx); err != nil {
				return err
			}
			from, to := tx.steps[0], tx.steps[1]
			if err := from.dir.CheckMove(from.name, from.seen.Mode.Type()); err != nil {
				return err
			}
			// A disk that ignores case takes the new spelling for the file itself. The rename will tell.
			if from.path != to.path && strings.EqualFold(from.path, to.path) {
				to.exists = false
			}
			if err := to.checkDestination(from.path, from.seen); err != nil {
				return err
			}
			tx.change.Move, tx.change.Targets[1].Kind = true, tx.change.Targets[0].Kind
			tx.change.Moved = tx.fingerprint(from)
			return method(tx, from, to)
		})
	}
	err := by((*transaction).rename)
	if errors.Is(err, sandbox.ErrCrossDevice) {
		return by((*transaction).copyAndRemove)
	}
	return err
}

// respell gives a destination its name as typed, if that found the move's own source as its look-alike.
func (s *step) respell(source *step, typed string) {
	if source.path == s.path && typed != s.name && sandbox.LookAlike(typed) == sandbox.LookAlike(s.name) {
		s.path, s.name, s.exists = source.dir.Join(typed), typed, false
	}
}

// fingerprint tells a file from another that later has its name. A large one is known by its size, so that moving stays quick.
func (tx *transaction) fingerprint(s *step) string {
	if !s.seen.Mode.IsRegular() {
		return string(history.KindOf(s.seen.Mode))
	}
	var item history.Item
	if file, err := s.dir.Open(s.name); err == nil {
		defer file.Close()
		if s.seen.Size <= 4<<20 {
			item, _ = tx.pour(io.Discard, fromFile(file, 0), item) // one that cannot be read can still be moved
		}
	}
	return fmt.Sprintf("%d:%s", s.seen.Size, item.Sum)
}

func (tx *transaction) rename(from, to *step) error {
	if err := tx.begin(); err != nil {
		return err
	}
	if err := tx.prepare(); err != nil {
		return err
	}
	err := from.dir.Rename(from.name, to.dir, to.name, sandbox.NoReplace)
	if to.exists = errors.Is(err, fs.ErrExist); to.exists {
		return to.checkDestination(from.path, from.seen)
	} else if err != nil {
		return err
	}
	tx.outcome = finished
	return tx.syncFolders()
}

func (tx *transaction) copyAndRemove(from, to *step) error {
	snap, err := tx.scan(from.dir, from.name)
	if err != nil {
		return err
	}
	if err := snap.checkRemovable(); err != nil {
		return err
	}
	if snap.special != "" {
		return fmt.Errorf("%s is a pipe, socket or device, which cannot be moved to another file system", snap.special)
	}
	// One list serves both, so the source is removed only if it still has the sums of the copy.
	from.Before, to.After, tx.toCopy = snap.items, snap.items, 2*snap.size
	copied := newCursor(to.dir, to.name, (*sandbox.Dir).OpenDir)
	defer copied.close()
	from.old = copied.content
	return tx.commitCopy(to, from.dir, from.name)
}
