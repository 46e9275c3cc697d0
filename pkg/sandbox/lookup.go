package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"
)

// lookUp finds what a typed name means, and returns the name to which the policy applies.
func (d *Dir) lookUp(typed string, intent Intent) (name string, info Info, err error) {
	name = typed
	info, err = d.handle.stat(typed)
	switch {
	case err == nil && mayBeShortName(typed):
		name, err = d.longName(typed, info.ID)
	case errors.Is(err, fs.ErrNotExist) && intent&Exact == 0:
		alike := d.lookAlikes(typed)
		if len(alike) > 1 {
			return typed, info, fmt.Errorf("Ambiguous Unicode path component: %s could be any of %+q; give one exactly", typed, alike)
		}
		if len(alike) == 1 {
			name = alike[0]
			info, err = d.handle.stat(name)
		}
	}
	return name, info, d.fail("stat", name, err)
}

// mayBeShortName reports whether a name has the form of the 8.3 aliases that FAT, NTFS and SMB give to longer names.
func mayBeShortName(name string) bool {
	return strings.Contains(name, "~") && utf8.RuneCountInString(foldName(name)) <= len("FILENA~1.EXT")
}

// longName returns the name under which the folder lists the file that a possible short name found.
func (d *Dir) longName(typed string, id FileID) (string, error) {
	entries, err := d.handle.list()
	if err != nil {
		return typed, err
	}
	folded := foldName(typed)
	if slices.ContainsFunc(entries, func(entry DirEntry) bool { return foldName(entry.Name) == folded }) {
		return typed, nil
	}
	// Where the system gives no IDs, or one for many files, the long name cannot be told.
	entries = slices.DeleteFunc(entries, func(entry DirEntry) bool {
		info, err := d.handle.stat(entry.Name)
		return err != nil || info.ID != id
	})
	if len(entries) != 1 {
		return typed, errors.New("this is a short name; use the long one that the folder lists")
	}
	return entries[0].Name, nil
}

// lookAlikes returns the visible names in the folder that read the same as one that is missing.
func (d *Dir) lookAlikes(typed string) []string {
	entries, _ := d.handle.list() // a folder that cannot be listed has none to offer
	want := LookAlike(typed)
	var alike []string
	for _, entry := range entries {
		if LookAlike(entry.Name) == want && d.checkRead(entry.Name, entry.Type) == nil {
			alike = append(alike, entry.Name)
		}
	}
	slices.Sort(alike)
	return alike
}
