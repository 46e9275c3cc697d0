package spec

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const setAsideTimeout = 3 * time.Second

// SetAside renames a file that has appeared in spite of an [Absent] restriction, and returns its new name.
// It deletes nothing: the file may be the user's, or a folder of theirs that was moved there.
func SetAside(path string) (name string, err error) {
	dir := filepath.Dir(path)
	if resolved, _ := filepath.EvalSymlinks(dir); resolved != dir {
		return "", errors.New("its folder has moved")
	}
	name = filepath.Base(path) + ".disabled-" + rand.Text()[:8]
	// A command may have taken the folder's permission away, and can do so again until it has been stopped.
	deadline := time.Now().Add(setAsideTimeout)
	for {
		if info, err := os.Lstat(dir); err == nil && info.Mode()&0o700 != 0o700 {
			_ = os.Chmod(dir, info.Mode()|0o700)
		}
		err := os.Rename(path, filepath.Join(dir, name))
		if !errors.Is(err, fs.ErrPermission) || time.Now().After(deadline) {
			return name, err
		}
		time.Sleep(time.Millisecond)
	}
}
