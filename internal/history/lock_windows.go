package history

import (
	"os"

	"golang.org/x/sys/windows"
)

// lock takes a lock that lasts until the file is closed or its process dies.
// It covers a byte far past the end, since Windows stops others from reading a locked one.
func lock(file *os.File, wait bool) bool {
	flags := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		flags |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30}) == nil
}
