package change

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A snapshot describes a file, link or tree, without reading any content.
type snapshot struct {
	items []history.Item
	size  int64
	// hidden is the refusal for the first name that the policy hides, of hiddenCount in all.
	hidden      error
	hiddenCount int
	special     string // the first pipe, socket or device
	mount       string // the first folder on another file system
	fixed       error  // for the first folder that the system would not let us empty
}

func (tx *transaction) scan(dir *sandbox.Dir, name string) (*snapshot, error) {
	parent, err := dir.Stat(".")
	if err != nil {
		return nil, err
	}
	snap := &snapshot{}
	var visit func(dir *sandbox.Dir, name, below string) error
	visit = func(dir *sandbox.Dir, name, below string) error {
		info, err := dir.Stat(name)
		if err = cmp.Or(err, tx.ctx.Err()); err != nil {
			return err
		}
		item, inner, err := describe(dir, name, info)
		if err != nil {
			return err
		}
		item.Name = history.Name(below)
		snap.items, snap.size = append(snap.items, item), snap.size+item.Size
		if item.Kind == history.Special && snap.special == "" {
			snap.special = dir.Join(name)
		}
		if inner == nil {
			return nil
		}
		defer inner.Close()
		if info.ID.Device != parent.ID.Device && snap.mount == "" {
			snap.mount = inner.Path()
		}
		listing, err := inner.List()
		if snap.fixed == nil && len(listing.Entries) > 0 && info.UID != os.Geteuid() {
			snap.fixed = inner.Writable(".")
		}
		if snap.hiddenCount += len(listing.Hidden); snap.hidden == nil && listing.Hidden != nil {
			snap.hidden = inner.CheckRead(listing.Hidden[0].Name, listing.Hidden[0].Type)
		}
		for i := 0; i < len(listing.Entries) && err == nil; i++ {
			err = visit(inner, listing.Entries[i].Name, path.Join(below, listing.Entries[i].Name))
		}
		return err
	}
	return snap, visit(dir, name, "")
}

// describe returns a name's item and, for a folder, the folder open.
func describe(dir *sandbox.Dir, name string, info sandbox.Info) (item history.Item, inner *sandbox.Dir, err error) {
	item.Kind = history.KindOf(info.Mode)
	var attributes sandbox.Attributes
	switch item.Kind {
	case history.Link:
		target, err := dir.Readlink(name)
		item.Link = history.Name(target)
		return item, nil, err
	case history.File:
		file, err := dir.Open(name)
		if item.Size = info.Size; errors.Is(err, fs.ErrPermission) { // it can still be deleted for good
			return item, nil, nil
		} else if err != nil {
			return item, nil, err
		}
		defer file.Close()
		item, err = describeFile(file)
		return item, nil, err
	case history.Folder:
		if inner, err = dir.OpenDir(name); err != nil {
			return item, nil, err
		}
		if attributes, err = inner.Attributes(); err != nil {
			return item, nil, errors.Join(err, inner.Close())
		}
		item.Attributes = (*history.Attributes)(&attributes)
	}
	return item, inner, nil
}

func describeFile(file *sandbox.File) (history.Item, error) {
	attributes, err := file.Attributes()
	return history.Item{Kind: history.File, Size: file.Info.Size, Attributes: (*history.Attributes)(&attributes)}, err
}

// checkRemovable refuses a tree that holds something which must not be deleted with it.
func (s *snapshot) checkRemovable() error {
	switch {
	case s.hidden != nil:
		return fmt.Errorf("nothing was changed, because the folder holds files that the policy hides (%d). %w", s.hiddenCount, s.hidden)
	case s.mount != "":
		return fmt.Errorf("nothing was changed, because another file system is mounted at %s", s.mount)
	}
	return s.fixed
}

// A cursor reaches the items of a tree by handle. It keeps the folders of the last item open for the next.
type cursor struct {
	top     *sandbox.Dir
	topName string
	open    func(*sandbox.Dir, string) (*sandbox.Dir, error)
	names   []string
	dirs    []*sandbox.Dir
}

func newCursor(dir *sandbox.Dir, name string, open func(*sandbox.Dir, string) (*sandbox.Dir, error)) *cursor {
	return &cursor{top: dir, topName: name, open: open}
}

// at returns the folder that holds an item, and its name there.
func (c *cursor) at(item history.Item) (*sandbox.Dir, string, error) {
	names := append([]string{c.topName}, item.Name.Split()...)
	folders := names[:len(names)-1]
	for len(c.names) > len(folders) || !slices.Equal(c.names, folders[:len(c.names)]) {
		c.pop()
	}
	dir := c.top
	for depth, name := range folders {
		if depth == len(c.dirs) {
			inner, err := c.open(dir, name)
			if err != nil {
				return nil, "", err
			}
			c.names, c.dirs = append(c.names, name), append(c.dirs, inner)
		}
		dir = c.dirs[depth]
	}
	return dir, names[len(folders)], nil
}

func (c *cursor) pop() {
	last := len(c.dirs) - 1
	_ = c.dirs[last].Close()
	c.names, c.dirs = c.names[:last], c.dirs[:last]
}

func (c *cursor) close() {
	for len(c.dirs) > 0 {
		c.pop()
	}
}

// content is a source that reads the tree's files.
func (c *cursor) content(item history.Item) (io.ReadCloser, error) {
	dir, name, err := c.at(item)
	if err != nil {
		return nil, err
	}
	return dir.Open(name)
}

// removeTree removes a file, link or tree. If only is not nil, an item that it lacks stays,
// and so the removal fails: someone has just put it there, and no record has its content.
func removeTree(dir *sandbox.Dir, name string, only map[history.Name]bool) error {
	var remove func(dir *sandbox.Dir, name, below string, kind fs.FileMode) error
	remove = func(dir *sandbox.Dir, name, below string, kind fs.FileMode) error {
		if !kind.IsDir() {
			return dir.Remove(name)
		}
		inner, err := dir.OpenWhole(name)
		if err != nil {
			return err
		}
		if attributes, err := inner.Attributes(); err == nil && attributes.Mode&0o700 != 0o700 {
			attributes.Mode |= 0o700
			_ = inner.SetAttributes(attributes) // if it was needed, a removal below says so
		}
		listing, err := inner.List()
		for _, entry := range slices.Concat(listing.Entries, listing.Temporary) {
			if below := path.Join(below, entry.Name); err == nil && (only == nil || only[history.Name(below)] || sandbox.IsTemp(entry.Name)) {
				err = remove(inner, entry.Name, below, entry.Type)
			}
		}
		if _ = inner.Close(); err != nil {
			return err
		}
		return dir.Remove(name)
	}
	info, err := dir.Stat(name)
	if err != nil {
		return err
	}
	return remove(dir, name, "", info.Mode)
}
