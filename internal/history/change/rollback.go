package change

import (
	"errors"
	"slices"
	"syscall"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A state is how far a step has come, as its target shows it.
type state int

const (
	notApplied state = iota
	applied
	torn           // partly overwritten in place
	changedByOther // someone else's change, which must not be disturbed
)

func (tx *transaction) stateOf(s *step) state {
	if same, _ := tx.matches(s.dir, s.name, s.Before, s.Keep); same {
		return notApplied
	}
	if same, _ := tx.matches(s.dir, s.name, s.After, s.Keep); same {
		return applied
	}
	if s.InPlace && tx.isTorn(s) {
		return torn
	}
	return changedByOther
}

// rollBack puts back what the steps changed, and reports whether all is as it was.
func (tx *transaction) rollBack(steps []*step) bool {
	tx.removeTemps() // on a full disk, this makes the room
	for _, s := range slices.Backward(steps) {
		if !s.active() {
			continue
		}
		checked, _ := s.dir.Stat(s.name)
		switch tx.stateOf(s) {
		case notApplied:
			tx.rolledBack[s.Target] = true
		case changedByOther:
			tx.outcome = interrupted
		case applied, torn:
			err := tx.reverse(s, checked)
			tx.rolledBack[s.Target] = err == nil
			if err != nil {
				tx.outcome = interrupted
				tx.diskFull = tx.diskFull || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
			}
		}
	}
	return tx.syncFolders() == nil && tx.outcome != interrupted
}

// reverse applies a step backwards. checked describes its target just before its state was found.
func (tx *transaction) reverse(s *step, checked sandbox.Info) error {
	if s.InPlace {
		return tx.restoreInPlace(s, checked)
	}
	back := *s
	back.Before, back.After = s.After, slices.Clone(s.Before)
	back.new = s.old
	if len(back.After) > 0 {
		if s.old == nil {
			return errDamaged
		}
		back.info, _ = s.dir.Stat(s.name)
		if err := errors.Join(tx.stage(&back), tx.syncs.Wait()); err != nil {
			return err
		}
	}
	return tx.apply(&back)
}
