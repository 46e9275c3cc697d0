package server

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

// shortages lists what a machine can run out of. A lower confinement level would not help with any of them.
var shortages = []struct {
	errno         syscall.Errno
	cause, remedy string
}{
	{syscall.ENOSPC, "the disk is full", "free some space"},
	{syscall.EDQUOT, "the disk quota is used up", "free some space"},
	{syscall.EMFILE, "the server has too many open files", "end some jobs, or raise its limit (ulimit -n)"},
	{syscall.ENFILE, "the system has too many open files", "close some programs"},
	{syscall.ENOMEM, "the machine is out of memory", "close some programs"},
	{syscall.EAGAIN, "no more processes can be started", "end some jobs, or raise the limit (ulimit -u)"},
}

// explainFault adds what the user can do to an error that comes from the flags or from the
// state of the machine. It returns any other error as it is.
func explainFault(err error) error {
	if low, ok := errors.AsType[*confine.LevelError](err); ok {
		return fmt.Errorf("%w. The user can accept that by starting the server with --confine %s. Then %s.", err, low.Level, strings.Join(low.Gaps, "; "))
	}
	if policy, ok := errors.AsType[*confine.PolicyError](err); ok {
		if policy.Reason == sandbox.Denied {
			return fmt.Errorf("%w; leave out --deny", err)
		}
		if policy.Reason == sandbox.ReadOnly && policy.Level == confine.None {
			return fmt.Errorf("%w; leave out --read-only and :ro", err)
		}
	}
	for _, shortage := range shortages {
		if errors.Is(err, shortage.errno) {
			return fmt.Errorf("%s (%w); %s and try again", shortage.cause, err, shortage.remedy)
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
