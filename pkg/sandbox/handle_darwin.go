package sandbox

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const searchOnly = 0x40000000 // O_EXEC, which with O_DIRECTORY is O_SEARCH

func (h dirHandle) list() ([]DirEntry, error) {
	fd, err := h.open(".", unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	dir := os.NewFile(uintptr(fd), ".")
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	return mapped(entries, func(e os.DirEntry) DirEntry { return DirEntry{Name: e.Name(), Type: e.Type()} }), err
}

func (h dirHandle) created(name string) (time.Time, bool) {
	var stat unix.Stat_t
	err := unix.Fstatat(int(h.file), name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	return time.Unix(stat.Btim.Unix()), err == nil
}

func renameWith(from int, name string, into int, newName string, mode RenameMode) error {
	if mode == Exchange {
		return unix.RenameatxNp(from, name, into, newName, unix.RENAME_SWAP)
	}
	return unix.RenameatxNp(from, name, into, newName, unix.RENAME_EXCL)
}

// Sync asks for F_FULLFSYNC first, since fsync here leaves data in the drive's cache.
func (h fileHandle) Sync() error {
	if _, err := unix.FcntlInt(uintptr(h), unix.F_FULLFSYNC, 0); err == nil {
		return nil
	}
	return ignoringEINTR(func() error { return unix.Fsync(int(h)) })
}

func setModTime(fd int, accessed, modified time.Time) error {
	return unix.Futimes(fd, []unix.Timeval{unix.NsecToTimeval(accessed.UnixNano()), unix.NsecToTimeval(modified.UnixNano())})
}

func holdWriters(fileHandle, bool) (waiting func() bool, err error) {
	return nil, errors.ErrUnsupported
}
