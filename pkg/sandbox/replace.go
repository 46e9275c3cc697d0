package sandbox

import (
	"cmp"
	"errors"
)

// ErrChanged comes, wrapped in an [fs.PathError], from [Dir.ReplaceFile].
var ErrChanged = errors.New("was changed by another program")

// ReplaceFile gives the name of current, a file of this folder that is open for reading,
// to the file called temp, unless that would lose another program's write.
//
// It holds writers off, lets verify compare current's content, checks that the file is untouched,
// swaps the two names, and checks again. It fails with [ErrBusy] if another program has the file open for writing,
// since its later writes would go to a file with no name; with [io/fs.ErrPermission] if the system
// will not tell, for another user's file; and with [ErrChanged] if a writer got there first.
// In each case both files are as they were. Where there are no leases, it relies on the two checks alone.
func (d *Dir) ReplaceFile(current *File, temp string, verify func() error) error {
	writerWaits, err := current.HoldWriters()
	if errors.Is(err, errors.ErrUnsupported) {
		writerWaits = func() bool { return false }
	} else if err != nil {
		return err
	}
	name := current.name
	checkUntouched := func(at string) error {
		now, err := d.Stat(at)
		same := now.ID == current.Info.ID || now.ID == FileID{} // Windows gives an ID only for a file that is open.
		if err != nil || !same || now.Size != current.Info.Size || !now.ModTime.Equal(current.Info.ModTime) || writerWaits() {
			return d.fail("replace", name, ErrChanged)
		}
		return nil
	}
	if err := cmp.Or(verify(), checkUntouched(name)); err != nil {
		return err
	}
	// In this order, the last event that a watcher gets for the name is its arrival.
	switch err := d.Rename(name, d, temp, Exchange); {
	case errors.Is(err, errors.ErrUnsupported):
		_ = current.Close() // Windows replaces no file that is open
		return d.Rename(temp, d, name, Replace)
	case err != nil:
		return err
	}
	if err := checkUntouched(temp); err != nil {
		return cmp.Or(d.Rename(name, d, temp, Exchange), err)
	}
	return d.Remove(temp)
}
