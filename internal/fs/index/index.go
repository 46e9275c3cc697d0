// Package index remembers, in memory, which names each folder holds and which trigrams
// each file holds, so that a search can pass over most of a tree for the price of a stat each.
//
// It is never stale, and needs no watcher for that: every search still
// stats every folder and file, and what is remembered counts only while their identity,
// size, mtime and ctime are what they were. No program can set a ctime back.
package index

import (
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcptrio/mcptrio/internal/platform/fstype"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

const (
	// SettleTime is more than a tick of any trusted file system's clock. A file changed
	// less long ago could change again and keep its ctime, so it is not indexed yet.
	SettleTime = 2 * time.Second
	idleTime   = 10 * time.Minute
	restTime   = time.Minute // after a build that could add little

	openCost  = 16 << 10 // opening a file takes as long as reading this many bytes
	minCost   = 64 << 20 // a search that reads less is quick as it is
	entrySize = 160      // a map's slot, with its share of the empty ones
)

// An Index holds a [Summary] of each file that large searches have read. A server makes one
// with [New], and shares it between goroutines. It fills itself in the background, one [Build]
// at a time, and frees its memory after ten minutes without a search, so it needs no closing.
type Index struct {
	limit int64
	inUse atomic.Bool // entries is not nil; it spares each file of a search a turn at the lock

	mu        sync.RWMutex
	entries   map[sandbox.FileID]entry
	size      int64
	builds    uint32
	building  bool
	restUntil time.Time
	idle      *time.Timer // drops entries; it runs for as long as they are not nil
}

type entry struct {
	stamp
	Summary
	build uint32 // the last that came across the file
}

// A stamp changes whenever its file or folder does.
type stamp struct{ size, modified, changed int64 }

func stampOf(info *sandbox.Info) stamp {
	return stamp{info.Size, info.ModTime.UnixNano(), info.ChangeTime.UnixNano()}
}

func (e *entry) bytes() int64 { return entrySize + 8*int64(len(e.filter)) }

// New returns an empty index that may add memory bytes to the process; 0 keeps it empty.
func New(memory int64) *Index {
	return &Index{limit: memory / 20 * 11} // The rest is for listings, and the garbage between collections.
}

// Trusts reports whether a folder is on a file system whose ctime shows every change.
func Trusts(dir *sandbox.Dir) bool { return fstype.Of(dir.Fd()).ExactCtime }

// Lookup returns the summary of a file, if there is one and the file has not changed since.
func (x *Index) Lookup(dir *sandbox.Dir, name string) (Summary, bool) {
	if !x.inUse.Load() {
		return Summary{}, false
	}
	info, err := dir.Stat(name)
	x.mu.RLock()
	e, known := x.entries[info.ID]
	x.mu.RUnlock()
	if err != nil || !known || e.stamp != stampOf(&info) {
		return Summary{}, false
	}
	return e.Summary, true
}

// Cost is what reading a file costs a search, or 0 if it is too new to be indexed now.
func Cost(info *sandbox.Info, now time.Time) int64 {
	if !settled(info, now) {
		return 0
	}
	return openCost + info.Size
}

func settled(info *sandbox.Info, now time.Time) bool {
	return !info.ChangeTime.IsZero() && now.Sub(info.ChangeTime) > SettleTime
}

// Searched tells the index the [Cost] of the files that a search found missing
// from it. If that is large, it runs fill in the background, to add them.
func (x *Index) Searched(cost int64, fill func(*Build)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.entries != nil {
		x.idle.Reset(idleTime)
	}
	if cost < minCost || x.limit == 0 || x.building || time.Now().Before(x.restUntil) {
		return
	}
	if x.entries == nil {
		x.entries = map[sandbox.FileID]entry{}
		x.idle = time.AfterFunc(idleTime, x.drop)
		x.inUse.Store(true)
	}
	x.builds++
	x.building = true
	b := &Build{index: x, number: x.builds}
	go func() {
		defer b.finish()
		defer func() {
			if cause := recover(); cause != nil { // the server can do without an index
				slog.Error("indexing panicked", "cause", cause)
			}
		}()
		fill(b)
	}()
}

func (x *Index) drop() {
	x.mu.Lock()
	if !x.building {
		x.entries, x.size = nil, 0
		x.inUse.Store(false)
	}
	x.mu.Unlock()
	debug.FreeOSMemory()
}

// A Build adds the files of one tree. It is safe for concurrent use.
type Build struct {
	index  *Index
	number uint32
	added  int64 // in cost; the index's lock guards this and full
	full   bool
}

// Add indexes a file, unless it is known already, or a change to it could go unseen.
func (b *Build) Add(dir *sandbox.Dir, name string, summarise func(*sandbox.File) (Summary, error)) {
	info, err := dir.Stat(name)
	if err != nil || !settled(&info, time.Now()) || !b.wants(&info) || !showsChanges(dir, name, &info) {
		return
	}
	file, err := dir.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	// The stamp is older than the read, so a change during the read makes the summary unusable, not wrong.
	if summary, err := summarise(file); err == nil && file.Info.ID == info.ID {
		b.store(&info, summary)
	}
}

// wants reports whether a file should be read. It marks one that is up to date as seen by this build.
func (b *Build) wants(info *sandbox.Info) bool {
	x := b.index
	x.mu.Lock()
	defer x.mu.Unlock()
	e, known := x.entries[info.ID]
	if known && e.stamp == stampOf(info) {
		e.build = b.number
		x.entries[info.ID] = e
		return false
	}
	return known || !b.full
}

// showsChanges reports whether any change to a file from now on will move its ctime.
func showsChanges(dir *sandbox.Dir, name string, info *sandbox.Info) bool {
	if folder, err := dir.Stat("."); err != nil || folder.ID.Device != info.ID.Device || !Trusts(dir) {
		return false
	}
	file, err := dir.Open(name)
	if err != nil {
		return false
	}
	defer file.Close() // Closing lets writers in again at once.
	return showsMappedWrites(dir, file)
}

func (b *Build) store(info *sandbox.Info, summary Summary) {
	x, e := b.index, entry{stampOf(info), summary, b.number}
	x.mu.Lock()
	defer x.mu.Unlock()
	size := x.size + e.bytes()
	if old, known := x.entries[info.ID]; known {
		size -= old.bytes()
	}
	if size > x.limit {
		b.full = true
		return
	}
	x.entries[info.ID] = e
	x.size = size
	b.added += Cost(info, time.Now())
}

// finish makes room, if there was too little, by forgetting deleted files and other trees.
func (b *Build) finish() {
	x := b.index
	x.mu.Lock()
	defer x.mu.Unlock()
	before := x.size
	for id, e := range x.entries {
		if b.full && e.build != b.number {
			x.size -= e.bytes()
			delete(x.entries, id)
		}
	}
	if b.added < minCost && x.size == before {
		x.restUntil = time.Now().Add(restTime)
	}
	x.building = false
	x.idle.Reset(idleTime)
}
