package hosts

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcptrio/mcptrio/internal/platform/filelock"
)

// electronRunning reports whether an Electron application is using dir for its data.
//
// Chromium locks the LOCK file of each LevelDB database that it has open, and the
// system releases the lock when the process ends. Unlike the name of a process, a
// lock cannot be left over, or belong to another program or another user's copy.
func electronRunning(dir string) bool {
	for _, pattern := range []string{"*/LOCK", "*/*/LOCK"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // only a bad pattern fails
		for _, name := range names {
			if filelock.IsLocked(filepath.Join(dir, name)) {
				return true
			}
		}
	}
	return false
}
