package filelock_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/mcptrio/mcptrio/internal/platform/filelock"
	"github.com/mcptrio/mcptrio/internal/testenv"
)

func open(t *testing.T, path string) *os.File {
	file, err := os.Open(path)
	testenv.Must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestFileLock(t *testing.T) {
	for name, lockPath := range map[string]func(string) (func(), error){
		"ours":                                filelock.LockPath,
		"that of earlier servers' audit logs": func(path string) (func(), error) { return lockedfile.MutexAt(path).Lock() },
	} {
		path := filepath.Join(t.TempDir(), "lock")
		unlock, err := lockPath(path)
		testenv.Must(t, err)
		other := open(t, path)
		if err := filelock.TryLock(other); !errors.Is(err, filelock.ErrLocked) {
			t.Errorf("while %s is held: %v", name, err)
		}
		unlock()
		testenv.Must(t, filelock.Lock(other))
	}
}

func TestFolderLock(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, dir), open(t, dir)
	unlock, err := filelock.TryLockDir(first.Fd())
	testenv.Must(t, err)
	if _, err := filelock.TryLockDir(second.Fd()); !errors.Is(err, filelock.ErrLocked) {
		t.Errorf("while it is held: %v", err)
	}
	unlock()
	unlock, err = filelock.TryLockDir(second.Fd())
	testenv.Must(t, err)
	unlock()
}
