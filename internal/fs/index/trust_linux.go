package index

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

const zfsMagic = 0x2fc12fc1

// Trusts reports whether a folder is on a file system whose ctime shows every change.
// Network and FUSE ones cache it, FAT has none, and tmpfs misses writes to mapped files.
func Trusts(dir *sandbox.Dir) bool {
	var stat unix.Statfs_t
	if unix.Fstatfs(int(dir.Fd()), &stat) != nil {
		return false
	}
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}

// exposeMappedWrites makes the next write through any mapping of the file move its ctime. Only the
// first write to a clean page does, and the kernel cleans pages by itself within minutes.
func exposeMappedWrites(file *sandbox.File) error {
	if time.Since(file.Info.ChangeTime) > time.Hour {
		return nil
	}
	return file.Sync()
}
