package hosts

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

var (
	errConflict = errors.New("another program keeps writing it; quit the host and try again")
	errOwner    = errors.New("a new file could not be given its owner, group and mode; make it yours with chown, or add by hand what install --dry-run prints")
)

// replace puts content in the place of a file that still holds old, which is nil if there was none. Otherwise it fails with errConflict.
func replace(path string, old, content []byte) error {
	// The sandbox is here for its file operations. Its defaults would protect this very file, and limit its size.
	parent, name := filepath.Split(path)
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: parent}}, Allow: []string{"*"}, MaxFileSize: 1 << 40})
	if err != nil {
		return err
	}
	dir, err := box.OpenDir(".")
	if err != nil {
		return err
	}
	defer dir.Close()

	var current *sandbox.File
	if old != nil {
		current, err = dir.Open(name)
		if err != nil {
			return asConflict(err)
		}
		defer current.Close()
	}
	temp := sandbox.TempName(rand.Text())
	defer func() { _ = dir.Remove(temp) }()
	if err := writeTemp(dir, temp, content, current); err != nil {
		return err
	}
	if current == nil {
		err = dir.Rename(temp, dir, name, sandbox.NoReplace)
	} else {
		err = dir.ReplaceFile(current, temp, func() error {
			if now, err := current.ReadAll(); err != nil || !bytes.Equal(now, old) {
				return cmp.Or(err, errConflict)
			}
			return nil
		})
	}
	if err == nil {
		_ = dir.Sync() // not every file system can, and the change has been made
	}
	return asConflict(err)
}

// asConflict returns errConflict for the failures that mean that someone else is at work on the file.
func asConflict(err error) error {
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, sandbox.ErrBusy) || errors.Is(err, sandbox.ErrChanged) {
		return errConflict
	}
	return err
}

// writeTemp writes a new file durably. It gets the attributes of like, if that is not nil.
func writeTemp(dir *sandbox.Dir, name string, content []byte, like *sandbox.File) error {
	file, err := dir.Create(name, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if like != nil {
		want, err := like.Attributes()
		if err != nil {
			return err
		}
		want.ModTime = time.Time{}
		_ = file.SetAttributes(want) // some are the system's to give; those that say who may read are checked
		if got, err := file.Stat(); err != nil || got.UID != want.UID || got.GID != want.GID || got.Mode != want.Mode {
			return cmp.Or(err, errOwner)
		}
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Sync())
}
