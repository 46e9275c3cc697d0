package mask

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// A gitDir is one of the user's git folders. It must get no commondir file, which would make git take hooks and config from elsewhere.
// It is held open, or a later folder could get its identity once it is deleted.
type gitDir struct {
	dir  *os.File
	info fs.FileInfo
}

// rememberGitDir remembers the folder that holds a path.
func (m *Masker) rememberGitDir(path string) {
	if m.inUsersGitDir(path) {
		return
	}
	// The dot makes the open fail, rather than wait, if a FIFO has taken the folder's place.
	dir, _ := os.Open(filepath.Dir(path) + "/.")
	if info, err := os.Lstat(filepath.Dir(path)); err == nil {
		m.gitDirs = append(m.gitDirs, gitDir{dir, info})
	} else {
		dir.Close()
	}
}

// inUsersGitDir reports whether a path is in one of the user's git folders, wherever that has been moved.
func (m *Masker) inUsersGitDir(path string) bool {
	dir, err := os.Lstat(filepath.Dir(path))
	return err == nil && slices.ContainsFunc(m.gitDirs, func(known gitDir) bool { return os.SameFile(known.info, dir) })
}

func (m *Masker) forgetGitDirs() {
	for _, known := range m.gitDirs {
		known.dir.Close()
	}
	m.gitDirs = nil
}

// disableNewCommondirs stops the commands if a repository has got a commondir while they ran.
// No mount can cover a name that does not exist, so that cannot be prevented outright.
func (m *Masker) disableNewCommondirs() {
	for path := range m.scanner.found {
		if len(m.running) == 0 || filepath.Base(path) != "commondir" || !m.inUsersGitDir(path) {
			continue
		}
		m.stopAll(path + " appeared")
		name, err := spec.SetAside(path)
		outcome := "it was renamed to " + name
		if errors.Is(err, fs.ErrNotExist) { // Another jail was quicker.
			outcome = "it has gone"
		} else if err != nil {
			outcome = fmt.Sprintf("it must be removed before git is used outside the sandbox (%v)", err)
		}
		m.scanner.forget(path)
		m.note(false, "%q would redirect the repository's hooks and config. Running commands were stopped, and %s.", path, outcome)
	}
}
