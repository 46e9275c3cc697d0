package sandbox

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"time"
)

// WriteFile makes data the content of the file at a path, whose folder must exist. A new file gets perm, less the umask.
// An existing one keeps its mode and, as far as the system allows, its owner and extended attributes.
//
// Unlike [os.WriteFile] it is atomic: data is synced to a temporary file, which then takes the name. A reader, a full disk
// or a crash therefore sees the old content or the new, never a part. Another hard link to the file keeps the old content.
func (s *Sandbox) WriteFile(path string, data []byte, perm fs.FileMode) error {
	entry, err := s.Resolve(path, Write)
	if err != nil {
		return err
	}
	defer entry.Close()
	dir, err := entry.Parent()
	if err != nil {
		return err
	}
	if err := s.CheckSize(entry.Path, int64(len(data))); err != nil {
		return err
	}
	if entry.Exists {
		perm = 0o600 // nobody else may read it before it has the old file's mode
	}
	temp := TempName(rand.Text())
	file, err := dir.Create(temp, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && entry.Exists {
		err = inheritAttributes(file, entry)
	}
	err = cmp.Or(err, file.Sync(), file.Close())
	if err == nil {
		err = dir.Rename(temp, dir, entry.Name(), Replace)
	}
	if err != nil {
		_ = dir.Remove(temp)
		return err
	}
	return dir.Sync()
}

// inheritAttributes gives a file the attributes of the one that it is to replace, which the system must let us write.
func inheritAttributes(file *File, replaced *Entry) error {
	old, err := replaced.Open()
	if err != nil {
		return err
	}
	defer old.Close()
	if err := replaced.dir.Writable(replaced.Name()); err != nil {
		return err
	}
	attributes, err := old.Attributes()
	if err != nil {
		return err
	}
	attributes.ModTime = time.Time{}
	if err := file.SetAttributes(attributes); !errors.Is(err, fs.ErrPermission) { // only root may give a file away
		return err
	}
	return nil
}
