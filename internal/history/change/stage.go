package change

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// stage builds the step's After under its temporary name, and fills in the sums.
// Attributes are set as far as the system allows.
func (tx *transaction) stage(s *step) error {
	if err := tx.begin(); err != nil {
		return err
	}
	if err := s.dir.CheckWrite(s.name, s.After[0].Kind.Type()); err != nil { // refuse now, not after the copying
		return err
	}
	if s.makesEmptyFolder() {
		return nil
	}
	return renameInError(tx.build(s.dir, tx.temp(s), s.After, s.new), s.path)
}

// build makes a tree at a name, or those of its items that are not there yet.
func (tx *transaction) build(parent *sandbox.Dir, top string, items []history.Item, from source) error {
	tree := &cursor{top: parent, topName: top, open: (*sandbox.Dir).OpenWhole}
	defer tree.close()
	for i, item := range items {
		dir, name, err := tree.at(item)
		if err != nil {
			return err
		}
		switch item.Kind {
		case history.File:
			items[i], _, err = tx.writeFile(dir, name, item, from)
		case history.Folder:
			err = dir.Mkdir(name, initialMode(item, 0o777))
		default:
			err = dir.Symlink(string(item.Link), name)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	// Folders come last and from the bottom up, since one may be read-only, and filling it changes its time.
	for _, item := range slices.Backward(items) {
		if item.Kind != history.Folder {
			continue
		}
		dir, name, err := tree.at(item)
		if err == nil {
			dir, err = dir.OpenWhole(name)
		}
		if err != nil {
			return err
		}
		if item.Attributes != nil {
			_ = dir.SetAttributes(sandbox.Attributes(*item.Attributes))
		}
		tx.syncs.Go(func() error { return errors.Join(dir.Sync(), dir.Close()) })
	}
	return nil
}

// makesEmptyFolder reports whether the step is a plain mkdir. That is atomic as it
// is, and the policy allows it for names, such as .vscode, that no tree may be given.
func (s *step) makesEmptyFolder() bool {
	return len(s.After) == 1 && s.After[0].Kind == history.Folder
}

func (s *step) makeEmptyFolder() error {
	item := s.After[0]
	if err := s.dir.Mkdir(s.name, initialMode(item, 0o777)); err != nil || item.Attributes == nil {
		return err
	}
	if dir, err := s.dir.OpenDir(s.name); err == nil {
		defer dir.Close()
		_ = dir.SetAttributes(sandbox.Attributes(*item.Attributes))
	}
	return nil
}

// initialMode keeps a file private until it has its own attributes. A new one takes the umask.
func initialMode(item history.Item, open fs.FileMode) fs.FileMode {
	if item.Attributes != nil {
		return open & 0o700
	}
	return open
}

// writeFile creates a file and starts to sync it. hasAttributes says whether it got all of the item's.
func (tx *transaction) writeFile(dir *sandbox.Dir, name string, item history.Item, from source) (written history.Item, hasAttributes bool, err error) {
	file, err := dir.Create(name, initialMode(item, 0o666))
	if err != nil {
		return item, false, err
	}
	item, err = tx.copyContent(&sparseWriter{file: file}, from, item)
	if err != nil {
		_ = file.Close()
		return item, false, err
	}
	hasAttributes = item.Attributes == nil || file.SetAttributes(sandbox.Attributes(*item.Attributes)) == nil
	tx.syncs.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	item.At = 0 // it pointed into the source's record
	return item, hasAttributes, nil
}

// renameInError reports a failure on a temporary name, or below one, under the path that the caller knows.
func renameInError(err error, path string) error {
	failure, ok := err.(*fs.PathError) //nolint:errorlint // a wrapped one has its own message
	if !ok {
		return err
	}
	for top := failure.Path; len(top) > len(filepath.Dir(top)); top = filepath.Dir(top) {
		if sandbox.IsTemp(filepath.Base(top)) {
			return &fs.PathError{Op: failure.Op, Path: path + failure.Path[len(top):], Err: failure.Err}
		}
	}
	return err
}

// stageReplacement stages s.new as the content of the open file, and saves s.old in the record.
// The new content goes to a temporary file if that can get all the old file's attributes.
// Otherwise the step is marked InPlace, and the new content goes to the record too.
func (tx *transaction) stageReplacement(s *step, file *sandbox.File, after history.Item) error {
	if err := tx.begin(); err != nil {
		return err
	}
	if err := checkNotReadOnly(s.path, file.Info); err != nil {
		return err
	}
	before, err := describeFile(file)
	if err != nil {
		return err
	}
	before.Size -= s.Keep
	s.info = file.Info
	s.Before = []history.Item{before}
	// On Windows a new file would lose the old one's access list and streams.
	s.InPlace = s.InPlace || tx.inPlace[s.path] || file.Info.Links > 1 || runtime.GOOS == "windows"
	if !s.InPlace {
		attributes := *before.Attributes
		attributes.ModTime = time.Time{}
		after.Attributes = &attributes
		switch written, hasAttributes, err := tx.writeFile(s.dir, tx.temp(s), after, s.new); {
		case hasAttributes:
			after = written
		case err == nil || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS): // the folder may be read-only, and the file not
			s.InPlace = true
			_ = s.dir.Remove(tx.temp(s))
		default:
			return renameInError(err, s.path)
		}
	}
	after.Attributes = nil
	s.After = []history.Item{after}
	if s.InPlace { // to recognise a torn file, recovery needs both sides
		s.new, err = tx.save(s.After, s.new)
		if err != nil {
			return err
		}
	}
	if tx.change.Permanent && !s.InPlace && len(tx.steps) == 1 { // one rename needs no way back
		return tx.sum(s.Before, s.old)
	}
	s.old, err = tx.save(s.Before, s.old)
	return err
}

// checkNotReadOnly honours a file's mode even where a rename, or root, could ignore it.
func checkNotReadOnly(path string, info sandbox.Info) error {
	if info.Mode.IsRegular() && info.Mode&0o200 == 0 {
		return fmt.Errorf("%s is read-only (mode %04o), so it was left alone. The user can make it writable", path, info.Mode.Perm())
	}
	return nil
}
