package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

// A Dir is an open folder. Its methods take a single name, check it against the
// policy, and never follow a link. The name "." means the folder itself.
// Give them names as [Dir.List] or an [Entry] spells them: only [Sandbox.Resolve] sees through a short name such as ENV~1.
//
// A Dir comes from [Sandbox.OpenDir], [Entry.OpenDir] or another Dir, and must be closed.
// All methods but Close are safe for concurrent use, though only one List may run at a time.
type Dir struct {
	dirPolicy
	handle dirHandle
}

// A DirEntry is one name in a folder.
type DirEntry struct {
	Name string
	Type fs.FileMode // type bits only
}

// A Listing is the content of a folder, in byte order.
type Listing struct {
	Entries []DirEntry
	// Hidden is what the policy hides. Count it or mask it; do not show it.
	Hidden []DirEntry
	// Temporary is work in progress; see [TempName].
	Temporary []DirEntry
}

// Path returns the folder's real, absolute path.
func (d *Dir) Path() string { return d.path }

// Join returns the path of a name in the folder.
func (d *Dir) Join(name string) string { return join(d.path, name) }

// Close releases the folder.
func (d *Dir) Close() error { return d.handle.close() }

// Fd returns the system's handle on the folder, for calls such as fstatfs that
// describe the folder itself. It is valid until Close.
func (d *Dir) Fd() uintptr { return d.handle.fd() }

// List reads the folder.
func (d *Dir) List() (Listing, error) {
	all, err := d.handle.list()
	if err != nil {
		return Listing{}, d.fail("list", ".", err)
	}
	slices.SortFunc(all, func(a, b DirEntry) int { return strings.Compare(a.Name, b.Name) })
	listing := Listing{Entries: all[:0]}
	for _, entry := range all {
		if IsTemp(entry.Name) {
			listing.Temporary = append(listing.Temporary, entry)
		} else if reason, _ := d.whyHidden(entry.Name, entry.Type); reason != 0 {
			listing.Hidden = append(listing.Hidden, entry)
		} else {
			listing.Entries = append(listing.Entries, entry)
		}
	}
	return listing, nil
}

// CheckRead returns the [Refusal] that hides a name of the given type, or nil.
func (d *Dir) CheckRead(name string, kind fs.FileMode) error { return d.checkRead(name, kind) }

// Stat describes a name. For a link, it describes the link.
func (d *Dir) Stat(name string) (Info, error) {
	if err := d.checkName(name); err != nil {
		return Info{}, err
	}
	info, err := d.handle.stat(name)
	if err != nil { // a refusal must not tell whether a hidden name exists
		return Info{}, cmp.Or(d.checkRead(name, fs.ModeDir), d.fail("stat", name, err))
	}
	if err := d.checkRead(name, info.Mode.Type()); err != nil {
		return Info{}, err
	}
	return info, nil
}

// Created returns when a file was made, if its file system records that.
func (d *Dir) Created(name string) (time.Time, bool) {
	if _, err := d.Stat(name); err != nil {
		return time.Time{}, false
	}
	return d.handle.created(name)
}

// Readlink returns a link's target, as it is stored.
func (d *Dir) Readlink(name string) (string, error) {
	if err := d.checkRead(name, fs.ModeSymlink); err != nil {
		return "", err
	}
	target, err := d.handle.readlink(name)
	return target, d.fail("read link", name, err)
}

// OpenDir opens a subfolder.
func (d *Dir) OpenDir(name string) (*Dir, error) {
	if err := d.checkRead(name, fs.ModeDir); err != nil {
		return nil, err
	}
	handle, err := d.handle.openDir(name)
	if err != nil {
		return nil, d.fail("open", name, err)
	}
	inner := &Dir{d.enter(name), handle}
	if r := d.box.rootAt(inner.path, handle); r != nil && name != "." {
		inner.dirPolicy = d.box.policyAt(r)
	}
	return inner, nil
}

// Open opens a regular file for reading.
func (d *Dir) Open(name string) (*File, error) { return d.openToRead(name, 0) }

// OpenAnyType is [Dir.Open] without [Policy.Types], for a file such as
// .gitignore that steers the program and is not shown to anyone.
func (d *Dir) OpenAnyType(name string) (*File, error) { return d.openToRead(name, fs.ModeIrregular) }

func (d *Dir) openToRead(name string, kind fs.FileMode) (*File, error) {
	if err := d.checkRead(name, kind); err != nil {
		return nil, err
	}
	return d.open(name, os.O_RDONLY, 0)
}

func (d *Dir) open(name string, flag int, perm fs.FileMode) (*File, error) {
	handle, err := d.handle.open(name, flag, perm)
	if err != nil {
		return nil, d.fail("open", name, err)
	}
	info, err := statFile(handle)
	if err == nil && !info.Mode.IsRegular() {
		err = notRegular(info)
	}
	if err != nil {
		_ = handle.Close()
		return nil, d.fail("open", name, err)
	}
	return &File{Info: info, handle: handle, box: d.box, dir: d.path, name: name}, nil
}

// fail wraps an error about a name in an [fs.PathError]. It returns nil for nil.
func (d *Dir) fail(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return pathError(op, join(d.path, name), err)
}
