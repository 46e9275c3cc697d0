package walk

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

const gitFolder, ignoreName = ".git", ".gitignore"

const maxIgnoreSize = 4 << 20

// Rules are git's ignore rules as they stand in one folder. They never change,
// and are safe for concurrent use. The zero value ignores nothing but .git.
type Rules struct {
	dir  string      // from the top of the repository, or else of the allowed folder
	last *ignoreFile // the innermost, which overrules the others
	off  bool        // in an ignored folder, until another repository starts

	partial bool // the system failed to read an ignore file
}

// RulesIn reads the rules that hold in a folder, given by its real path, from
// the allowed folder down. Inside an ignored folder there are none.
func RulesIn(box *sandbox.Sandbox, path string) Rules {
	top := path
	for _, root := range box.Roots() {
		if sandbox.Contains(root.Path, top) {
			top = root.Path
		}
	}
	dir, err := box.OpenDir(top)
	if err != nil {
		return Rules{partial: isFault(err)}
	}
	defer func() { _ = dir.Close() }()
	has := func(name string) bool {
		_, err := dir.Stat(name)
		return err == nil || name == ignoreName // which Stat refuses if the policy lists types
	}
	rules := Rules{}.enter(box, "", dir, has)
	for name := range strings.FieldsFuncSeq(path[len(top):], func(r rune) bool { return r == filepath.Separator }) {
		inner, err := dir.OpenDir(name)
		if err != nil {
			return Rules{partial: isFault(err)}
		}
		_ = dir.Close()
		dir, rules.off = inner, rules.off || rules.Ignores(name, true)
		rules = rules.enter(box, name, dir, has)
	}
	return rules
}

// Ignores reports whether git ignores a name in the folder. It always does .git.
func (r Rules) Ignores(name string, isDir bool) bool {
	for file := r.last; file != nil && !r.off; file = file.outer {
		if file.hints.mayMatch(file.pathTo(r.dir), name) {
			return name == gitFolder || r.last.ignores(r.dir, name, isDir)
		}
	}
	return name == gitFolder
}

// enter returns the rules of the subfolder dir; has says whether it holds a name.
func (r Rules) enter(box *sandbox.Sandbox, name string, dir *sandbox.Dir, has func(name string) bool) Rules {
	r.dir = join(r.dir, name)
	if has(gitFolder) {
		r = Rules{partial: r.partial}.with(readExcludes(box, dir))
	}
	if !r.off && has(ignoreName) {
		r = r.with(readBelow(dir, ignoreName))
	}
	return r
}

// readExcludes reads the rules that a repository keeps to itself. In a submodule or a linked
// worktree, .git is a file that says where they are, and they count if the policy allows that place.
func readExcludes(box *sandbox.Sandbox, top *sandbox.Dir) ([]byte, error) {
	rules, err := readBelow(top, gitFolder, "info", "exclude")
	if !errors.Is(err, sandbox.ErrNotDir) {
		return rules, err
	}
	shared, err := folderNamedIn(box, top, gitFolder, "gitdir: ")
	if err != nil {
		return nil, err
	}
	defer shared.Close()
	if common, err := folderNamedIn(box, shared, "commondir", ""); err == nil {
		defer common.Close()
		return readBelow(common, "info", "exclude")
	}
	return readBelow(shared, "info", "exclude")
}

func folderNamedIn(box *sandbox.Sandbox, dir *sandbox.Dir, name, prefix string) (*sandbox.Dir, error) {
	content, err := readBelow(dir, name)
	if err != nil {
		return nil, err
	}
	path, found := strings.CutPrefix(strings.TrimSpace(string(content)), prefix)
	if !found {
		return nil, fs.ErrNotExist
	} else if !filepath.IsAbs(path) {
		path = dir.Join(path)
	}
	folder, err := box.OpenDir(path)
	if err != nil { // whatever the file says, it must not make the search count as incomplete
		return nil, fs.ErrNotExist
	}
	return folder, nil
}

func readBelow(dir *sandbox.Dir, names ...string) ([]byte, error) {
	if len(names) > 1 {
		inner, err := dir.OpenDir(names[0])
		if err != nil {
			return nil, err
		}
		defer inner.Close()
		return readBelow(inner, names[1:]...)
	}
	file, err := dir.OpenAnyType(names[0])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxIgnoreSize))
}

type ignoreFile struct {
	outer *ignoreFile
	dir   string
	*ruleSet
}

// with adds an ignore file. One that is missing or forbidden hides nothing.
func (r Rules) with(content []byte, err error) Rules {
	if r.partial = r.partial || isFault(err); len(content) > 0 {
		r.last = &ignoreFile{outer: r.last, dir: r.dir, ruleSet: parseRules(content)}
	}
	return r
}

func (f *ignoreFile) pathTo(dir string) string { return strings.TrimPrefix(dir[len(f.dir):], "/") }

// ignores gives the word of the innermost file that has a rule for the name.
func (f *ignoreFile) ignores(dir, name string, isDir bool) bool {
	matcher := f.forFiles
	if isDir {
		matcher = f.forFolders
	}
	if rule := matcher().MatchDetail(join(f.pathTo(dir), name)); rule.Matched || f.outer == nil {
		return rule.Ignored
	}
	return f.outer.ignores(dir, name, isDir)
}
