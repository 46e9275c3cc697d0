package server

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

// shortages are what a machine can run out of. No confinement level does without them.
var shortages = []struct {
	errno       syscall.Errno
	cause, cure string
}{
	{syscall.ENOSPC, "the disk is full", "free some space"},
	{syscall.EDQUOT, "the disk quota is used up", "free some space"},
	{syscall.EMFILE, "the server has too many open files", "end some jobs, or raise its limit (ulimit -n)"},
	{syscall.ENFILE, "the system has too many open files", "close some programs"},
	{syscall.ENOMEM, "the machine is out of memory", "close some programs"},
	{syscall.EAGAIN, "no more processes can be started", "end some jobs, or raise the limit (ulimit -u)"},
}

// explainFault adds the cause in plain words, and its cure, to an error that
// comes from the state of the machine. It returns any other error as it is.
func explainFault(err error) error {
	for _, shortage := range shortages {
		if errors.Is(err, shortage.errno) {
			return fmt.Errorf("%s (%w); %s and try again", shortage.cause, err, shortage.cure)
		}
	}
	if concernsStateDir(err) {
		return fmt.Errorf("the state folder cannot be written (%w); make it writable, or set XDG_STATE_HOME to a folder that is", err)
	}
	return err
}

// concernsStateDir reports whether err is about the state folder, something in it, or a folder on the way to it.
func concernsStateDir(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return false
	}
	dir, err := serve.StatePath()
	return err == nil && (sandbox.Contains(dir, failure.Path) || failure.Op == "mkdir" && sandbox.Contains(failure.Path, dir))
}
