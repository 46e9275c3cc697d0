//go:build unix

package hosts

import (
	"os"

	"golang.org/x/sys/unix"
)

// isLocked reports whether another process has locked a file. It takes no lock itself.
func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	err = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock)
	return err == nil && lock.Type != unix.F_UNLCK
}
