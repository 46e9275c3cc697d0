package process

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// TagLimit holds a command's tag. Linux has ignored this limit since 2.4.25, but
// every descendant inherits it, and the seccomp filter forbids changing it.
const TagLimit = unix.RLIMIT_LOCKS

// setTag tags this process, and so the next command that it forks.
func setTag(tag uint64) error {
	return unix.Setrlimit(TagLimit, &unix.Rlimit{Cur: tag, Max: unix.RLIM_INFINITY})
}

func processTag(pid int) uint64 {
	var limit unix.Rlimit
	_ = unix.Prlimit(pid, TagLimit, nil, &limit) // It fails for another user's process, which has no tag.
	return limit.Cur
}

func processIDs() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// mayHaveDescendants saves a look at every process. The helper adopts orphans,
// so with no child it has no descendant.
func mayHaveDescendants() bool {
	err := unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return !errors.Is(err, unix.ECHILD)
}
