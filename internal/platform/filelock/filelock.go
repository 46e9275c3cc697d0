// Package filelock lets processes take turns at a file or folder.
//
// Every lock is exclusive and advisory: it stops only those who ask for the same lock.
// The system releases it if its holder dies. Servers of different versions share files,
// so the system call behind each function must not change.
package filelock

import (
	"errors"
	"os"
)

// ErrLocked is the error of [TryLock] and [TryLockDir] when someone else holds the lock.
var ErrLocked = errors.New("is locked by another program")

// Lock waits for the lock of an open file, and holds it until the file is closed.
func Lock(file *os.File) error { return lock(file.Fd(), true) }

// TryLock is [Lock], but fails with [ErrLocked] instead of waiting.
func TryLock(file *os.File) error { return lock(file.Fd(), false) }

// LockPath waits for the lock of the file at a path, which it creates if need be and never removes.
func LockPath(path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if err := Lock(file); err != nil {
		_ = file.Close()
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return func() { _ = file.Close() }, nil
}
