package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// commit applies all the steps or none.
func (tx *transaction) commit() error {
	if err := tx.prepare(); err != nil {
		return err
	}
	steps := tx.activeSteps()
	if tx.change.Move {
		slices.Reverse(steps) // the source goes last, once its copy is durable
	}
	for i, s := range steps {
		err := tx.apply(s)
		if err == nil && tx.change.Move {
			err = s.dir.Sync()
		}
		if err != nil {
			return tx.abort(steps, i, err)
		}
	}
	tx.outcome = finished
	return tx.syncFolders()
}

// abort rolls back a commit in which one of the steps has failed, and returns the error to report.
func (tx *transaction) abort(steps []*step, failed int, cause error) error {
	begun := failed + 1
	if _, untouched := errors.AsType[changedError](cause); untouched {
		begun = failed
	}
	// Once a moved source has begun to go, its copy may be all that is left.
	copyMustStay := tx.change.Move && begun == 2 && tx.stateOf(steps[failed]) != notApplied
	if !copyMustStay {
		if restored := tx.rollBack(steps[:begun]); restored {
			return cause
		}
	}
	tx.outcome = interrupted
	for _, s := range steps[begun:] {
		tx.rolledBack[s.Target] = true
	}
	return fmt.Errorf("the change failed part of the way (%s), and not all of it could be rolled back. list_history, or the server's log, says what is left", cause.Error())
}

// prepare seals the record and locks the folders. It is the last point at which a change can be cancelled.
func (tx *transaction) prepare() error {
	if err := tx.seal(); err != nil {
		return err
	}
	if err := tx.lock(); err != nil {
		return err
	}
	for path, dir := range tx.folders {
		if err := tx.checkStillAt(path, dir); err != nil {
			return err
		}
	}
	if err := tx.ctx.Err(); err != nil {
		return err
	}
	tx.ctx = context.WithoutCancel(tx.ctx)
	return nil
}

// checkStillAt makes sure that a folder has not been moved or deleted since it was opened.
func (tx *transaction) checkStillAt(path string, dir *sandbox.Dir) error {
	now, err := tx.Box.OpenDir(path)
	if err != nil {
		return changedIfGone(err, path)
	}
	defer now.Close()
	if !isSameFolder(now, dir) {
		return changedError{path}
	}
	return nil
}

// apply moves one target from Before to After, unless it no longer is as Before says.
func (tx *transaction) apply(s *step) error {
	switch {
	case s.InPlace:
		return tx.rewriteInPlace(s)
	case len(s.After) == 0:
		return tx.remove(s)
	case len(s.Before) > 0:
		return tx.replace(s)
	}
	var err error
	if s.makesEmptyFolder() {
		err = s.makeEmptyFolder()
	} else {
		err = s.dir.Rename(tx.temp(s), s.dir, s.name, sandbox.NoReplace)
	}
	if errors.Is(err, fs.ErrExist) {
		return changedError{s.path}
	}
	return err
}

// replace gives a file's name to its staged replacement.
func (tx *transaction) replace(s *step) error {
	file, err := s.dir.Open(s.name)
	if err != nil {
		return changedIfGone(err, s.path)
	}
	err = s.dir.ReplaceFile(file, tx.temp(s), func() error { return tx.checkUnchanged(s, file) })
	if err == nil {
		go file.Close() // this frees the old blocks, for which the caller need not wait
		return nil
	}
	_ = file.Close()
	switch {
	case errors.Is(err, fs.ErrPermission):
		// The file is another user's, so it gives no lease or is in a sticky folder. The next attempt
		// rewrites it in place, with that user's other files, each of which would cost one more attempt.
		for _, other := range tx.steps {
			if other.info.UID == s.info.UID {
				tx.inPlace[other.path] = true
			}
		}
		return changedError{s.path}
	case errors.Is(err, sandbox.ErrBusy), errors.Is(err, sandbox.ErrCrossDevice): // held open, or mounted
		tx.inPlace[s.path] = true
		return changedError{s.path}
	case errors.Is(err, sandbox.ErrChanged):
		return changedError{s.path}
	}
	return changedIfGone(err, s.path)
}

// checkUnchanged compares content as well as times, which are too coarse to show every write.
func (tx *transaction) checkUnchanged(s *step, file *sandbox.File) error {
	now, err := tx.copyContent(io.Discard, fromFile(file, s.Keep), history.Item{})
	if err != nil {
		return err
	}
	sameFile := file.Info.ID == s.info.ID && file.Info.Mode == s.info.Mode
	if !sameFile || !s.InPlace && !file.Info.ChangeTime.Equal(s.info.ChangeTime) || now.Sum != s.Before[0].Sum {
		return changedError{s.path}
	}
	return nil
}
