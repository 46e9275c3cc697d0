package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Move gives a file, link or folder a name that is free, and creates the missing folders above that.
func (e *Engine) Move(ctx context.Context, request Request, source, destination string) error {
	return e.move(ctx, request, func(tx *transaction) error {
		from, err := tx.addExisting(source)
		if err != nil {
			return err
		}
		to, err := tx.add(destination, sandbox.NoFollow, true)
		if err == nil {
			tx.respell(from, to, filepath.Base(destination))
		}
		return err
	})
}

// move renames the first target to the second or, between file systems, copies it and removes it.
func (e *Engine) move(ctx context.Context, request Request, addTargets func(*transaction) error) error {
	moveBy := func(method func(tx *transaction, from, to *step) error) error {
		return e.transact(ctx, request, func(tx *transaction) error {
			if err := addTargets(tx); err != nil {
				return err
			}
			from, to := tx.steps[0], tx.steps[1]
			if err := from.dir.CheckMove(from.name, from.info.Mode.Type()); err != nil {
				return err
			}
			if err := to.checkDestination(from.path, from.info); err != nil {
				return err
			}
			tx.change.Move = true
			tx.change.Targets[1].Kind = tx.change.Targets[0].Kind
			tx.change.Moved = tx.fingerprint(from)
			return method(tx, from, to)
		})
	}
	err := moveBy((*transaction).rename)
	if errors.Is(err, sandbox.ErrCrossDevice) {
		return moveBy((*transaction).copyAndRemove)
	}
	return err
}

// fingerprint tells a file from another that later has its name.
// Of a file that is too large for the tools to rewrite it reads only samples, so that moving stays quick.
func (tx *transaction) fingerprint(s *step) string {
	if !s.info.Mode.IsRegular() {
		return string(history.KindOf(s.info.Mode))
	}
	var item history.Item
	if file, err := s.dir.Open(s.name); err == nil {
		defer file.Close()
		content := fromFile(file, 0)
		if s.info.Size > sandbox.DefaultMaxFileSize {
			content = samplesOf(file)
		}
		item, _ = tx.copyContent(io.Discard, content, item) // one that cannot be read can still be moved
	}
	return fmt.Sprintf("%d:%s", s.info.Size, item.Sum)
}

// samplesOf gives evenly spaced parts of a large file, from its first byte to its last.
func samplesOf(file *sandbox.File) source {
	const count, size = 64, 64 << 10
	return func(history.Item) (io.ReadCloser, error) {
		var samples []io.Reader
		for i := range int64(count) {
			samples = append(samples, io.NewSectionReader(file, (file.Info.Size-size)*i/(count-1), size))
		}
		return io.NopCloser(io.MultiReader(samples...)), nil
	}
}

// rename moves within one file system. That is atomic and loses no content, so it stages no step.
func (tx *transaction) rename(from, to *step) error {
	if err := tx.begin(); err != nil {
		return err
	}
	if err := tx.prepare(); err != nil {
		return err
	}
	err := from.dir.Rename(from.name, to.dir, to.name, sandbox.NoReplace)
	if to.respelled && errors.Is(err, fs.ErrExist) {
		err = tx.renameInTwoSteps(from, to)
	}
	if errors.Is(err, fs.ErrExist) {
		to.exists = true
		return to.checkDestination(from.path, from.info)
	} else if err != nil {
		return err
	}
	tx.outcome = finished
	return tx.syncFolders()
}

// copyAndRemove moves between file systems, in two steps.
func (tx *transaction) copyAndRemove(from, to *step) error {
	snap, err := tx.scanForRemoval(from)
	if err != nil {
		return err
	}
	if snap.special != "" {
		return fmt.Errorf("%s is a pipe, socket or device, which cannot be moved to another file system", snap.special)
	}
	// One list serves both, so the source is removed only if it still has the sums of the copy.
	from.Before, to.After = snap.items, snap.items
	tx.toCopy = 2 * sizeOf(snap.items)
	copied := newCursor(to.dir, to.name)
	defer copied.close()
	from.old = copied.content
	return tx.commitCopy(to, from.dir, from.name)
}
