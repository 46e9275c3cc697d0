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

// A Listed is a change as history shows it.
type Listed struct {
	history.Change
	UndoneBy string // the id of the undo, unless that has been undone in turn
}

// History visits the client's changes, newest first, until visit returns false.
// It leaves out any that touched a path which the client's policy hides.
func (e *Engine) History(request Request, visit func(Listed) bool) error {
	return e.listAll(func(listed Listed) bool {
		return listed.Client != request.Client || isHidden(request.Box, listed.Change) || visit(listed)
	})
}

func isHidden(box *sandbox.Sandbox, change history.Change) bool {
	return slices.ContainsFunc(change.Targets, func(target history.Target) bool {
		return box.CheckRead(string(target.Path), target.Kind.Type()) != nil
	})
}

// listAll is [Engine.History] for every client and path.
func (e *Engine) listAll(visit func(Listed) bool) error {
	if e.store == nil {
		return nil
	}
	undoneBy := map[string]string{}
	err := e.store.Changes(func(change history.Change) bool {
		listed := Listed{change, undoneBy[change.ID]}
		if change.Undoes != "" && listed.UndoneBy == "" && !change.Interrupted {
			undoneBy[change.Undoes] = change.ID
		}
		return visit(listed)
	})
	if err != nil {
		return fmt.Errorf("cannot read the history: %w", err)
	}
	return nil
}

// Undo reverses a change, and returns it and the id of the undo. With no id, it picks the
// latest change of this process, or of this token, that is neither undone nor itself an undo.
// With force it also restores files that have changed since, whose content the undo's own record keeps.
func (e *Engine) Undo(ctx context.Context, request Request, id string, force bool) (undone Listed, undoID string, err error) {
	e.undoing.Lock() // or two at once would pick the same change
	defer e.undoing.Unlock()
	if undone, err = e.find(request, id); err != nil {
		return undone, "", err
	}
	record, err := e.store.Open(undone.ID)
	if err != nil {
		return undone, "", err
	}
	defer record.Close()

	var last *transaction
	start := func(tx *transaction) { last, tx.change.Undoes = tx, record.ID }
	if record.Move {
		err = e.move(ctx, request, func(tx *transaction) error { start(tx); return tx.addMoveBack(record) })
	} else {
		err = e.transact(ctx, request, func(tx *transaction) error { start(tx); return tx.restore(record, force) })
	}
	if err != nil {
		return undone, "", withWay(err, "To remove something without keeping it, use delete_file with permanent")
	}
	removeEmptyFolders(request.Box, record.MadeFolders)
	return undone, last.change.ID, nil
}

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

// A way is how to get past a later change that history does not hold, such as a formatter's.
type way int

const (
	byHand way = iota
	byClearing
	byForce
)

// wayPast says how a step can be reversed now that its target has changed. found is nil if its folder is gone.
func wayPast(recorded history.Step, found *step) way {
	if len(recorded.Before) == 0 || recorded.Keep > 0 {
		return byHand
	}
	// A file that is replaced keeps its mode, which must not open the old content to more readers.
	old := recorded.Before[0]
	if found == nil || !found.exists || old.Kind == history.File && old.Attributes != nil && found.seen.Mode == old.Attributes.Mode {
		return byForce
	}
	return byClearing
}

func (tx *transaction) laterChange(path history.Name, past way) error {
	advice := [...]string{
		byHand:     "reverse it with the other tools, as it replaced no content",
		byClearing: "move it out of the way, then undo id " + tx.change.Undoes + " with force",
		byForce:    "set force, which restores the old content and keeps the present one in history",
	}
	return fmt.Errorf("%s has changed since, so nothing was undone. Undo the later change first, if list_history shows it, or %s", path, advice[past])
}

func (tx *transaction) addMoveBack(record *history.Record) error {
	tx.change.Move = true
	from, err := tx.addRecorded(record.Targets[1], false)
	// A record may have a file's size without its sum.
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!from.exists || !strings.HasPrefix(tx.fingerprint(from), record.Moved)) {
		return tx.laterChange(record.Targets[1].Path, byHand)
	} else if err != nil {
		return err
	}
	_, err = tx.addRecorded(record.Targets[0], true)
	return err
}

// restore takes each of the record's steps backwards, as a new change.
func (tx *transaction) restore(record *history.Record, force bool) error {
	steps, err := record.Steps()
	if err != nil {
		return err
	}
	for _, recorded := range steps {
		target := record.Targets[recorded.Target]
		if _, err := tx.addRecorded(target, force || len(recorded.After) == 0); errors.Is(err, fs.ErrNotExist) {
			return tx.laterChange(target.Path, wayPast(recorded, nil))
		} else if err != nil {
			return err
		}
	}
	if err := tx.begin(); err != nil {
		return err
	}
	linked := map[sandbox.FileID]bool{}
	for i, s := range tx.steps {
		s.Keep, s.InPlace, s.new = steps[i].Keep, steps[i].Keep > 0, fromRecord(record)
		if err := tx.stageReverse(s, steps[i], force); err != nil {
			return err
		}
		if linked[s.seen.ID] { // two targets have become one file, which cannot hold both contents
			return tx.laterChange(history.Name(s.path), byClearing)
		}
		linked[s.seen.ID] = s.seen.Links > 1
	}
	return tx.commit()
}

// stageReverse saves what the target holds, and unless forced refuses if that is not what the step left there.
func (tx *transaction) stageReverse(s *step, recorded history.Step, force bool) error {
	past := wayPast(recorded, s)
	forced := force && past == byForce
	if !forced {
		if same, err := tx.holds(s.dir, s.name, recorded.After, s.Keep); err != nil {
			return err
		} else if !same {
			return tx.laterChange(history.Name(s.path), past)
		}
	}
	var err error
	switch {
	case forced && !s.exists, !forced && len(recorded.After) == 0:
		s.After, tx.toCopy = slices.Clone(recorded.Before), tx.toCopy+sizeOf(recorded.Before)
		return tx.stage(s)
	case len(recorded.Before) == 0:
		err = tx.stageRemoval(s)
	default:
		file, openErr := s.dir.Open(s.name)
		if openErr != nil {
			return changedIfGone(openErr, s.path)
		}
		defer file.Close()
		s.old = fromFile(file, s.Keep)
		err = tx.stageReplacement(s, file, recorded.Before[0])
	}
	if err == nil && !forced && !slices.EqualFunc(s.Before, recorded.After, sameSum) { // it changed while it was being saved
		return tx.laterChange(history.Name(s.path), past)
	}
	return err
}

func sameSum(a, b history.Item) bool { return a.Sum == b.Sum }
