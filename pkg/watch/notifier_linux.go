package watch

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// exactHints is true where an event always names an entry of the watched folder, spelled as it is on disk.
const exactHints = true

// Budget returns how much the process's watchers together may have the kernel watch: folders on Linux, files
// and folders on macOS. On Linux it is an eighth of fs.inotify.max_user_watches, which all the user's programs share.
func Budget() int {
	limit := 8192 // the kernel's smallest default
	setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	_, _ = fmt.Sscan(string(setting), &limit)
	return limit / 8
}

// costOf returns how much of the budget it takes to watch a folder.
func costOf(*sandbox.Dir) int { return 1 }

// aliases gives fsnotify, which takes only paths, a path for an open folder. /proc/self/fd/N leads
// to the handle itself, even if a link has been swapped into the folder's own path.
type aliases struct{ next int }

// acquire returns an alias that leads to dir until release is called. fsnotify goes on using it
// as the watch's name, so each watch needs a descriptor number of its own.
func (a *aliases) acquire(dir *sandbox.Dir, taken map[string]*folder) (alias string, release func(), err error) {
	if a.next > 2*len(taken)+32 { // high numbers make the kernel's table grow
		a.next = 0
	}
	for {
		fd, err := unix.FcntlInt(dir.Fd(), unix.F_DUPFD_CLOEXEC, a.next)
		if err != nil {
			return "", nil, err
		}
		a.next = fd + 1
		if alias := "/proc/self/fd/" + strconv.Itoa(fd); taken[alias] == nil {
			return alias, func() { _ = unix.Close(fd) }, nil
		}
		_ = unix.Close(fd)
	}
}
