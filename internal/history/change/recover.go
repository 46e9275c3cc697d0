package change

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"syscall"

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
		tx := &transaction{ctx: context.Background(), engine: e, Box: box, inPlace: map[string]bool{}}
		if err := tx.run(func(tx *transaction) error { return tx.recover(record) }); err != nil {
			slog.Debug("leaving an interrupted change", "id", record.ID, "cause", err)
		}
	}
}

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
		s.Target, s.old, s.new, byTarget[i] = i, fromRecord(record), fromRecord(record), s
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
	case len(tx.steps) < len(record.Targets):
		tx.outcome = stuck
		if !record.Move {
			tx.rollBack(tx.steps)
		}
	case record.Move && len(steps) == 0:
		from, to := tx.steps[0], tx.steps[1]
		if to.exists && (!from.exists || !isListed(from) && isListed(to)) {
			tx.outcome = finished
		} else if !from.exists {
			return tx.leaveInterimName(from)
		}
	case record.Move && tx.stateOf(tx.steps[0]) != notTaken: // the source has begun to go, so the copy must stay
		if tx.steps[1].exists {
			tx.outcome = finished
		}
	case !slices.ContainsFunc(tx.steps, func(s *step) bool { return s.active() && tx.stateOf(s) != taken }):
		tx.outcome = finished
	default:
		tx.rollBack(tx.steps)
	}
	return nil
}

// A state is how far a step has come, as its target shows it.
type state int

const (
	notTaken state = iota
	taken
	torn
	overtaken // by someone else's change, which must not be disturbed
)

func (tx *transaction) stateOf(s *step) state {
	if same, _ := tx.holds(s.dir, s.name, s.Before, s.Keep); same {
		return notTaken
	}
	if same, _ := tx.holds(s.dir, s.name, s.After, s.Keep); same {
		return taken
	}
	if s.InPlace && tx.isTorn(s) {
		return torn
	}
	return overtaken
}

// rollBack puts back what the steps changed, and reports whether all is as it was.
func (tx *transaction) rollBack(steps []*step) bool {
	tx.removeTemps() // on a full disk, this makes the room
	for _, s := range slices.Backward(steps) {
		if !s.active() {
			continue
		}
		judged, _ := s.dir.Stat(s.name)
		switch tx.stateOf(s) {
		case notTaken:
			tx.rolledBack[s.Target] = true
		case overtaken:
			tx.outcome = stuck
		case taken, torn:
			err := tx.reverse(s, judged)
			tx.rolledBack[s.Target] = err == nil
			if err != nil {
				tx.outcome, tx.lackedRoom = stuck, tx.lackedRoom || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
			}
		}
	}
	return tx.syncFolders() == nil && tx.outcome != stuck
}

// reverse takes a step backwards. judged is its target from just before its state was found.
func (tx *transaction) reverse(s *step, judged sandbox.Info) error {
	if s.InPlace {
		return tx.restoreInPlace(s, judged)
	}
	back := *s
	back.Before, back.After, back.new = s.After, slices.Clone(s.Before), s.old
	if len(back.After) > 0 {
		if back.seen, _ = s.dir.Stat(s.name); s.old == nil {
			return errDamaged
		}
		if err := errors.Join(tx.stage(&back), tx.syncs.Wait()); err != nil {
			return err
		}
	}
	return tx.take(&back)
}
