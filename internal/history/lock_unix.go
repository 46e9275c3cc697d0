//go:build unix

package history

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock takes a lock that lasts until the file is closed or its process dies.
// Where locks do not work it always fails, so no live process is taken for dead.
func lock(file *os.File, wait bool) bool {
	how := unix.LOCK_EX
	if !wait {
		how |= unix.LOCK_NB
	}
	for {
		if err := unix.Flock(int(file.Fd()), how); !errors.Is(err, unix.EINTR) {
			return err == nil
		}
	}
}
