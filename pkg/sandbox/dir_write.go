package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/mcptrio/mcptrio/internal/platform/filelock"
)

const tempPrefix, tempSuffix = ".mcptrio-", ".tmp"

// TempName returns a name for work in progress. A [Dir] accepts such a name
// whatever [Policy.Types] says, but no listing shows it and no path resolves to it.
func TempName(id string) string { return tempPrefix + id + tempSuffix }

// IsTemp reports whether a name is one that [TempName] gives.
func IsTemp(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

// These errors come wrapped in an [fs.PathError].
var (
	ErrCrossDevice = errors.New("is on another file system")
	ErrLocked      = filelock.ErrLocked
)

// CheckWrite returns the [Refusal] that changing a name of the given type would meet, or nil.
func (d *Dir) CheckWrite(name string, kind fs.FileMode) error { return d.checkWrite(name, kind) }

// CheckMove returns the [Refusal] that renaming from or to the name would meet, or nil.
func (d *Dir) CheckMove(name string, kind fs.FileMode) error { return d.checkMove(name, kind) }

// Writable returns the error that the system, as opposed to the policy, would give for changing a name's content.
func (d *Dir) Writable(name string) error {
	if err := d.checkRead(name, fs.ModeIrregular); err != nil {
		return err
	}
	return d.fail("change", name, d.handle.writable(name))
}

// OpenFile opens a regular file for writing, with the flags of [os.OpenFile].
func (d *Dir) OpenFile(name string, flag int, perm fs.FileMode) (*File, error) {
	if err := d.checkWrite(name, 0); err != nil {
		return nil, err
	}
	file, err := d.open(name, flag, perm)
	if err == nil {
		file.writable = true
	}
	return file, err
}

// Create makes a new, empty file. It fails if the name is taken.
func (d *Dir) Create(name string, perm fs.FileMode) (*File, error) {
	return d.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
}

// Mkdir makes a folder.
func (d *Dir) Mkdir(name string, perm fs.FileMode) error {
	if err := d.checkWrite(name, fs.ModeDir); err != nil {
		return err
	}
	return d.fail("create", name, d.handle.mkdir(name, perm))
}

// Symlink makes a link. The target is only text: it is checked when the link is followed.
func (d *Dir) Symlink(target, name string) error {
	if err := d.checkMove(name, fs.ModeSymlink); err != nil {
		return err
	}
	return d.fail("create", name, d.handle.symlink(target, name))
}

// Remove removes a file, a link or an empty folder.
func (d *Dir) Remove(name string) error {
	info, err := d.Stat(name)
	if err != nil {
		return err
	}
	if err := d.checkRemove(name, info.Mode.Type()); err != nil {
		return err
	}
	return d.fail("remove", name, d.handle.remove(name, info.Mode.IsDir()))
}

// OpenWhole opens a folder that could be moved, to build or take apart a tree as
// one piece. Inside it protected names can be made and removed, which is how a
// repository is copied or deleted with its .git. Hidden names stay hidden.
func (d *Dir) OpenWhole(name string) (*Dir, error) {
	if err := d.checkMove(name, fs.ModeDir); err != nil {
		return nil, err
	}
	inner, err := d.OpenDir(name)
	if err == nil {
		inner.whole = true
	}
	return inner, err
}

// A RenameMode says what a rename does when the new name is taken.
type RenameMode int

const (
	NoReplace RenameMode = iota // fail with fs.ErrExist
	Replace                     // put a file in the place of another
	Exchange                    // swap two files, or fail with errors.ErrUnsupported
)

// Rename gives a file, link or folder a new name in one atomic step.
func (d *Dir) Rename(name string, to *Dir, newName string, mode RenameMode) error {
	info, err := d.Stat(name)
	if err != nil {
		return err
	}
	if mode != NoReplace { // only a file may take the place of another, or the checks below would miss what is in a folder
		other, err := to.Stat(newName)
		if !info.Mode.IsRegular() || err == nil && !other.Mode.IsRegular() {
			return to.fail("replace", newName, ErrNotRegular)
		}
	}
	if err := d.checkMove(name, info.Mode.Type()); err != nil {
		return err
	}
	if err := to.checkMove(newName, info.Mode.Type()); err != nil {
		return err
	}
	err = d.handle.rename(name, to.handle, newName, mode)
	if errors.Is(err, fs.ErrExist) || IsTemp(name) {
		return to.fail("create", newName, err)
	}
	return d.fail("move", name, err)
}

// Sync makes the folder's list of names durable.
func (d *Dir) Sync() error { return d.fail("sync", ".", d.handle.sync()) }

// TryLock takes the folder's advisory lock, or fails with [ErrLocked]. The lock
// is shared by every process on the machine and is released if its holder dies.
func (d *Dir) TryLock() (unlock func(), err error) {
	unlock, err = filelock.TryLockDir(d.Fd())
	return unlock, d.fail("lock", ".", err)
}
