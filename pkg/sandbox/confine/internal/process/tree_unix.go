//go:build unix

package process

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// killTimeout bounds the wait for a process that is stuck in the kernel.
const killTimeout = 3 * time.Second

// A tree identifies a command's descendants: by a tag that they inherit and cannot
// shed, on Linux, and otherwise by the session that the command leads.
type tree struct {
	tag     uint64
	session int
}

// processInfo is a process with the tag and the session that it has.
type processInfo struct {
	pid int
	tree
}

func inspect(pid int) processInfo {
	session, _ := unix.Getsid(pid)
	return processInfo{pid, tree{processTag(pid), session}}
}

func allProcesses() (all []processInfo) {
	self := os.Getpid()
	for _, pid := range processIDs() {
		if pid != self {
			all = append(all, inspect(pid))
		}
	}
	return all
}

func (t tree) has(p processInfo) bool {
	return p.tag == t.tag || t.session > 0 && p.session == t.session
}

func (t tree) members(all []processInfo) (pids []int) {
	for _, p := range all {
		if t.has(p) {
			pids = append(pids, p.pid)
		}
	}
	return pids
}

// end sends SIGTERM, and after grace SIGKILL until no member is left. It reports whether that came about in time.
func (t tree) end(grace time.Duration) bool {
	start := time.Now()
	if grace > 0 {
		t.signal(t.members(allProcesses()), syscall.SIGTERM)
	}
	pause := time.Millisecond
	for time.Since(start) < killTimeout {
		pids := t.members(allProcesses())
		if len(pids) == 0 {
			return true
		}
		if time.Since(start) >= grace {
			if t.session > 0 && inspect(pids[0]).session == t.session {
				// One call reaches the whole group, however fast it forks.
				_ = syscall.Kill(-t.session, syscall.SIGKILL)
			}
			t.signal(pids, syscall.SIGKILL)
		}
		time.Sleep(pause)
		pause = min(2*pause, 20*time.Millisecond)
	}
	return false
}

func (t tree) signal(pids []int, sig syscall.Signal) {
	for _, pid := range pids {
		// FindProcess holds a pidfd on Linux, so the number cannot be reused after the check.
		if p, err := os.FindProcess(pid); err == nil {
			if t.has(inspect(pid)) {
				_ = p.Signal(sig)
			}
			_ = p.Release()
		}
	}
}
