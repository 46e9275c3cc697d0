package index

import (
	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Trusts reports whether a folder is on a file system whose ctime shows every change.
func Trusts(dir *sandbox.Dir) bool {
	var stat unix.Statfs_t
	return unix.Fstatfs(int(dir.Fd()), &stat) == nil && unix.ByteSliceToString(stat.Fstypename[:]) == "apfs"
}

// showsMappedWrites has no means to tell: here such a write shows once its page is written out.
func showsMappedWrites(*sandbox.Dir, *sandbox.File) bool { return true }
