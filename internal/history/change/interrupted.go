package change

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// An Interruption is a change that could be neither finished nor wholly rolled back.
type Interruption struct {
	history.Change
	// Left has the paths that could not be put back, and still are not as they were.
	Left []string
	// Restorable says whether an undo with force brings their old content back.
	Restorable bool
	// Record is the path of the file that holds that content.
	Record string
}

// Interruptions returns the interrupted changes of every client, newest first, but for those that have been put right since.
// It leaves out any that the sandbox hides. With no sandbox it looks at no file, and goes by the records alone.
func (e *Engine) Interruptions(box *sandbox.Sandbox) ([]Interruption, error) {
	return e.interruptions(box, func(history.Change) bool { return true })
}

// NewInterruptions returns those of the client's [Engine.Interruptions] that no call of it has returned before, in any process.
func (e *Engine) NewInterruptions(request Request) ([]Interruption, error) {
	return e.interruptions(request.Box, func(change history.Change) bool {
		return change.Client == request.Client && e.store.MarkReported(change.ID)
	})
}

func (e *Engine) interruptions(box *sandbox.Sandbox, wanted func(history.Change) bool) (found []Interruption, err error) {
	if e.store == nil {
		return nil, nil
	}
	changes, err := e.store.Interrupted()
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if box != nil && isHidden(box, change) || !wanted(change) {
			continue
		}
		interruption, err := e.inspect(box, change.ID)
		if err != nil {
			return nil, err
		}
		if interruption.Left != nil && !e.isUndone(change.ID) {
			found = append(found, interruption)
		}
	}
	return found, nil
}

func (e *Engine) isUndone(id string) (undone bool) {
	_ = e.listAll(func(listed Listed) bool { // if history cannot be read, the change is still reported
		undone = listed.ID == id && listed.UndoneBy != ""
		return listed.ID > id
	})
	return undone
}

// inspect finds what is left of an interrupted change. box may be nil.
func (e *Engine) inspect(box *sandbox.Sandbox, id string) (Interruption, error) {
	record, err := e.store.Open(id)
	if errors.Is(err, fs.ErrNotExist) { // it has just expired
		return Interruption{}, nil
	} else if err != nil {
		return Interruption{}, err
	}
	defer record.Close()
	found := Interruption{Change: record.Change, Record: record.Path(), Restorable: e.keep && !record.Permanent && !record.Move}
	steps, _ := record.Steps() // a record that has none names nothing
	for _, recorded := range steps {
		target := record.Targets[recorded.Target]
		if box == nil || !isAsBefore(box, target, recorded) {
			found.Left = append(found.Left, string(target.Path))
			found.Restorable = found.Restorable && remedyFor(recorded, nil) == useForce
		}
	}
	return found, nil
}

// isAsBefore reports whether a target is as it was before a step.
func isAsBefore(box *sandbox.Sandbox, target history.Target, recorded history.Step) bool {
	entry, err := box.Resolve(string(target.Path), sandbox.NoFollow|sandbox.Exact)
	if err != nil {
		return false
	}
	defer entry.Close()
	dir, err := entry.Parent()
	if err != nil {
		return len(recorded.Before) == 0
	}
	tx := &transaction{ctx: context.Background()}
	same, _ := tx.matches(dir, entry.Name(), recorded.Before, recorded.Keep)
	return same
}

// setAside keeps the record of an interrupted change, with only the steps that were not rolled back.
func (tx *transaction) setAside() error {
	steps, _ := tx.record.Steps() // a record that could not be sealed has none
	return tx.record.SetAside(slices.DeleteFunc(steps, func(s history.Step) bool { return tx.rolledBack[s.Target] }))
}
