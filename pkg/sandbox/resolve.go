package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// An Intent says what a path is being resolved for. Combine them with |.
type Intent int

const (
	Read     Intent = 0         // refuse only a path that may not be read
	Write    Intent = 1 << iota // refuse a path that may not be changed
	NoFollow                    // if the last name is a link, mean the link itself
	Exact                       // take no look-alike for a name that is missing, as when restoring a recorded path
)

const (
	maxLinks      = 40
	maxPathLength = 32 << 10
	maxWriteDepth = 256 // each folder that is made is checked against all those above it
)

// Resolve finds where a path leads, refusing it if the policy forbids any step.
// The path need not exist. It may be absolute, relative to the first root, or
// start with ~ or file://. The caller closes the entry.
func (s *Sandbox) Resolve(spelling string, intent Intent) (*Entry, error) {
	if len(s.roots) == 0 {
		return nil, errNoRoots
	}
	if len(spelling) > maxPathLength {
		return nil, fmt.Errorf("the path %.60s... is longer than %d bytes", spelling, maxPathLength)
	}
	asked, err := localPathStyle().nativePath(spelling)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(asked) {
		asked = join(s.roots[0].Path, asked)
	}
	asked = filepath.Clean(asked)

	if intent&Write != 0 && strings.Count(asked, separator) > maxWriteDepth {
		return nil, fmt.Errorf("the path %.60s... is more than %d folders deep; use a shallower one", asked, maxWriteDepth)
	}

	path := asked
	for range maxLinks {
		root, names := s.findRoot(path)
		if root == nil {
			if path != asked {
				asked += " (through a link)"
			}
			return nil, s.refuseOutside(asked)
		}
		handle, err := root.open()
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNotDir) {
			return nil, fmt.Errorf("the allowed folder %s is gone (%w); it can be used again once it is back", root.Path, err)
		} else if err != nil {
			return nil, pathError("open allowed folder", root.Path, err)
		}
		entry := &Entry{dir: &Dir{s.policyAt(root), handle}, names: names}
		path, err = entry.walk(intent)
		if err == nil && path == "" {
			return entry, nil
		}
		_ = entry.Close()
		if err != nil {
			return nil, err
		}
	}
	return nil, pathError("open", asked, errors.New("too many levels of symbolic links"))
}

// walk moves the entry down to the last folder that exists. At a link it stops
// and returns the path to start again from, so that the target is checked in full.
func (e *Entry) walk(intent Intent) (restart string, err error) {
	check := (*dirPolicy).checkRead
	if intent&Write != 0 {
		check = (*dirPolicy).checkWrite
	}
	if len(e.names) == 0 {
		e.names = []string{"."}
	}
	for {
		name, rest := e.names[0], strings.Join(e.names[1:], separator)
		if name == ".." { // from a link's target; the folder's path is real, so its parent is too
			return join(filepath.Dir(e.dir.path), rest), nil
		}
		if err := e.dir.checkTyped(name); err != nil {
			return "", err
		}
		name, e.Info, err = e.dir.lookUp(name, intent)
		e.names[0] = name
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return "", e.checkMissing(check)
		case err != nil:
			return "", err
		case e.Info.IsLink() && (rest != "" || intent&NoFollow == 0):
			// A protected name stays protected when a link stands in for it or for its folder.
			names := e.names
			if climb := slices.Index(names, ".."); climb > 0 {
				names = names[:climb]
			}
			if err := e.dir.checkBelow(names, fs.ModeSymlink, check); err != nil {
				return "", err
			}
			return e.dir.follow(name, rest)
		case rest == "":
			e.Path = e.dir.Join(name)
			e.Exists = true
			return "", check(&e.dir.dirPolicy, name, e.Info.Mode.Type())
		}
		if err := e.descend(); err != nil {
			return "", err
		}
	}
}

// checkMissing ends a walk at a name that does not exist, and checks the rest of the path.
func (e *Entry) checkMissing(check checkFunc) error {
	for _, name := range e.names[1:] {
		if isReserved(name) {
			return e.dir.checkTyped(name)
		}
	}
	e.Path = join(e.dir.path, strings.Join(e.names, separator))
	// What it will be is not known yet; creating it checks the type.
	return e.dir.checkBelow(e.names, fs.ModeIrregular, check)
}

// checkTyped is checkRead for a name that came from outside. It runs before the
// name is looked up, so that a refusal does not tell whether a hidden file exists.
func (d *Dir) checkTyped(name string) error {
	if isReserved(name) {
		return pathError("use", join(d.path, name), errors.New("this name is reserved; choose another"))
	}
	return d.checkRead(name, fs.ModeDir)
}

func isReserved(name string) bool { return IsTemp(foldName(name)) || isDevice(name) }

// follow returns the path that a link leads to, with the rest of a path added.
func (d *Dir) follow(link, rest string) (string, error) {
	target, err := d.Readlink(link)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(target) {
		target = join(d.path, filepath.FromSlash(target))
	}
	return join(target, rest), nil
}
