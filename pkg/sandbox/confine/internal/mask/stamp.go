package mask

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
)

// timestampSlack covers file systems that keep coarse times.
const timestampSlack = 2 * time.Second

// A stamp changes when a folder's entries do. It has the ctime because tar and rsync set
// the mtime back, and the mtime because FAT has no ctime. It is zero if it could not be read.
type stamp struct {
	Device, Inode uint64
	Mtime, Ctime  int64 // in Unix nanoseconds
}

// settled reports whether a later change is sure to give another stamp.
func (s stamp) settled() bool {
	return s != stamp{} && time.Since(time.Unix(0, s.Ctime)) > timestampSlack
}

// changedFolders returns the paths of the folders that may have changed since they were listed, parents first.
// Commands wait for it, so it uses every processor.
func changedFolders(folders map[string]*folder) []string {
	paths := slices.Collect(maps.Keys(folders))
	var wg sync.WaitGroup
	for part := range slices.Chunk(paths, max(256, len(paths)/runtime.GOMAXPROCS(0)+1)) {
		wg.Go(func() {
			for i, path := range part {
				if f := folders[path]; f.settled && stampOf(path) == f.stamp {
					part[i] = ""
				}
			}
		})
	}
	wg.Wait()
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	slices.Sort(paths)
	return paths
}
