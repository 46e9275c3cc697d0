package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A snapshot describes a file, link or tree, without reading any content.
type snapshot struct {
	items  []history.Item
	device uint64 // of the folder that holds it
	// hidden is the refusal for the first name that the policy hides, of hiddenCount in all.
	hidden      error
	hiddenCount int
	special     string // the first pipe, socket or device
	mount       string // the first folder on another file system
	unwritable  error  // for the first folder that the system would not let us empty
}

// scan describes what is at a name, and all that is below it.
func (tx *transaction) scan(dir *sandbox.Dir, name string) (*snapshot, error) {
	parent, err := dir.Stat(".")
	if err != nil {
		return nil, err
	}
	snap := &snapshot{device: parent.ID.Device}
	return snap, snap.add(tx.ctx, dir, name, "")
}

// add appends the item for a name, whose path in the tree is below, and then those of its content.
func (s *snapshot) add(ctx context.Context, dir *sandbox.Dir, name, below string) error {
	info, err := dir.Stat(name)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if info.Mode.IsDir() {
		return s.addFolder(ctx, dir, name, below, info)
	}
	item, err := describe(dir, name, info)
	if err != nil {
		return err
	}
	item.Name = history.Name(below)
	s.items = append(s.items, item)
	if item.Kind == history.Special {
		s.special = cmp.Or(s.special, dir.Join(name))
	}
	return nil
}

func (s *snapshot) addFolder(ctx context.Context, parent *sandbox.Dir, name, below string, info sandbox.Info) error {
	dir, err := parent.OpenDir(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	attributes, err := dir.Attributes()
	if err != nil {
		return err
	}
	s.items = append(s.items, history.Item{Name: history.Name(below), Kind: history.Folder, Attributes: (*history.Attributes)(&attributes)})
	if info.ID.Device != s.device {
		s.mount = cmp.Or(s.mount, dir.Path())
	}
	listing, err := dir.List()
	if s.unwritable == nil && len(listing.Entries) > 0 && info.UID != os.Geteuid() {
		s.unwritable = dir.Writable(".")
	}
	s.hiddenCount += len(listing.Hidden)
	if s.hidden == nil && listing.Hidden != nil {
		s.hidden = dir.CheckRead(listing.Hidden[0].Name, listing.Hidden[0].Type)
	}
	for _, entry := range listing.Entries {
		if err := s.add(ctx, dir, entry.Name, path.Join(below, entry.Name)); err != nil {
			return err
		}
	}
	return err
}

// describe returns the item for anything but a folder.
func describe(dir *sandbox.Dir, name string, info sandbox.Info) (history.Item, error) {
	switch history.KindOf(info.Mode) {
	case history.Link:
		target, err := dir.Readlink(name)
		return history.Item{Kind: history.Link, Link: history.Name(target)}, err
	case history.File:
		file, err := dir.Open(name)
		if errors.Is(err, fs.ErrPermission) { // it can still be deleted for good
			return history.Item{Kind: history.File, Size: info.Size}, nil
		} else if err != nil {
			return history.Item{}, err
		}
		defer file.Close()
		return describeFile(file)
	}
	return history.Item{Kind: history.Special}, nil
}

func describeFile(file *sandbox.File) (history.Item, error) {
	attributes, err := file.Attributes()
	return history.Item{Kind: history.File, Size: file.Info.Size, Attributes: (*history.Attributes)(&attributes)}, err
}

// matches reports whether a name has the same files, links, folders and content as the items.
// The first keep bytes of a file are left out.
func (tx *transaction) matches(dir *sandbox.Dir, name string, items []history.Item, keep int64) (bool, error) {
	snap, err := tx.scan(dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return len(items) == 0 && len(snap.items) == 0, nil
	} else if err != nil {
		return false, err
	}
	snap.items[0].Size -= keep
	alike := func(a, b history.Item) bool {
		return a.Name == b.Name && a.Kind == b.Kind && a.Link == b.Link && a.Size == b.Size
	}
	if snap.hidden != nil || !slices.EqualFunc(snap.items, items, alike) {
		return false, nil
	}
	if !slices.ContainsFunc(items, func(item history.Item) bool { return item.Sum != "" }) { // a permanent delete reads nothing
		return true, nil
	}
	tree := newCursor(dir, name)
	defer tree.close()
	from := source(tree.content)
	if keep > 0 {
		file, err := dir.Open(name)
		if err != nil {
			return false, err
		}
		defer file.Close()
		from = fromFile(file, keep)
	}
	err = tx.sum(snap.items, from)
	return slices.EqualFunc(snap.items, items, sameSum), err
}

// scanForRemoval is scan, but refuses a tree that holds something which must not or cannot be deleted with it.
func (tx *transaction) scanForRemoval(s *step) (*snapshot, error) {
	snap, err := tx.scan(s.dir, s.name)
	switch {
	case err != nil:
		return nil, err
	case snap.hidden != nil:
		return nil, fmt.Errorf("nothing was changed, because the folder holds files that the policy hides (%d). %w", snap.hiddenCount, snap.hidden)
	case snap.mount != "":
		return nil, fmt.Errorf("nothing was changed, because another file system is mounted at %s", snap.mount)
	}
	return snap, snap.unwritable
}

// removeTree removes a file, link or tree, whose path in the whole is below. If only is not nil, an item that it
// lacks stays, and so the removal fails: someone has just put it there, and no record has its content.
func removeTree(parent *sandbox.Dir, top sandbox.DirEntry, below string, only map[history.Name]bool) error {
	if !top.Type.IsDir() {
		return parent.Remove(top.Name)
	}
	dir, err := parent.OpenWhole(top.Name)
	if err != nil {
		return err
	}
	if attributes, err := dir.Attributes(); err == nil && attributes.Mode&0o700 != 0o700 {
		attributes.Mode |= 0o700
		_ = dir.SetAttributes(attributes) // if it was needed, a removal below says so
	}
	listing, err := dir.List()
	for _, entry := range slices.Concat(listing.Entries, listing.Temporary) {
		below := path.Join(below, entry.Name)
		if err == nil && (only == nil || only[history.Name(below)] || sandbox.IsTemp(entry.Name)) {
			err = removeTree(dir, entry, below, only)
		}
	}
	_ = dir.Close()
	if err != nil {
		return err
	}
	return parent.Remove(top.Name)
}
