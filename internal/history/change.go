// Package history stores what is needed to undo changes to files, and to finish
// or roll back those of a process that died. It touches none of those files itself; package change does.
//
// A [Store] is a folder with one [Record] for each change. A record holds a [Change], which says who
// touched which paths, then the old content of the files, and last a [Step] for each path, which says
// what was there before and after. docs/changes.md gives the format, which users' stores depend on.
package history

import (
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"
)

// Format is the version of the records that this package writes and reads.
const Format = 1

// A Change is the first line of a record. It is written before anything is touched.
type Change struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Tool    string    `json:"tool"`
	Client  string    `json:"client,omitempty"` // the token's name; empty on stdio
	Process string    `json:"process"`
	Targets []Target  `json:"targets"`
	// Move is set if the first target was moved to the second.
	Move bool `json:"move,omitzero"`
	// Moved then tells what was moved: its kind or, for a file, its size and sum.
	Moved string `json:"moved,omitempty"`
	// Permanent is set if the old content was not kept.
	Permanent bool   `json:"permanent,omitzero"`
	Undoes    string `json:"undoes,omitempty"`
	// MadeFolders are the missing parents that were created for it, from the top down.
	MadeFolders []Name `json:"madeFolders,omitempty"`

	// Interrupted is set if the change could be neither finished nor rolled back. The record's folder says so, not its content.
	Interrupted bool `json:"-"`
}

// A Target is a path that a change touches.
type Target struct {
	Path Name `json:"path"`
	Kind Kind `json:"kind"`
}

// A Step takes one target from one state to another. No items means that nothing is there.
type Step struct {
	Target int    `json:"target"` // an index into Targets
	Before []Item `json:"before,omitempty"`
	After  []Item `json:"after,omitempty"`
	// InPlace is set if the file was rewritten, not replaced, and so may be torn after a crash.
	InPlace bool `json:"inPlace,omitzero"`
	// Keep is how many bytes at the start of the file were left alone. The items describe the rest.
	Keep int64 `json:"keep,omitzero"`
}

// An Item is a file, link or folder. A folder's item is followed by those of its content, depth first.
type Item struct {
	Name Name `json:"name,omitempty"` // below the target, with slashes; empty for the target itself
	Kind Kind `json:"kind"`
	Link Name `json:"link,omitempty"`

	Size int64  `json:"size,omitzero"`
	Sum  string `json:"sum,omitempty"` // XXH64 of the content, in hex
	At   int64  `json:"at,omitzero"`   // where the content is in the record; 0 if it is not

	Attributes *Attributes `json:"attributes,omitzero"`
}

// Attributes is sandbox.Attributes as it is stored, so that the two can change apart.
type Attributes struct {
	Mode     fs.FileMode       `json:"mode"`
	UID      int               `json:"uid"`
	GID      int               `json:"gid"`
	ModTime  time.Time         `json:"modTime"`
	Extended map[string][]byte `json:"extended,omitempty"`
}

// A Kind is a type of file.
type Kind string

const (
	File    Kind = "file"
	Folder  Kind = "folder"
	Link    Kind = "link"
	Special Kind = "special" // a pipe, socket or device, which cannot be made again
)

// KindOf returns the kind that a file's mode says.
func KindOf(mode fs.FileMode) Kind {
	switch mode.Type() {
	case 0:
		return File
	case fs.ModeDir:
		return Folder
	case fs.ModeSymlink:
		return Link
	}
	return Special
}

// Type returns the kind as type bits.
func (k Kind) Type() fs.FileMode {
	switch k {
	case File:
		return 0
	case Folder:
		return fs.ModeDir
	case Link:
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}

// A Name is a path, which need not be valid UTF-8. JSON must be, so stray bytes, and %, are stored as %XX.
type Name string

func (n Name) MarshalText() ([]byte, error) {
	var text []byte
	for rest := string(n); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if r == '%' || r == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, "%%%02X", rest[0])
		} else {
			text = append(text, rest[:size]...)
		}
		rest = rest[size:]
	}
	return text, nil
}

func (n *Name) UnmarshalText(text []byte) error {
	name, err := url.PathUnescape(string(text))
	*n = Name(name)
	return err
}

// Split returns the names along an item's Name.
func (n Name) Split() []string {
	if n == "" {
		return nil
	}
	return strings.Split(string(n), "/")
}
