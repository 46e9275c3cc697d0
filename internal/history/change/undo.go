package change

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Undo reverses a change, and returns it and the id of the undo. With no id, it picks the
// latest change of this process, or of this token, that is neither undone nor itself an undo.
// With force it also restores files that have changed since, whose content the undo's own record keeps.
func (e *Engine) Undo(ctx context.Context, request Request, id string, force bool) (undone Listed, undoID string, err error) {
	e.undoing.Lock() // or two at once would pick the same change
	defer e.undoing.Unlock()
	undone, err = e.find(request, id)
	if err != nil {
		return undone, "", err
	}
	record, err := e.store.Open(undone.ID)
	if err != nil {
		return undone, "", err
	}
	defer record.Close()

	var last *transaction // of the attempts, the one that counts
	start := func(tx *transaction) *transaction {
		tx.change.Undoes = record.ID
		last = tx
		return tx
	}
	if record.Move {
		err = e.move(ctx, request, func(tx *transaction) error { return start(tx).addMoveBack(record) })
	} else {
		err = e.transact(ctx, request, func(tx *transaction) error { return start(tx).restore(record, force) })
	}
	if err != nil {
		return undone, "", withAdvice(err, "To remove something without keeping it, use delete_file with permanent")
	}
	removeEmptyFolders(request.Box, record.MadeFolders)
	return undone, last.change.ID, nil
}

// find returns the change that Undo is to reverse, or says why there is none.
func (e *Engine) find(request Request, id string) (found Listed, err error) {
	err = e.History(request, func(listed Listed) bool {
		isLatest := id == "" && listed.UndoneBy == "" && listed.Undoes == "" && !listed.Interrupted && (request.Client != "" || listed.Process == e.process)
		if listed.ID == id || isLatest {
			found = listed
		}
		return found.ID == ""
	})
	switch unlisted := e.unlisted.Load(); {
	case err != nil:
	case id == "" && unlisted != nil && *unlisted > found.ID:
		err = errors.New("the latest change could not be added to the history, and can be undone only once the server has restarted. For an earlier one, pass its id from list_history")
	case found.ID == "" && id == "":
		err = errors.New("there is nothing to undo since this server started. For an earlier change, or to redo one, pass its id from list_history")
	case found.ID == "":
		err = fmt.Errorf("there is no change %.40q; list_history shows the ids", id)
	case found.Permanent:
		err = fmt.Errorf("change %s, to %s, was permanent and cannot be undone. For an earlier one, pass its id from list_history", found.ID, found.Targets[0].Path)
	case found.UndoneBy != "":
		err = fmt.Errorf("change %s has been undone already. To redo it, undo %s", id, found.UndoneBy)
	}
	return found, err
}

// A remedy is how to get past a later change that history does not hold, such as a formatter's.
type remedy int

const (
	reverseByHand remedy = iota
	moveAside
	useForce
)

// remedyFor says how a step can be reversed now that its target has changed. found is nil if its folder is gone.
func remedyFor(recorded history.Step, found *step) remedy {
	if len(recorded.Before) == 0 || recorded.Keep > 0 {
		return reverseByHand
	}
	// A file that is replaced keeps its mode, which must not open the old content to more readers.
	old := recorded.Before[0]
	if found == nil || !found.exists || old.Kind == history.File && old.Attributes != nil && found.info.Mode == old.Attributes.Mode {
		return useForce
	}
	return moveAside
}

func (tx *transaction) errChangedSince(path history.Name, advised remedy) error {
	advice := [...]string{
		reverseByHand: "reverse it with the other tools, as it replaced no content",
		moveAside:     "move it out of the way, then undo id " + tx.change.Undoes + " with force",
		useForce:      "set force, which restores the old content and keeps the present one in history",
	}
	return fmt.Errorf("%s has changed since, so nothing was undone. Undo the later change first, if list_history shows it, or %s", path, advice[advised])
}

// addMoveBack adds the targets of a recorded move the other way round, if what was moved is still there.
func (tx *transaction) addMoveBack(record *history.Record) error {
	tx.change.Move = true
	from, err := tx.addRecorded(record.Targets[1], false)
	// An older record holds only the size of a large file, which is the start of its fingerprint.
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!from.exists || !strings.HasPrefix(tx.fingerprint(from), record.Moved)) {
		return tx.errChangedSince(record.Targets[1].Path, reverseByHand)
	} else if err != nil {
		return err
	}
	_, err = tx.addRecorded(record.Targets[0], true)
	return err
}

// restore applies each of the record's steps backwards, as a new change.
func (tx *transaction) restore(record *history.Record, force bool) error {
	steps, err := record.Steps()
	if err != nil {
		return err
	}
	for _, recorded := range steps {
		target := record.Targets[recorded.Target]
		if _, err := tx.addRecorded(target, force || len(recorded.After) == 0); errors.Is(err, fs.ErrNotExist) {
			return tx.errChangedSince(target.Path, remedyFor(recorded, nil))
		} else if err != nil {
			return err
		}
	}
	if err := tx.begin(); err != nil {
		return err
	}
	linked := map[sandbox.FileID]bool{}
	for i, s := range tx.steps {
		s.Keep = steps[i].Keep
		s.InPlace = s.Keep > 0
		s.new = fromRecord(record)
		if err := tx.stageReverse(s, steps[i], force); err != nil {
			return err
		}
		if linked[s.info.ID] { // two targets have become one file, which cannot hold both contents
			return tx.errChangedSince(history.Name(s.path), moveAside)
		}
		linked[s.info.ID] = s.info.Links > 1
	}
	return tx.commit()
}

// stageReverse stages a recorded step's Before, and saves what the target holds now.
// Unless forced, it refuses if that is not what the step left there.
func (tx *transaction) stageReverse(s *step, recorded history.Step, force bool) error {
	advised := remedyFor(recorded, s)
	forced := force && advised == useForce
	if !forced {
		if same, err := tx.matches(s.dir, s.name, recorded.After, s.Keep); err != nil {
			return err
		} else if !same {
			return tx.errChangedSince(history.Name(s.path), advised)
		}
	}
	var err error
	switch {
	case forced && !s.exists, !forced && len(recorded.After) == 0: // bring back what is gone
		s.After = slices.Clone(recorded.Before)
		tx.toCopy += sizeOf(s.After)
		return tx.stage(s)
	case len(recorded.Before) == 0: // remove what was created
		err = tx.stageRemoval(s)
	default: // give a file its old content
		file, openErr := s.dir.Open(s.name)
		if openErr != nil {
			return changedIfGone(openErr, s.path)
		}
		defer file.Close()
		s.old = fromFile(file, s.Keep)
		err = tx.stageReplacement(s, file, recorded.Before[0])
	}
	if err == nil && !forced && !slices.EqualFunc(s.Before, recorded.After, sameSum) { // it changed while it was being saved
		return tx.errChangedSince(history.Name(s.path), advised)
	}
	return err
}

func sameSum(a, b history.Item) bool { return a.Sum == b.Sum }
