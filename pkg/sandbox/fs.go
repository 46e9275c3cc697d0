package sandbox

import (
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"time"
)

// FS returns the first root as a read-only file system, for [fs.WalkDir], [fs.Glob], templates and the like.
// It also implements [fs.StatFS], [fs.ReadFileFS] and [fs.ReadLinkFS].
//
// The policy applies as it does everywhere else: listings leave hidden names out, and using one,
// or a link that leads outside the roots, fails with an error that wraps a [*Refusal].
func (s *Sandbox) FS() fs.FS { return rootFS{s} }

type rootFS struct{ box *Sandbox }

// useEntry resolves a name of package fs and hands its entry to use. Errors carry that name, as package fs requires.
func (r rootFS) useEntry[T any](op, name string, intent Intent, use func(*Entry) (T, error)) (result T, err error) {
	defer func() {
		if err != nil {
			err = pathError(op, name, err)
		}
	}()
	local, err := filepath.Localize(name)
	if err != nil {
		return result, fs.ErrInvalid
	}
	// The dot keeps a file called "~" from standing for the home folder.
	entry, err := r.box.Resolve("."+separator+local, intent)
	if err != nil {
		return result, err
	}
	defer entry.Close()
	if !entry.Exists {
		return result, fs.ErrNotExist
	}
	return use(entry)
}

func (r rootFS) Open(name string) (fs.File, error) {
	return r.useEntry("open", name, Read, func(entry *Entry) (fs.File, error) {
		if entry.Info.Mode.IsDir() {
			return r.openDir(name, entry)
		}
		file, err := entry.Open()
		if err != nil {
			return nil, err
		}
		return fsFile{io.NewSectionReader(file, 0, file.Info.Size), file, fileInfo{path.Base(name), file.Info}}, nil
	})
}

func (r rootFS) openDir(name string, entry *Entry) (fs.File, error) {
	dir, err := entry.OpenDir()
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	listing, err := dir.List()
	if err != nil {
		return nil, err
	}
	entries := mapped(listing.Entries, func(e DirEntry) fs.DirEntry { return fsDirEntry{r, path.Join(name, e.Name), e.Type} })
	return &fsDir{name, fileInfo{path.Base(name), entry.Info}, entries}, nil
}

func (r rootFS) ReadFile(name string) ([]byte, error) {
	return r.useEntry("read", name, Read, func(entry *Entry) ([]byte, error) { return r.box.ReadFile(entry.Path) })
}

func (r rootFS) Stat(name string) (fs.FileInfo, error) { return r.stat(name, Read) }

func (r rootFS) Lstat(name string) (fs.FileInfo, error) { return r.stat(name, NoFollow) }

func (r rootFS) stat(name string, intent Intent) (fs.FileInfo, error) {
	return r.useEntry("stat", name, intent, func(entry *Entry) (fs.FileInfo, error) {
		return fileInfo{path.Base(name), entry.Info}, nil
	})
}

func (r rootFS) ReadLink(name string) (string, error) {
	return r.useEntry("readlink", name, NoFollow, func(entry *Entry) (string, error) {
		return entry.dir.Readlink(entry.Name())
	})
}

// An fsFile is an open file that ends where it ended when it was opened.
type fsFile struct {
	*io.SectionReader
	io.Closer
	info fileInfo
}

func (f fsFile) Stat() (fs.FileInfo, error) { return f.info, nil }

// An fsDir is a folder as it was listed when it was opened. It holds no handle.
type fsDir struct {
	name   string
	info   fileInfo
	unread []fs.DirEntry
}

func (d *fsDir) Stat() (fs.FileInfo, error) { return d.info, nil }

func (d *fsDir) Read([]byte) (int, error) { return 0, pathError("read", d.name, ErrIsDir) }

func (d *fsDir) Close() error { return nil }

func (d *fsDir) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(d.unread) {
		count = len(d.unread)
	}
	entries := d.unread[:count:count]
	d.unread = d.unread[count:]
	return entries, nil
}

type fsDirEntry struct {
	root rootFS
	path string
	kind fs.FileMode
}

func (e fsDirEntry) Name() string               { return path.Base(e.path) }
func (e fsDirEntry) IsDir() bool                { return e.kind.IsDir() }
func (e fsDirEntry) Type() fs.FileMode          { return e.kind }
func (e fsDirEntry) Info() (fs.FileInfo, error) { return e.root.Lstat(e.path) }

type fileInfo struct {
	name string
	info Info
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.info.Size }
func (i fileInfo) Mode() fs.FileMode  { return i.info.Mode }
func (i fileInfo) ModTime() time.Time { return i.info.ModTime }
func (i fileInfo) IsDir() bool        { return i.info.Mode.IsDir() }
func (i fileInfo) Sys() any           { return nil }
