package walk

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"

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
	rules := Rules{}.enter(box, "", dir, mayHold(dir))
	rules.descend(box, dir, path[len(top):], func(_ string, inner Rules) { rules = inner })
	return rules
}

// Down visits each folder on the way from the rules' own to one below it, with what [RulesIn]
// gives there. Both are real paths. It reads no ignore file that the rules already hold.
func (r Rules) Down(box *sandbox.Sandbox, from, to string, visit func(path string, rules Rules)) {
	dir, err := box.OpenDir(from)
	if err != nil {
		visit(to, Rules{partial: isFault(err)})
		return
	}
	r.descend(box, dir, to[len(from):], visit)
}

// descend closes dir. If a folder cannot be opened, its last visit is to the end of the way, with no rules.
func (r Rules) descend(box *sandbox.Sandbox, dir *sandbox.Dir, way string, visit func(string, Rules)) {
	defer func() { _ = dir.Close() }()
	end := filepath.Join(dir.Path(), way)
	for name := range strings.FieldsFuncSeq(way, func(r rune) bool { return r == filepath.Separator }) {
		inner, err := dir.OpenDir(name)
		if err != nil {
			visit(end, Rules{partial: isFault(err)})
			return
		}
		_ = dir.Close()
		dir, r.off = inner, r.off || r.Ignores(name, true)
		r = r.enter(box, name, dir, mayHold(dir))
		visit(dir.Path(), r)
	}
}

func mayHold(dir *sandbox.Dir) func(name string) bool {
	return func(name string) bool {
		_, err := dir.Stat(name)
		return err == nil || name == ignoreName // which Stat refuses if the policy lists types
	}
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
	outer                *ignoreFile
	dir                  string
	hints                hints
	forFiles, forFolders func() *gitignore.Matcher
}

// with adds an ignore file. One that is missing or forbidden hides nothing.
func (r Rules) with(content []byte, err error) Rules {
	if r.partial = r.partial || isFault(err); len(content) == 0 {
		return r
	}
	rules := string(content)
	r.last = &ignoreFile{
		outer: r.last, dir: r.dir, hints: hintsOf(rules),
		forFiles:   sync.OnceValue(func() *gitignore.Matcher { return matcherOf(rules) }),
		forFolders: sync.OnceValue(func() *gitignore.Matcher { return matcherOf(withoutFinalSlashes(rules)) }),
	}
	return r
}

// matcherOf returns a matcher that judges a path's last name alone, as a file's. The folders
// above have been judged already, perhaps by other ignore files, so a last rule lets them all pass.
func matcherOf(rules string) *gitignore.Matcher {
	matcher := gitignore.New("")
	matcher.AddPatterns([]byte(rules+"\n!*/"), "")
	return matcher
}

// withoutFinalSlashes makes the rules that are for folders alone hold for any name.
func withoutFinalSlashes(rules string) string {
	lines := strings.Split(rules, "\n")
	for i, line := range lines {
		if rule, ok := strings.CutSuffix(strings.TrimRight(line, " \r"), "/"); ok && !strings.HasSuffix(rule, " ") {
			lines[i] = rule
		}
	}
	return strings.Join(lines, "\n")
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

// A hint is the plain text of one rule, which a path must have to match it.
// The matcher tries every rule on a path, at many times the cost of the
// walk, so it is asked only about paths that fit a hint.
type hint struct {
	anchored bool     // the rule is about the path, not the name alone
	pieces   []string // what lies between wildcards; the first starts the path and the last ends it
}

// hints are filed by the byte that a match ends in, or under 0 if that can be any.
type hints map[byte][]hint

func hintsOf(content string) hints {
	all := hints{}
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		line = strings.TrimSuffix(strings.TrimRight(line, " "), "/")
		if line == "" || line[0] == '#' || line[0] == '!' { // a negation ignores nothing
			continue
		}
		h := hint{anchored: strings.Contains(line, "/")}
		if from, to := strings.IndexAny(line, `[\`), strings.LastIndexAny(line, `]\`); from >= 0 {
			line = line[:from] + "*" + line[max(from, to)+1:]
		}
		for piece := range strings.SplitSeq(strings.ReplaceAll(line, "?", "*"), "*") {
			h.pieces = append(h.pieces, strings.Trim(piece, "/")) // ** can match without its slashes
		}
		var key byte
		if tail := h.pieces[len(h.pieces)-1]; tail != "" {
			key = tail[len(tail)-1]
		}
		all[key] = append(all[key], h)
	}
	return all
}

func (all hints) mayMatch(dir, name string) bool {
	var path string
	fits := func(h hint) bool {
		subject := name
		if h.anchored {
			if path == "" {
				path = join(dir, name)
			}
			subject = path
		}
		return strings.HasSuffix(subject, h.pieces[len(h.pieces)-1]) && strings.HasPrefix(subject, h.pieces[0]) &&
			!slices.ContainsFunc(h.pieces, func(piece string) bool { return !strings.Contains(subject, piece) })
	}
	return slices.ContainsFunc(all[name[len(name)-1]], fits) || slices.ContainsFunc(all[0], fits)
}
