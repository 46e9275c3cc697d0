package confine

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A repository is one of the user's git folders, which must get no commondir.
// It is held open, or a later folder could get its identity once it is deleted.
type repository struct {
	dir  *os.File
	info fs.FileInfo
}

// addRepository remembers the folder that holds a path.
func (w *warden) addRepository(path string) {
	if w.inRepository(path) {
		return
	}
	// The dot makes the open fail, rather than wait, if a FIFO has taken the folder's place.
	dir, _ := os.Open(filepath.Dir(path) + "/.")
	if info, err := os.Lstat(filepath.Dir(path)); err == nil {
		w.repositories = append(w.repositories, repository{dir, info})
	} else {
		closeAll(dir)
	}
}

// inRepository reports whether a path is in one of the user's git folders, wherever that has been moved.
func (w *warden) inRepository(path string) bool {
	dir, err := os.Lstat(filepath.Dir(path))
	return err == nil && slices.ContainsFunc(w.repositories, func(known repository) bool { return os.SameFile(known.info, dir) })
}

func (w *warden) forgetRepositories() {
	for _, known := range w.repositories {
		closeAll(known.dir)
	}
	w.repositories = nil
}

// undoRedirects stops the commands if a repository has got a commondir while they ran.
// No mount can cover a name that does not exist, so that cannot be prevented outright.
func (w *warden) undoRedirects() {
	for path := range w.survey.found {
		if len(w.running) == 0 || filepath.Base(path) != "commondir" || !w.inRepository(path) {
			continue
		}
		w.stopAll(path + " appeared")
		name, err := setAside(path)
		outcome := "it was renamed to " + name
		if errors.Is(err, fs.ErrNotExist) { // another jail was quicker
			outcome = "it has gone"
		} else if err != nil {
			outcome = fmt.Sprintf("it must be removed before git is used outside the sandbox (%v)", err)
		}
		w.survey.forget(path)
		w.tell(false, "%q would redirect the repository's hooks and config. Running commands were stopped, and %s.", path, outcome)
	}
}

// setAside gives a file a name that means nothing to git, and returns that name.
// It deletes nothing: the file may be the user's, or a folder of theirs that was moved there.
func setAside(path string) (name string, err error) {
	dir := filepath.Dir(path)
	if resolved, _ := filepath.EvalSymlinks(dir); resolved != dir {
		return "", errors.New("its folder has moved")
	}
	name = filepath.Base(path) + ".disabled-" + rand.Text()[:8]
	// A command may have taken the permission away, and can do so again until it has been stopped.
	const patience = 3 * time.Second
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		if info, err := os.Lstat(dir); err == nil && info.Mode()&0o700 != 0o700 {
			_ = os.Chmod(dir, info.Mode()|0o700)
		}
		if err := os.Rename(path, filepath.Join(dir, name)); !errors.Is(err, fs.ErrPermission) || time.Since(start) > patience {
			return name, err
		}
	}
}
