package index

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

const zfsMagic = 0x2fc12fc1

// Trusts reports whether a folder is on a file system whose ctime shows every change.
// Network and FUSE ones cache it, FAT has none, and tmpfs misses writes to mapped files.
func Trusts(dir *sandbox.Dir) bool {
	switch fileSystemOf(dir) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}

func fileSystemOf(dir *sandbox.Dir) uint32 {
	var stat unix.Statfs_t
	_ = unix.Fstatfs(int(dir.Fd()), &stat) // no file system's type is 0
	return uint32(stat.Type)
}

// showsMappedWrites reports whether the next write through any mapping of a file will move its ctime.
// Only the first write to a clean page does. So nobody may have it open to write, or its pages must be clean.
func showsMappedWrites(dir *sandbox.Dir, file *sandbox.File) bool {
	if fileSystemOf(dir) != unix.OVERLAYFS_SUPER_MAGIC { // whose leases do not see the mappings of the file below
		if _, err := file.HoldWriters(); err == nil || errors.Is(err, sandbox.ErrBusy) {
			return err == nil
		}
	}
	const longSinceWrittenOut = time.Hour // the kernel takes half a minute
	return time.Since(file.Info.ChangeTime) > longSinceWrittenOut || file.Sync() == nil
}
