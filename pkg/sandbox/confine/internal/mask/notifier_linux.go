package mask

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/platform/fstype"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

// watchesInUse counts the watches of all the process's jails together.
var watchesInUse atomic.Int64

// A notifier is inotify, read directly. A library's channel cannot say "that is all so far",
// and a command must not start before the changes that came before it are known.
type notifier struct {
	file    *os.File // nil if inotify is not to be had
	fd      int
	limit   int
	watches map[string]int
	paths   map[int]string
	buffer  []byte
}

func newNotifier(maxWatches int) *notifier {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return &notifier{}
	}
	return &notifier{
		file: os.NewFile(uintptr(fd), "inotify"), fd: fd, limit: min(maxWatches, watch.Budget()/2),
		watches: map[string]int{}, paths: map[int]string{}, buffer: make([]byte, 32<<10),
	}
}

// watch reports whether the kernel will tell of every change to a folder's entries.
// The last eighth of the watches is kept for urgent folders.
func (n *notifier) watch(dir string, urgent bool) bool {
	limit := n.limit
	if !urgent {
		limit -= limit / 8
	}
	if int(watchesInUse.Load()) >= limit || !fstype.OfPath(dir).Notifies {
		return false
	}
	const events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
	wd, err := unix.InotifyAddWatch(n.fd, dir, events)
	if err != nil {
		return false
	}
	if n.watches[dir] != wd { // Another folder had this path.
		n.unwatch(dir)
	}
	if n.paths[wd] == "" {
		watchesInUse.Add(1)
	}
	n.watches[dir] = wd
	n.paths[wd] = dir
	return true
}

func (n *notifier) unwatch(dir string) {
	wd, ok := n.watches[dir]
	delete(n.watches, dir)
	if ok && n.paths[wd] == dir { // Otherwise the folder has moved, and is watched under its new name.
		delete(n.paths, wd)
		watchesInUse.Add(-1)
		_, _ = unix.InotifyRmWatch(n.fd, uint32(wd))
	}
}

// drain returns the paths that have come or gone, each with whether it was a folder,
// and whether the kernel has dropped any.
func (n *notifier) drain() (paths map[string]bool, lost bool) {
	paths = map[string]bool{}
	for n.file != nil {
		size, err := unix.Read(n.fd, n.buffer)
		if err != nil {
			break
		}
		for events := n.buffer[:size]; len(events) > 0; {
			var event unix.InotifyEvent
			_, _ = binary.Decode(events, binary.NativeEndian, &event)
			end := unix.SizeofInotifyEvent + event.Len
			name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
			events = events[end:]
			lost = lost || event.Mask&unix.IN_Q_OVERFLOW != 0
			if dir, ok := n.paths[int(event.Wd)]; ok && len(name) > 0 {
				path := filepath.Join(dir, string(name))
				paths[path] = paths[path] || event.Mask&unix.IN_ISDIR != 0
			}
		}
	}
	return paths, lost
}

// wait blocks until there is something to drain. It returns false once the notifier is closed.
func (n *notifier) wait() bool {
	raw, err := n.file.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Read(func(fd uintptr) bool {
		pending, _ := unix.IoctlGetInt(int(fd), unix.TIOCINQ)
		return pending > 0
	})
	return err == nil
}

// close may run beside wait, but not beside the other methods, and is the last of them.
func (n *notifier) close() {
	watchesInUse.Add(-int64(len(n.paths)))
	n.file.Close()
}
