package change

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Recover clears up after processes that died in the middle of a change: it lists
// what they finished, rolls back the rest, and removes their temporary files.
// A change outside the sandbox is left for a server that may touch it.
func (e *Engine) Recover(box *sandbox.Sandbox) {
	if e.store == nil {
		return
	}
	for record := range e.store.Abandoned() {
		err := e.runOnce(context.Background(), Request{Box: box}, map[string]bool{}, func(tx *transaction) error { return tx.recover(record) })
		if err != nil {
			slog.Debug("leaving an interrupted change", "id", record.ID, "cause", err)
		}
	}
}

// recover rebuilds a dead process's transaction from its record, and sets the outcome by which close settles that.
func (tx *transaction) recover(record *history.Record) error {
	tx.change.Move = record.Move
	byTarget := make([]*step, len(record.Targets))
	for i, target := range record.Targets {
		s, err := tx.addRecorded(target, false)
		if errors.Is(err, fs.ErrNotExist) { // its folder has been moved or deleted since
			continue
		} else if err != nil {
			return err
		}
		s.Target = i
		s.old, s.new = fromRecord(record), fromRecord(record)
		byTarget[i] = s
	}
	if err := tx.lock(); err != nil {
		return err
	}
	tx.change, tx.record = record.Change, record
	if len(tx.steps) < len(record.Targets) {
		removeMovedTemps(tx.Box, record.Change)
	}
	steps, err := record.Steps()
	if err != nil { // nothing was touched
		return nil
	}
	for _, recorded := range steps {
		if s := byTarget[recorded.Target]; s != nil {
			s.Step = recorded
		}
	}
	tx.removeTemps()
	switch {
	case len(tx.steps) < len(record.Targets): // a folder is gone
		tx.outcome = interrupted
		if !record.Move {
			tx.rollBack(tx.steps)
		}
	case record.Move && len(steps) == 0: // a rename
		from, to := tx.steps[0], tx.steps[1]
		if to.exists && (!from.exists || !isListed(from) && isListed(to)) {
			tx.outcome = finished
		} else if !from.exists {
			return tx.restoreFromInterimName(from)
		}
	case record.Move && tx.stateOf(tx.steps[0]) != notApplied:
		if tx.steps[1].exists {
			tx.outcome = finished
		}
	case !slices.ContainsFunc(tx.activeSteps(), func(s *step) bool { return tx.stateOf(s) != applied }):
		tx.outcome = finished
	default:
		tx.rollBack(tx.steps)
	}
	return nil
}
