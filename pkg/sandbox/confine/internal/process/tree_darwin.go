package process

import (
	"os"

	"golang.org/x/sys/unix"
)

// macOS has nothing that descendants inherit and cannot shed, so no process has a tag.

func setTag(uint64) error      { return nil }
func processTag(int) uint64    { return 0 }
func mayHaveDescendants() bool { return true }

func processIDs() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for _, p := range all {
		pids = append(pids, int(p.Proc.P_pid))
	}
	return pids
}
