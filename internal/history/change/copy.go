package change

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Skipped counts what a copy left out.
type Skipped struct {
	Hidden  int // by the policy
	Special int // pipes, sockets and devices
}

// Copy copies a file or a tree to a name that is free. Links inside a tree are copied as links.
func (e *Engine) Copy(ctx context.Context, request Request, source, destination string) (skipped Skipped, err error) {
	err = e.transact(ctx, request, func(tx *transaction) error {
		from, err := tx.Box.Resolve(source, sandbox.Read)
		if err != nil {
			return err
		}
		defer from.Close()
		if !from.Exists {
			return &fs.PathError{Op: "copy", Path: from.Path, Err: fs.ErrNotExist}
		} else if history.KindOf(from.Info.Mode) == history.Special {
			return &fs.PathError{Op: "copy", Path: from.Path, Err: sandbox.ErrNotRegular}
		}
		s, err := tx.add(destination, sandbox.NoFollow, true)
		if err != nil {
			return err
		}
		if err := s.checkDestination(from.Path, from.Info); err != nil {
			return err
		}
		dir, _ := from.Parent()
		snap, err := tx.scan(dir, from.Name())
		if err != nil {
			return err
		}
		count := len(snap.items)
		s.After = slices.DeleteFunc(snap.items, func(item history.Item) bool { return item.Kind == history.Special })
		skipped = Skipped{Hidden: snap.hiddenCount, Special: count - len(s.After)}
		for _, item := range s.After {
			if a := item.Attributes; a != nil { // as cp does: a copy is a new file, and ours
				*a = history.Attributes{UID: -1, GID: -1, Mode: a.Mode &^ (fs.ModeSetuid | fs.ModeSetgid), Extended: a.Extended}
				delete(a.Extended, "security.capability")
			}
		}
		tx.change.Targets[0].Kind = s.After[0].Kind
		tx.toCopy = sizeOf(s.After)
		return tx.commitCopy(s, dir, from.Name())
	})
	return skipped, err
}

// checkDestination refuses a name that is taken, or that lies inside the source.
func (s *step) checkDestination(source string, info sandbox.Info) error {
	switch {
	case s.exists && readsAlike(s.path, source) && s.info.ID == info.ID:
		return fmt.Errorf("Destination already exists: %s. It is the source itself; give another name", s.path)
	case s.exists && s.info.Mode.IsDir():
		return fmt.Errorf("Destination already exists: %s. It is a folder; give the full new name, such as %s", s.path, filepath.Join(s.path, filepath.Base(source)))
	case s.exists: // Deleting it is never advised: it may be the source by another name, or what a link that is the source leads to.
		return fmt.Errorf("Destination already exists: %s. Give another name, or first move what is there out of the way", s.path)
	case s.namesFolder && !info.Mode.IsDir():
		return s.errNamesFolder(filepath.Base(source))
	case sandbox.Contains(source, s.path):
		return fmt.Errorf("%s is inside %s, and a folder cannot go into itself", s.path, source)
	}
	return s.dir.CheckMove(s.name, info.Mode.Type())
}

// commitCopy builds the step's After from the tree at a name, and commits.
func (tx *transaction) commitCopy(s *step, dir *sandbox.Dir, name string) error {
	tree := newCursor(dir, name)
	defer tree.close()
	s.new = tree.content
	if err := tx.stage(s); err != nil {
		return err
	}
	return tx.commit()
}
