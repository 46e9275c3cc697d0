package watch

import (
	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Budget returns how many files and folders the process's watchers together may have the kernel watch:
// a quarter of the process's descriptors, since kqueue holds one for each.
func Budget() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // if it fails, everything is polled
	return int(min(limit.Cur/4, 16384))
}

func costOf(dir *sandbox.Dir) int {
	listing, _ := dir.List() // fsnotify cannot watch a folder that fails here either
	return 1 + len(listing.Entries) + len(listing.Hidden)
}
