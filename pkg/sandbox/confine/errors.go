package confine

import (
	"errors"
	"slices"
	"syscall"
)

// isShortage reports whether the system ran out of memory, processes or descriptors.
func isShortage(err error) bool {
	return isAny(err, syscall.ENOMEM, syscall.EAGAIN, syscall.EMFILE, syscall.ENFILE)
}

// isDiskFault reports whether a disk is full, read-only or failing.
func isDiskFault(err error) bool {
	return isAny(err, syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EIO)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// unavailableError means that this machine cannot give a level, so that a lower one may be tried.
type unavailableError struct{ error }

// blameLevel takes a failure to build or prove a level as the level's own,
// unless its cause would be there at any level.
func blameLevel(err error) error {
	if err == nil || isShortage(err) || isDiskFault(err) {
		return err
	}
	return unavailableError{err}
}
