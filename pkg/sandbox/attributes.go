package sandbox

import (
	"io/fs"
	"time"
)

// Attributes are what a file or folder has besides its content. Linux keeps
// access control lists among the extended ones. On Windows only Mode's
// owner-write bit and ModTime apply.
type Attributes struct {
	Mode     fs.FileMode // permission, set-ID and sticky bits
	UID, GID int         // -1 leaves one as it is
	ModTime  time.Time   // zero leaves it as it is
	Extended map[string][]byte
}

// Attributes returns the file's attributes.
func (f *File) Attributes() (Attributes, error) {
	attributes, err := readAttributes(f.handle, f.Info)
	return attributes, f.fail("read attributes of", err)
}

// SetAttributes sets all the attributes that it can, and reports those that it could not.
func (f *File) SetAttributes(attributes Attributes) error {
	if !f.writable {
		return f.fail("change", fs.ErrPermission)
	}
	return f.fail("set attributes of", writeAttributes(f.handle, attributes))
}

// Attributes returns the folder's attributes.
func (d *Dir) Attributes() (Attributes, error) {
	info, err := d.handle.statSelf()
	if err != nil {
		return Attributes{}, d.fail("stat", ".", err)
	}
	attributes, err := readAttributes(d.handle.file, info)
	return attributes, d.fail("read attributes of", ".", err)
}

// SetAttributes sets all the attributes that it can, and reports those that it could not.
func (d *Dir) SetAttributes(attributes Attributes) error {
	if err := d.checkWrite(".", fs.ModeDir); err != nil {
		return err
	}
	return d.fail("set attributes of", ".", writeAttributes(d.handle.file, attributes))
}

func readAttributes(handle fileHandle, info Info) (Attributes, error) {
	extended, err := readExtended(handle)
	return Attributes{Mode: info.Mode &^ fs.ModeType, UID: info.UID, GID: info.GID, ModTime: info.ModTime, Extended: extended}, err
}
