package sandbox

import (
	"errors"
	"io/fs"
)

// An Entry is where a path led: a name in an open folder. The name need not exist.
// It comes from [Sandbox.Resolve], is for one goroutine at a time, and must be closed.
type Entry struct {
	// Path is the real, absolute path.
	Path string
	// Exists and Info say what was there when the path was resolved.
	Exists bool
	Info   Info

	dir   *Dir     // the deepest folder on the path that exists
	names []string // the rest of the path; one name, unless folders are missing
}

// Close releases the entry's folder.
func (e *Entry) Close() error { return e.dir.Close() }

// Name returns the entry's name in its parent. For a root it is ".", and the parent is the root.
func (e *Entry) Name() string { return e.names[len(e.names)-1] }

// Parent returns the folder that holds the entry. It stays open until the entry is closed.
func (e *Entry) Parent() (*Dir, error) {
	if len(e.names) > 1 {
		return nil, pathError("open", e.Path, fs.ErrNotExist)
	}
	return e.dir, nil
}

// MakeParents creates the missing folders above the entry, and returns their paths from the top down.
func (e *Entry) MakeParents() (made []string, err error) {
	for len(e.names) > 1 {
		switch err := e.dir.Mkdir(e.names[0], 0o777); {
		case err == nil:
			made = append(made, join(e.dir.path, e.names[0]))
		case !errors.Is(err, fs.ErrExist):
			return made, err
		}
		if err := errors.Join(e.dir.Sync(), e.descend()); err != nil {
			return made, err
		}
	}
	return made, nil
}

// descend opens the first of the remaining names, which becomes the entry's folder.
func (e *Entry) descend() error {
	inner, err := e.dir.OpenDir(e.names[0])
	if err != nil {
		return err
	}
	_ = e.dir.Close()
	e.dir = inner
	e.names = e.names[1:]
	return nil
}

// Open opens the entry, which must be a regular file, for reading.
func (e *Entry) Open() (*File, error) {
	switch {
	case !e.Exists:
		return nil, pathError("open", e.Path, fs.ErrNotExist)
	case !e.Info.Mode.IsRegular(): // merely opening a device can set it going
		return nil, pathError("open", e.Path, notRegular(e.Info))
	}
	return e.dir.Open(e.Name())
}

// OpenDir opens the entry, which must be a folder.
func (e *Entry) OpenDir() (*Dir, error) {
	if !e.Exists {
		return nil, pathError("open", e.Path, fs.ErrNotExist)
	}
	return e.dir.OpenDir(e.Name())
}

// Open resolves a path and opens the regular file there for reading.
func (s *Sandbox) Open(path string) (*File, error) { return withEntry(s, path, (*Entry).Open) }

// OpenDir resolves a path and opens the folder there.
func (s *Sandbox) OpenDir(path string) (*Dir, error) { return withEntry(s, path, (*Entry).OpenDir) }

// ReadFile returns the content of a file that is within the size limit.
func (s *Sandbox) ReadFile(path string) ([]byte, error) {
	file, err := s.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ReadAll()
}

func withEntry[T any](s *Sandbox, path string, open func(*Entry) (*T, error)) (*T, error) {
	entry, err := s.Resolve(path, Read)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	return open(entry)
}
