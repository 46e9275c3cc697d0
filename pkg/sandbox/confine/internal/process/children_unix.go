//go:build unix

package process

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

const (
	countInterval = 200 * time.Millisecond
	stopGrace     = 500 * time.Millisecond // between SIGTERM and SIGKILL
)

// A child is the helper's record of one command.
type child struct {
	tree
	exited bool   // its first process has been reaped
	cause  string // why the jail ended it
}

// start forks a command, and replies with the parent's ends of its streams.
func (h *helper) start(id uint64, c Command) {
	open := openPipes
	if c.TTY {
		open = openTerminal
	}
	theirs, ours, err := open(c)
	if err != nil {
		h.reply(id, err)
		return
	}
	defer closeAll(ours[:]...)
	attr := &syscall.ProcAttr{
		Dir: c.Dir, Env: c.Env,
		Files: []uintptr{theirs[0].Fd(), theirs[1].Fd(), theirs[2].Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: c.TTY},
	}
	// The lock keeps the reaper from reporting an exit before this reply.
	h.mu.Lock()
	defer h.mu.Unlock()
	pid, err := h.spawn(id, c.Args, attr)
	closeAll(theirs[:]...)
	if err != nil {
		h.reply(id, fmt.Errorf("cannot start %s in %s: %w", c.Args[0], c.Dir, err))
		return
	}
	h.children[id] = &child{tag: id, session: pid}
	h.reply(id, nil, ours[:]...)
	select {
	case h.started <- struct{}{}:
	default:
	}
	if !h.counting {
		h.counting = true
		time.AfterFunc(countInterval, h.count)
	}
}

func (h *helper) spawn(tag uint64, args []string, attr *syscall.ProcAttr) (pid int, err error) {
	if err := setTag(tag); err != nil && h.spec.Level != spec.None {
		return 0, fmt.Errorf("tagging it through RLIMIT_LOCKS: %w", err)
	}
	return h.confiner.Spawn(args, attr)
}

func openTerminal(Command) (child, parent [3]*os.File, err error) {
	master, terminal, err := pty.Open()
	if err != nil {
		return child, parent, fmt.Errorf("cannot open a terminal: %w", err)
	}
	// It is wide, so that programs do not wrap or cut their lines.
	if err := pty.Setsize(master, &pty.Winsize{Rows: 50, Cols: 200}); err != nil {
		closeAll(master, terminal)
		return child, parent, err
	}
	return [3]*os.File{terminal, terminal, terminal}, [3]*os.File{master, master}, nil
}

// reap collects commands, and on Linux the orphans that they leave.
func (h *helper) reap() {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			<-h.started
		} else if err == nil {
			h.reaped(pid, status)
		}
	}
}

// reaped reports the exit of a command whose first process was pid.
func (h *helper) reaped(pid int, status syscall.WaitStatus) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for id, c := range h.children {
		if c.exited || c.session != pid {
			continue
		}
		c.exited = true
		exit := Exit{Code: status.ExitStatus(), Cause: c.cause}
		if status.Signaled() {
			exit.Code = 128 + int(status.Signal())
		}
		exit.Lingering = mayHaveDescendants() && len(c.members(allProcesses())) > 0
		if !exit.Lingering {
			delete(h.children, id)
		}
		_ = h.wire.send(message{ID: id, Exit: &exit, Gone: !exit.Lingering})
	}
}

// count runs while there are commands. It stops one that has too many processes,
// which RLIMIT_NPROC would not do for root, and reports those that have none left.
func (h *helper) count() {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := allProcesses()
	for id, c := range h.children {
		switch n := len(c.members(all)); {
		case n > h.spec.MaxProcesses:
			c.cause = fmt.Sprintf("it had more than %d processes at once", h.spec.MaxProcesses)
			go c.end(0)
		case n == 0:
			h.forget(id)
		}
	}
	h.counting = len(h.children) > 0
	if h.counting {
		time.AfterFunc(countInterval, h.count)
	}
}

// forget reports a command without processes as gone, unless its exit is still to be reported.
func (h *helper) forget(id uint64) {
	if c := h.children[id]; c != nil && c.exited {
		delete(h.children, id)
		_ = h.wire.send(message{ID: id, Gone: true})
	}
}

// stop ends a command: at once if there is a cause against it, else after a grace.
func (h *helper) stop(id uint64, cause string) {
	h.mu.Lock()
	c := h.children[id]
	grace := stopGrace
	if c != nil && cause != "" {
		c.cause = cause
		grace = 0
	}
	h.mu.Unlock()
	if c != nil && c.end(grace) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.forget(id)
	}
}

func (h *helper) endAll() {
	var ending sync.WaitGroup
	h.mu.Lock()
	wasRunning := len(h.children) > 0
	for _, c := range h.children {
		ending.Go(func() { c.end(stopGrace) })
	}
	h.mu.Unlock()
	ending.Wait()
	// The server sets these aside itself, unless it was killed while commands ran.
	for _, r := range h.restrictions {
		if wasRunning && r.Kind == spec.Absent {
			_, _ = spec.SetAside(r.Path)
		}
	}
}
