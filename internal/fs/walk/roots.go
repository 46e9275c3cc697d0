package walk

import (
	"sync/atomic"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// SharedRoots lets walks of several allowed folders, one after another, cover each
// of them once, though one may lie in another. It says which are covered, by real path.
type SharedRoots map[string]*atomic.Bool

// ShareRoots returns the roots with none of them covered.
func ShareRoots(roots []sandbox.Root) SharedRoots {
	shared := SharedRoots{}
	for _, root := range roots {
		shared[root.Path] = new(atomic.Bool)
	}
	return shared
}

// Claim reports whether a folder is left for the caller to walk. For a root, that is true only once.
func (s SharedRoots) Claim(path string) bool {
	covered := s[path]
	return covered == nil || !covered.Swap(true)
}

func (s SharedRoots) claimIn(dir *sandbox.Dir, entry sandbox.DirEntry) bool {
	return s == nil || !entry.Type.IsDir() || s.Claim(dir.Join(entry.Name))
}
