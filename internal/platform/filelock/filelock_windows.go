package filelock

import (
	"errors"
	"fmt"

	"golang.org/x/sys/windows"
)

// lock covers one byte far past the end of the file, since Windows stops others from reading a locked byte.
func lock(fd uintptr, wait bool) error {
	flags := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		flags |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	err := windows.LockFileEx(windows.Handle(fd), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return err
}

// TryLockDir takes the lock of an open folder, or fails with [ErrLocked].
// Windows cannot lock a folder, so the lock is the existence of a mutex that is named for the folder's ID.
func TryLockDir(fd uintptr) (unlock func(), err error) {
	var info windows.ByHandleFileInformation
	_ = windows.GetFileInformationByHandle(windows.Handle(fd), &info) // folders that have no ID share one lock
	name := fmt.Sprintf(`Global\mcptrio-%x-%x`, info.VolumeSerialNumber, uint64(info.FileIndexHigh)<<32|uint64(info.FileIndexLow))
	mutex, err := windows.CreateMutex(nil, false, windows.StringToUTF16Ptr(name))
	unlock = func() { _ = windows.CloseHandle(mutex) }
	if errors.Is(err, windows.ERROR_ALREADY_EXISTS) || errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		unlock()
		return nil, ErrLocked
	}
	return unlock, err
}

// IsLocked reports whether another program holds a file in the way that LevelDB holds
// its lock file, which here is to keep it open for writing. It takes no lock itself.
func IsLocked(path string) bool {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return false
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_READ, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return errors.Is(err, windows.ERROR_SHARING_VIOLATION)
	}
	_ = windows.CloseHandle(handle)
	return false
}
