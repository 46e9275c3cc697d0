package walk

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// This file holds the only reads outside the allowed folders. They are of ignore files,
// and of the two files by which git finds info/exclude. Nothing that they hold is shown.

// rulesAbove returns the rules that an allowed folder inherits from a repository that starts above it.
// There are none if that repository ignores the folder, or whatever may be in it.
func rulesAbove(box *sandbox.Sandbox, root string) Rules {
	top := repositoryAbove(root)
	if top == "" {
		return Rules{}
	}
	rules, dir := Rules{}.startRepository(box, top), top
	for name := range strings.FieldsFuncSeq(root[len(top):], func(r rune) bool { return r == filepath.Separator }) {
		rules = rules.with(readAnywhere(box, dir, ignoreName))
		if rules.Ignores(name, true) {
			return Rules{}
		}
		rules.dir, dir = join(rules.dir, name), filepath.Join(dir, name)
	}
	if rules.ignoresAnyName() {
		return Rules{}
	}
	return rules
}

// repositoryAbove returns the nearest folder above path that holds .git, or "".
func repositoryAbove(path string) string {
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if _, err := os.Lstat(filepath.Join(parent, gitFolder)); err == nil {
			return parent
		}
	}
	return ""
}

// startRepository drops all rules for those that hold at a repository's top before its .gitignore.
func (r Rules) startRepository(box *sandbox.Sandbox, top string) Rules {
	r = Rules{partial: r.partial}
	if home, err := os.UserHomeDir(); err == nil {
		config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		if personal, err := filepath.EvalSymlinks(filepath.Join(config, "git", "ignore")); err == nil {
			r = r.with(readAnywhere(box, filepath.Dir(personal), filepath.Base(personal)))
		}
	}
	// In a submodule or a linked worktree, .git is a file that names the real folder.
	shared := folderNamedIn(box, top, gitFolder, "gitdir: ")
	if shared == "" {
		return r.with(readAnywhere(box, top, gitFolder, "info", "exclude"))
	}
	shared = cmp.Or(folderNamedIn(box, shared, "commondir", ""), shared)
	content, _ := readAnywhere(box, shared, "info", "exclude") // A bad .git file must not make the search count as incomplete.
	return r.with(content, nil)
}

// folderNamedIn returns the path that a file holds after prefix, or "".
func folderNamedIn(box *sandbox.Sandbox, dir, name, prefix string) string {
	content, _ := readAnywhere(box, dir, name)
	path, found := strings.CutPrefix(strings.TrimSpace(string(content)), prefix)
	switch {
	case !found || path == "":
		return ""
	case !filepath.IsAbs(path):
		return filepath.Join(dir, path)
	case !strings.EqualFold(filepath.VolumeName(path), filepath.VolumeName(dir)): // On Windows it could name another machine.
		return ""
	}
	return path
}

// readAnywhere reads a regular file below a folder. Inside the allowed folders, the policy applies.
func readAnywhere(box *sandbox.Sandbox, folder string, names ...string) ([]byte, error) {
	dir, err := box.OpenDir(folder)
	if err == nil {
		defer dir.Close()
		return readBelow(dir, names...)
	}
	if refusal, refused := errors.AsType[*sandbox.Refusal](err); !refused || refusal.Reason != sandbox.Outside {
		return nil, err
	}
	path := filepath.Join(folder, filepath.Join(names...))
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxIgnoreSize))
}

func isHome(path string) bool {
	home, _ := os.UserHomeDir()
	home, err := filepath.EvalSymlinks(home)
	return err == nil && home == path
}
