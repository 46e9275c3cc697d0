package walk

import (
	"io"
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

// RulesIn reads the rules that hold in a folder, given by its real path, from the top of its
// repository down, or else from the allowed folder. Inside an ignored folder there are none.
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
		return err == nil || name == ignoreName // Stat refuses that name if the policy lists types.
	}
	var rules Rules
	if !has(gitFolder) {
		rules = rulesAbove(box, top)
	}
	rules = rules.enter(box, "", dir, has)
	for _, name := range namesBetween(top, path) {
		inner, err := dir.OpenDir(name)
		if err != nil {
			return Rules{partial: isFault(err)}
		}
		_ = dir.Close()
		dir = inner
		rules.off = rules.off || rules.Ignores(name, true)
		rules = rules.enter(box, name, dir, has)
	}
	return rules
}

// namesBetween returns the names that lead from a folder to a path below it.
func namesBetween(top, path string) []string {
	return strings.FieldsFunc(path[len(top):], func(r rune) bool { return r == filepath.Separator })
}

// Ignores reports whether git ignores a name in the folder. It always ignores .git.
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
	if name != "" {
		r.dir = join(r.dir, name)
	}
	isTop := has(gitFolder)
	if isTop {
		r = r.startRepository(box, dir.Path())
	}
	if !r.off && has(ignoreName) {
		r = r.with(readBelow(dir, ignoreName))
	}
	if isTop && r.ignoresAnyName() && isHome(dir.Path()) {
		return Rules{partial: r.partial}
	}
	return r
}

// ignoresAnyName reports whether the rules ignore all that they do not list, as those of a
// repository of dotfiles do. Such rules say nothing about which files are worth a search.
func (r Rules) ignoresAnyName() bool { return r.Ignores("any name.at all", false) }

// readBelow reads the file that a chain of names leads to, following no link.
func readBelow(dir *sandbox.Dir, names ...string) ([]byte, error) {
	if len(names) > 1 {
		inner, err := dir.OpenDir(names[0])
		if err != nil {
			return nil, err
		}
		defer inner.Close()
		return readBelow(inner, names[1:]...)
	}
	return readLimited(dir.OpenAnyType(names[0]))
}

// readLimited reads and closes a file that has just been opened, or passes on the error of opening it.
func readLimited(file io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxIgnoreSize))
}

// An ignoreFile is the rules of one file, linked to those that it overrules.
type ignoreFile struct {
	outer *ignoreFile
	dir   string
	*ruleSet
}

// with adds an ignore file. One that is missing or forbidden hides nothing.
func (r Rules) with(content []byte, err error) Rules {
	r.partial = r.partial || isFault(err)
	if len(content) > 0 {
		r.last = &ignoreFile{outer: r.last, dir: r.dir, ruleSet: parseRules(content)}
	}
	return r
}

func (f *ignoreFile) pathTo(dir string) string { return strings.TrimPrefix(dir[len(f.dir):], "/") }

// ignores returns the verdict of the innermost file that has a rule for the name.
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
