package watch

import (
	"hash/maphash"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A folder records what a folder on disk held when it was last scanned, and which watches need it.
// The first watch that joins it makes it, and the last to leave frees it. The [Watcher]'s lock guards it.
type folder struct {
	path   string
	isRoot bool
	// watches are listed under the one name that they need here, or under everyName.
	watches map[string][]*Watch
	// entries holds the names that exist and that some watch needs.
	entries map[string]stamp

	exists   bool
	id       sandbox.FileID
	modified time.Time

	alias string // the path under which fsnotify watches it; empty while it is polled
	cost  int    // how much of the notifier's budget it takes
}

// parentsFirst is the order to scan in, since the scan of a parent may make that of its child needless.
func parentsFirst(a, b *folder) int { return strings.Compare(a.path, b.path) }

// polled reports whether the folder has no watch in the kernel.
func (f *folder) polled() bool { return f.alias == "" }

// has reports whether a watch has joined the folder, which may be nil.
func (f *folder) has(w *Watch) bool {
	return f != nil && slices.Contains(f.watches[w.interestIn(f.path)], w)
}

func (f *folder) hasAny(watches map[*Watch]bool) bool {
	for _, some := range f.watches {
		if slices.ContainsFunc(some, func(w *Watch) bool { return watches[w] }) {
			return true
		}
	}
	return false
}

func (f *folder) needs(name string) bool {
	_, every := f.watches[everyName]
	_, one := f.watches[name]
	return every || one
}

func (f *folder) watchesOf(name string) []*Watch {
	return slices.Concat(f.watches[everyName], f.watches[name])
}

// entriesFor returns the entries that a watch with the given interest needs.
func (f *folder) entriesFor(interest string) map[string]stamp {
	if interest == everyName {
		return f.entries
	}
	if s, ok := f.entries[interest]; ok {
		return map[string]stamp{interest: s}
	}
	return nil
}

// drop removes a watch, and forgets the entries that no other watch needs.
func (f *folder) drop(w *Watch, interest string) {
	f.watches[interest] = slices.DeleteFunc(f.watches[interest], func(other *Watch) bool { return other == w })
	if len(f.watches[interest]) > 0 {
		return
	}
	delete(f.watches, interest)
	for name := range f.entriesFor(interest) {
		if !f.needs(name) {
			delete(f.entries, name)
		}
	}
}

// File times come from a clock that ticks this slowly, so two writes can leave the same stamp.
const (
	clockTick  = 16 * time.Millisecond
	coarseTick = 2 * time.Second // where times are whole seconds, as on FAT and sshfs
)

// A stamp sums up a file's metadata, and so changes when the file does.
// A folder's stamp holds only its type. The zero stamp means that there is no file.
type stamp struct {
	sum    uint64 // a hash of the times, size and inode, which saves memory on a large tree
	mode   fs.FileMode
	exists bool
	coarse bool // the times are whole seconds
	// racy marks a stamp taken within a tick of the file's change, which a further write might not alter.
	racy bool
}

var stampSeed = maphash.MakeSeed()

func stampOf(info sandbox.Info) stamp {
	if info.Mode.IsDir() {
		return stamp{mode: fs.ModeDir, exists: true}
	}
	changed := info.ChangeTime
	if changed.IsZero() {
		changed = info.ModTime
	}
	sum := maphash.Comparable(stampSeed, [...]int64{info.ModTime.UnixNano(), changed.UnixNano(), info.Size, int64(info.ID.Inode)})
	s := stamp{sum: sum, mode: info.Mode, exists: true, coarse: changed.Nanosecond() == 0}
	age := time.Since(changed).Abs()
	s.racy = age < clockTick || s.coarse && age < coarseTick
	return s
}

func (s stamp) isFile() bool { return s.exists && s.mode.IsRegular() }

// equal compares two stamps, and ignores whether they are racy.
func (s stamp) equal(other stamp) bool {
	s.racy = other.racy
	return s == other
}
