package change

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// minIdleTime is how long a file that another program has open must have been left alone before it is rewritten.
const minIdleTime = 250 * time.Millisecond

// rewriteInPlace is the one step that a crash can tear. Both sides of it are in the record by now.
func (tx *transaction) rewriteInPlace(s *step) error {
	flag := os.O_RDWR
	if s.appends {
		flag = os.O_WRONLY | os.O_APPEND // so that it cannot overwrite what another program adds
	}
	file, err := s.dir.OpenFile(s.name, flag, 0)
	if err != nil {
		return changedIfGone(err, s.path)
	}
	defer file.Close()
	if s.appends {
		if _, err := tx.copyContent(file, s.new, s.After[0]); err != nil {
			return err
		}
		return file.Sync()
	}
	_, holdErr := file.HoldWriters()
	if errors.Is(holdErr, sandbox.ErrBusy) && time.Since(file.Info.ModTime).Abs() < minIdleTime {
		return changedError{s.path}
	}
	if err := tx.checkUnchanged(s, file); err != nil {
		return err
	}
	recorded := s.Before[0].At != 0 && s.After[0].At != 0
	return tx.overwrite(file, overwriteRequest{info: file.Info, keep: s.Keep, item: s.After[0], from: s.new, sizeFirst: holdErr != nil && recorded})
}

// restoreInPlace puts a step's Before back, unless the file has changed since checked was read.
func (tx *transaction) restoreInPlace(s *step, checked sandbox.Info) error {
	file, err := s.dir.OpenFile(s.name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := tx.sum(slices.Clone(s.Before), s.old); err != nil { // find damage before writing any of it
		return err
	}
	_, holdErr := file.HoldWriters()
	return tx.overwrite(file, overwriteRequest{info: checked, keep: s.Keep, item: s.Before[0], from: s.old, sizeFirst: holdErr != nil})
}

// An overwriteRequest makes an item's content follow a file's first keep bytes.
type overwriteRequest struct {
	info sandbox.Info // what the file must still be
	keep int64
	item history.Item
	from source
	// sizeFirst makes what another program appends meanwhile land after the new content.
	// Otherwise the size is set last, so that a crash leaves the old tail and its room on the disk.
	sizeFirst bool
}

func (tx *transaction) overwrite(file *sandbox.File, o overwriteRequest) error {
	attributes, _ := file.Attributes()
	now, err := file.Stat()
	switch {
	case err != nil:
	case now.Size != o.info.Size || !now.ModTime.Equal(o.info.ModTime):
		err = changedError{file.Path()}
	case o.sizeFirst:
		err = file.Truncate(o.keep + o.item.Size)
	}
	if err != nil {
		return err
	}
	_, err = tx.copyContent(io.NewOffsetWriter(file, o.keep), o.from, o.item)
	if err == nil && !o.sizeFirst {
		err = file.Truncate(o.keep + o.item.Size)
	}
	if attributes.Mode&(fs.ModeSetuid|fs.ModeSetgid) != 0 || attributes.Extended["security.capability"] != nil {
		attributes.ModTime = time.Time{}
		_ = file.SetAttributes(attributes) // a write clears these, and only the owner may set them again
	}
	return cmp.Or(err, file.Sync())
}

// isTorn reports whether the file is a mixture of the step's two sides and of room not yet written,
// which is what a rewrite leaves if it is cut short and nobody has touched the file since.
func (tx *transaction) isTorn(s *step) bool {
	file, err := s.dir.Open(s.name)
	if err != nil {
		return false
	}
	defer file.Close()
	size, oldSize, newSize := file.Info.Size-s.Keep, s.Before[0].Size, s.After[0].Size
	if size < min(oldSize, newSize) || size > max(oldSize, newSize) {
		return false
	}
	var now, before, after bytes.Buffer
	_, errNow := tx.copyContent(&now, fromFile(file, s.Keep), history.Item{})
	_, errBefore := tx.copyContent(&before, s.old, s.Before[0])
	_, errAfter := tx.copyContent(&after, s.new, s.After[0])
	if cmp.Or(errNow, errBefore, errAfter) != nil {
		return false
	}
	for i, b := range now.Bytes() {
		isOld := i < before.Len() && b == before.Bytes()[i]
		isNew := i < after.Len() && b == after.Bytes()[i]
		unwritten := b == 0 && i >= min(before.Len(), after.Len()) && size == max(oldSize, newSize)
		if !isOld && !isNew && !unwritten {
			return false
		}
	}
	return true
}
