//go:build unix

package filelock

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func lock(fd uintptr, wait bool) error {
	how := unix.LOCK_EX
	if !wait {
		how |= unix.LOCK_NB
	}
	for {
		err := unix.Flock(int(fd), how)
		if errors.Is(err, unix.EWOULDBLOCK) {
			return ErrLocked
		}
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// TryLockDir takes the lock of an open folder. It fails with [ErrLocked] if that is
// held, and with [errors.ErrUnsupported] on a file system that cannot lock folders.
func TryLockDir(fd uintptr) (unlock func(), err error) {
	switch err := lock(fd, false); {
	case errors.Is(err, ErrLocked):
		return nil, err
	case err != nil:
		return nil, errors.ErrUnsupported
	}
	return func() { _ = unix.Flock(int(fd), unix.LOCK_UN) }, nil
}

// IsLocked reports whether another program holds a file in the way that LevelDB holds
// its lock file, which here is a record lock of fcntl. It takes no lock itself.
func IsLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	query := unix.Flock_t{Type: unix.F_WRLCK}
	err = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &query)
	return err == nil && query.Type != unix.F_UNLCK
}
