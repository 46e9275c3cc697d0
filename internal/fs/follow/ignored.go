package follow

import (
	"context"
	"hash/maphash"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

// These bound the entries that one check looks at. Each folder is read from the top level down.
const (
	maxPerFolder       = 5000
	maxPerDependencies = 500 // An installation shows at the top of node_modules.
	maxPerCheck        = 50_000
)

// IsInIgnored reports whether an event stands for changes to what an ignored folder holds.
// Only the Rel of such an event ends in a slash.
func IsInIgnored(event watch.Event) bool { return strings.HasSuffix(event.Rel, "/") }

// pollIgnored checks the ignored folders until ctx ends, for at most a tenth of the time.
func (j *journal) pollIgnored(ctx context.Context, lastTook time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(time.Second, 10*lastTook)):
			lastTook = j.checkIgnored(ctx)
		}
	}
}

// checkIgnored records an event for each ignored folder that has changed since the last check. Such folders
// have no watch, so it compares a hash of their entries' names, sizes and times. It runs only while a client asks.
func (j *journal) checkIgnored(ctx context.Context) (took time.Duration) {
	j.checkMu.Lock()
	defer j.checkMu.Unlock()
	start := time.Now()
	left := maxPerCheck
	hashes := map[string]uint64{}
	var events []watch.Event
	var large []string
	for _, path := range j.tree.foldersLeftOut() {
		rel := strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, j.tree.top)), "/") + "/"
		limit := maxPerFolder
		if IsDependencies(path) {
			limit = maxPerDependencies
		}
		if left <= 0 {
			hashes[path] = j.hashes[path]
			large = append(large, rel)
			continue
		}
		hash, entries, err := hashFolder(ctx, j.Box, path, limit)
		if ctx.Err() != nil {
			return 0
		}
		if err != nil { // If the folder is gone, the watch reports that.
			continue
		}
		if entries > limit {
			large = append(large, rel)
		}
		if j.hashes != nil && hash != j.hashes[path] {
			events = append(events, watch.Event{Op: watch.Changed, Path: path, Rel: rel})
		}
		hashes[path] = hash
		left -= min(entries, limit)
	}
	j.hashes = hashes
	j.unchecked.Store(&large)
	if events != nil {
		j.add(events, false)
	}
	return time.Since(start)
}

// foldersLeftOut returns paths in order, with dependencies last, since they matter least.
func (t *Tree) foldersLeftOut() []string {
	var paths, dependencies []string
	for key := range t.leftOut.Range {
		if path, _ := key.(string); IsDependencies(path) {
			dependencies = append(dependencies, path)
		} else {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	slices.Sort(dependencies)
	return append(paths, dependencies...)
}

var hashSeed = maphash.MakeSeed()

// hashFolder hashes a tree's topmost entries, and counts those that it came across. An empty folder's hash is 0.
func hashFolder(ctx context.Context, box *sandbox.Sandbox, path string, limit int) (hash uint64, entries int, err error) {
	type stamp struct {
		folder, name            string
		size, modified, changed int64
	}
	_, err = walk.Tree{Box: box, Path: path, IncludeIgnored: true}.BreadthFirst(ctx, func(f *walk.Folder) bool {
		for _, entry := range f.Entries {
			var info sandbox.Info
			if entries < limit { // Past the limit, the rest of this folder counts by name alone.
				info, _ = f.Dir.Stat(entry.Name)
			}
			hash += maphash.Comparable(hashSeed, stamp{f.Path, entry.Name, info.Size, info.ModTime.UnixNano(), info.ChangeTime.UnixNano()})
			entries++
		}
		return entries <= limit
	})
	return hash, entries, err
}
