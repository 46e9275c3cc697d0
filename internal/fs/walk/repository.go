package walk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcptrio/mcptrio/internal/platform/gitdir"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// This file holds the only reads outside the allowed folders. They are of ignore files,
// and of the two files by which git finds info/exclude. Nothing that they hold is shown.

// rulesAbove returns the rules that an allowed folder inherits from a repository that starts above it.
// There are none if that repository ignores the folder, or whatever may be in it.
func rulesAbove(box *sandbox.Sandbox, root string) Rules {
	top := gitdir.WorkTreeAbove(root)
	if top == "" {
		return Rules{}
	}
	rules, dir := Rules{}.startRepository(box, top), top
	for _, name := range namesBetween(top, root) {
		rules = rules.with(readAnywhere(box, dir, ignoreName))
		if rules.Ignores(name, true) {
			return Rules{}
		}
		rules.dir = join(rules.dir, name)
		dir = filepath.Join(dir, name)
	}
	if rules.ignoresAnyName() {
		return Rules{}
	}
	return rules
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
	read := gitdir.Reader(func(dir, name string) []byte {
		content, _ := readAnywhere(box, dir, name)
		return content
	})
	linked := read.Linked(top) // as in a submodule or a linked worktree
	if linked == "" {
		return r.with(readAnywhere(box, top, gitFolder, "info", "exclude"))
	}
	content, _ := readAnywhere(box, read.Common(linked), "info", "exclude") // A bad .git file must not make the search count as incomplete.
	return r.with(content, nil)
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
	return readLimited(os.Open(path))
}

func isHome(path string) bool {
	home, _ := os.UserHomeDir()
	home, err := filepath.EvalSymlinks(home)
	return err == nil && home == path
}
