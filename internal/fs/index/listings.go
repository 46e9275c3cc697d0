package index

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Listings remembers what folders hold. A listing counts only while its folder's
// ctime is what it was, and making, removing or renaming an entry moves that.
// It is safe for concurrent use, and empties itself after ten idle minutes. A nil one remembers nothing.
type Listings struct {
	limit  int64
	walked atomic.Bool

	mu      sync.Mutex
	folders map[folderKey]*folder
	size    int64
	used    time.Time
}

// A folderKey is all that the policy goes by in hiding names.
type folderKey struct {
	box  *sandbox.Sandbox
	path string
}

type folder struct {
	id sandbox.FileID
	stamp
	listing sandbox.Listing
	bytes   int64
}

// NewListings returns listings that take their share of the memory given to [New].
func NewListings(memory int64) *Listings {
	if memory == 0 {
		return nil
	}
	return &Listings{limit: memory / 10}
}

// ForWalk returns the listings that a walk of a tree should use. The first gets none:
// remembering adds a fifth to its time, and it may be the only one.
func (l *Listings) ForWalk() *Listings {
	if l == nil || !l.walked.Swap(true) {
		return nil
	}
	return l
}

// List is [sandbox.Dir.List] for a folder that was opened in box. The caller must not change the listing.
func (l *Listings) List(box *sandbox.Sandbox, dir *sandbox.Dir) (sandbox.Listing, error) {
	if l == nil {
		return dir.List()
	}
	now := time.Now()
	info, err := dir.Stat(".")
	if err != nil || !settled(&info, now) {
		return dir.List()
	}
	key := folderKey{box, dir.Path()}
	if known := l.find(key, now); known != nil && known.id == info.ID && known.stamp == stampOf(&info) {
		return known.listing, nil
	}
	// The stamp is older than the listing, so a change in between makes the listing unusable, not wrong.
	listing, err := dir.List()
	if err == nil && Trusts(dir) {
		f := &folder{id: info.ID, stamp: stampOf(&info), bytes: 2*entrySize + int64(len(key.path))}
		f.listing = sandbox.Listing{Entries: f.keep(listing.Entries), Hidden: f.keep(listing.Hidden), Temporary: f.keep(listing.Temporary)}
		l.store(key, f)
	}
	return listing, err
}

// keep copies entries, whose names would otherwise hold on to all of the kernel's records, and counts their size.
func (f *folder) keep(entries []sandbox.DirEntry) []sandbox.DirEntry {
	const dirEntrySize = 32 // with the padding of its name
	kept := make([]sandbox.DirEntry, len(entries))
	for i, entry := range entries {
		kept[i] = sandbox.DirEntry{Name: strings.Clone(entry.Name), Type: entry.Type}
		f.bytes += int64(dirEntrySize + len(entry.Name))
	}
	return kept
}

func (l *Listings) find(key folderKey, now time.Time) *folder {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.used = now
	return l.folders[key]
}

func (l *Listings) store(key folderKey, f *folder) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forget(key)
	if f.bytes > l.limit {
		return
	}
	if l.folders == nil {
		l.folders = map[folderKey]*folder{}
		time.AfterFunc(idleTime, l.dropIfIdle)
	}
	// Forgetting the oldest would leave nothing of use for a tree that is too large; a map's order is random.
	l.size += f.bytes
	for other := range l.folders {
		if l.size <= l.limit {
			break
		}
		l.forget(other)
	}
	l.folders[key] = f
}

func (l *Listings) forget(key folderKey) {
	if f := l.folders[key]; f != nil {
		l.size -= f.bytes
		delete(l.folders, key)
	}
}

func (l *Listings) dropIfIdle() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if left := idleTime - time.Since(l.used); left > 0 {
		time.AfterFunc(left, l.dropIfIdle)
	} else {
		l.folders, l.size = nil, 0
	}
}
