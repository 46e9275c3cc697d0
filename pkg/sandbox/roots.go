package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// A root is a [Root] with its real path.
type root struct {
	Root
	// id is the folder that Path was last seen to reach without crossing a link.
	id atomic.Pointer[FileID]
}

func (s *Sandbox) addRoot(given Root) error {
	path, err := RootPath(given.Path)
	if err != nil {
		return err
	}
	for _, private := range s.policy.Private {
		if Contains(private, path) {
			return fmt.Errorf("%s holds this program's own files and cannot be an allowed folder", path)
		}
	}
	for _, other := range s.roots {
		if other.Path == path {
			other.ReadOnly = other.ReadOnly || given.ReadOnly
			return nil
		}
		s.nested = s.nested || Contains(other.Path, path) || Contains(path, other.Path)
	}
	added := &root{Path: path, ReadOnly: given.ReadOnly}
	s.roots = append(s.roots, added)
	handle, err := added.open()
	if err != nil {
		return pathError("open", path, err)
	}
	return handle.close()
}

// RootPath returns the real, absolute path of a folder that is to be a root,
// from any spelling that [Sandbox.Resolve] accepts.
func RootPath(spelling string) (string, error) {
	if spelling == "" { // an unset variable must not grant the working folder
		return "", errors.New("a folder's name is empty")
	}
	path, err := localPathStyle().nativePath(spelling)
	if err != nil {
		return "", err
	}
	path = realPath(path)
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is a file; name the folder that holds it", path)
	}
	return path, nil
}

// rootOf returns the innermost root whose real path starts the absolute path, and the names below it.
func (s *Sandbox) rootOf(path string) (*root, []string) {
	var innermost *root
	for _, r := range s.roots {
		if Contains(r.Path, path) && (innermost == nil || len(r.Path) > len(innermost.Path)) {
			innermost = r
		}
	}
	if innermost == nil {
		return nil, nil
	}
	return innermost, split(path[len(innermost.Path):])
}

// findRoot is rootOf for a path that may spell its root another way: through a
// link such as macOS's /tmp, or in another case. The spelling only picks a root.
// It is never opened, so it gives no way out.
func (s *Sandbox) findRoot(path string) (*root, []string) {
	if r, names := s.rootOf(path); r != nil {
		return r, names
	}
	volume := filepath.VolumeName(path)
	// Windows sends the user's credentials to any server that a path names.
	onVolume := func(r *root) bool { return strings.EqualFold(filepath.VolumeName(r.Path), volume) }
	if len(volume) > len("C:") && !slices.ContainsFunc(s.roots, onVolume) {
		return nil, nil
	}
	prefix := volume + separator
	names := split(path[len(volume):])
	for {
		info, err := os.Stat(prefix)
		if err != nil {
			return s.lookAlikeRoot(path)
		}
		for _, r := range s.roots {
			if rootInfo, err := os.Stat(r.Path); err == nil && os.SameFile(info, rootInfo) {
				return r, names
			}
		}
		if len(names) == 0 {
			return nil, nil
		}
		prefix = join(prefix, names[0])
		names = names[1:]
	}
}

// lookAlikeRoot is rootOf for a path that does not exist as typed, and starts with a look-alike of one root.
// Roots inside that one are found on the way down.
func (s *Sandbox) lookAlikeRoot(path string) (*root, []string) {
	var found *root
	for _, r := range s.roots {
		switch {
		case !Contains(LookAlike(r.Path), LookAlike(path)): // not this root
		case found == nil || Contains(r.Path, found.Path):
			found = r
		case !Contains(found.Path, r.Path): // two unrelated roots fit
			return nil, nil
		}
	}
	if found == nil {
		return nil, nil
	}
	return found, split(path)[len(split(found.Path)):]
}

// open returns a new handle on the root. Opening by path is quick but would follow
// a link put in the root's place, so the result counts only if it is a known folder.
func (r *root) open() (dirHandle, error) {
	handle, err := openDirByPath(r.Path)
	if err != nil {
		return handle, err
	}
	if known := r.id.Load(); known != nil && idOf(handle) == *known {
		return handle, nil
	}
	_ = handle.close()

	volume := filepath.VolumeName(r.Path)
	handle, err = openDirByPath(volume + separator)
	for _, name := range split(r.Path[len(volume):]) {
		if err != nil {
			break
		}
		parent := handle
		handle, err = parent.openDir(name)
		_ = parent.close()
	}
	if err == nil {
		r.id.Store(new(idOf(handle)))
	}
	return handle, err
}

// rootAt returns the root that an open folder is, if any. A disk that ignores
// case reaches a nested root under spellings that rootOf does not know.
func (s *Sandbox) rootAt(path string, handle dirHandle) *root {
	if !s.nested {
		return nil
	}
	for _, r := range s.roots {
		if r.Path == path || foldPath(r.Path) == foldPath(path) && idOf(handle) == *r.id.Load() {
			return r
		}
	}
	return nil
}

func idOf(handle dirHandle) FileID {
	info, _ := handle.statSelf()
	return info.ID
}
