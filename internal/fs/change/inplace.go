package change

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/mcptrio/mcptrio/internal/fs/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// quietFor is how long a file that another program has open must have been left alone before it is rewritten.
const quietFor = 250 * time.Millisecond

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
		if _, err = tx.pour(file, s.new, s.After[0]); err != nil {
			return err
		}
		return file.Sync()
	}
	if _, err := file.HoldWriters(); errors.Is(err, sandbox.ErrBusy) && time.Since(file.Info.ModTime).Abs() < quietFor {
		return changedError{s.path}
	}
	if err := tx.checkUnchanged(s, file); err != nil {
		return err
	}
	return tx.overwrite(file, s.Keep, s.After[0], s.new)
}

// overwrite makes the item's content follow the file's first keep bytes. The size is set first,
// right after a last look, so that what another program appends meanwhile lands after the new content.
func (tx *transaction) overwrite(file *sandbox.File, keep int64, item history.Item, from source) error {
	attributes, _ := file.Attributes()
	if now, err := file.Stat(); err != nil || now.Size != file.Info.Size || !now.ModTime.Equal(file.Info.ModTime) {
		return cmp.Or(err, error(changedError{file.Path()}))
	}
	if err := file.Truncate(keep + item.Size); err != nil {
		return err
	}
	_, err := tx.pour(io.NewOffsetWriter(file, keep), from, item)
	if attributes.Mode&(fs.ModeSetuid|fs.ModeSetgid) != 0 || attributes.Extended["security.capability"] != nil {
		attributes.ModTime = time.Time{}
		_ = file.SetAttributes(attributes) // a write clears these, and only the owner may set them again
	}
	return cmp.Or(err, file.Sync())
}

// isTorn reports whether the file is a mixture of the step's two sides and nothing else,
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
	now, errNow := readAll(fromFile(file, s.Keep), history.Item{})
	before, errBefore := readAll(s.old, s.Before[0])
	after, errAfter := readAll(s.new, s.After[0])
	if errNow != nil || errBefore != nil || errAfter != nil {
		return false
	}
	for i, b := range now {
		unwritten := b == 0 && i >= min(len(before), len(after))
		if (i >= len(before) || b != before[i]) && (i >= len(after) || b != after[i]) && !unwritten {
			return false
		}
	}
	return true
}
