package sandbox

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A rule is one glob of a policy, prepared for folded absolute paths.
type rule struct {
	text    string // as it was written
	glob    string
	last    string // glob's final element, which rejects most names without building their path
	literal bool   // last has no wildcard
}

type rules []rule

var slashInBraces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^}]*/`) })

func parseRules(globs []string) (rules, error) {
	var parsed rules
	for _, text := range globs {
		glob, err := expandHome(text)
		if err != nil {
			return nil, err
		}
		absolute := filepath.IsAbs(glob)
		glob = trimGlob(filepath.ToSlash(glob))
		if glob == "" || !doublestar.ValidatePattern(glob) || strings.Contains(glob, "{") && slashInBraces().MatchString(glob) {
			return nil, fmt.Errorf("%q is not a usable glob; write one such as *.pem or config/secrets, with no / inside braces", text)
		}
		if absolute {
			if !strings.ContainsAny(glob, globSyntax) { // it may name a link, and mean what that leads to
				parsed = append(parsed, newRule(text, quoteGlob(realPath(glob))))
			}
			base, rest := doublestar.SplitPattern(glob)
			glob = strings.TrimSuffix(quoteGlob(realPath(base)), "/") + "/" + rest
		} else {
			glob = "**/" + strings.TrimPrefix(glob, "**/")
		}
		parsed = append(parsed, newRule(text, glob))
	}
	return parsed, nil
}

// trimGlob drops what adds nothing, since a rule covers all below what it matches.
func trimGlob(glob string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/"), "/**")
}

func literalRule(path string) rule { return newRule(path, quoteGlob(path)) }

func newRule(text, glob string) rule {
	names := strings.Split(fold(glob), "/")
	for i, name := range names {
		if !strings.Contains(name, "*") { // trimming would widen *. to *
			names[i] = trimName(name)
		}
	}
	glob = strings.Join(names, "/")
	last := glob[strings.LastIndexByte(glob, '/')+1:]
	return rule{text: text, glob: glob, last: last, literal: !strings.ContainsAny(last, globSyntax)}
}

const globSyntax = `*?[]{}\`

func quoteGlob(path string) string {
	var quoted strings.Builder
	for _, b := range []byte(filepath.ToSlash(path)) {
		if strings.IndexByte(globSyntax, b) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(b)
	}
	return quoted.String()
}

// match returns the text of the first rule that matches a folded name in dir, or "".
func (rs rules) match(dir, name string) string {
	for i := range rs {
		r := &rs[i]
		if r.literal && r.last != name || !r.literal && !doublestar.MatchUnvalidated(r.last, name) {
			continue
		}
		if len(r.glob) == len("**/")+len(r.last) && r.glob[0] == '*' || doublestar.MatchUnvalidated(r.glob, foldPath(join(dir, name))) {
			return r.text
		}
	}
	return ""
}

// through returns the text of the first rule that leads through the folder to
// something below it, or "". Renaming such a folder would change what the rule covers.
func (rs rules) through(dir string) string {
	dir = foldPath(dir)
	for _, r := range rs {
		for i := 1; i < len(r.glob); i++ {
			if r.glob[i] == '/' && r.glob[:i] != "**" && doublestar.MatchUnvalidated(r.glob[:i], dir) {
				return r.text
			}
		}
	}
	return ""
}

// foldPath is foldName for each name of a path.
func foldPath(path string) string {
	path = fold(filepath.ToSlash(path))
	if !strings.Contains(path, "./") && !strings.Contains(path, " /") {
		return trimName(path)
	}
	return strings.Join(mapped(strings.Split(path, "/"), trimName), "/")
}

func foldName(name string) string { return trimName(fold(name)) }

// trimName drops the trailing dots and spaces that FAT and NTFS ignore.
func trimName(name string) string {
	for len(name) > 1 && (name[len(name)-1] == '.' || name[len(name)-1] == ' ') {
		name = name[:len(name)-1]
	}
	return name
}

// fold maps together the spellings that some file system, or a reader, takes for one name.
// It applies everywhere, since any system can mount a disk that ignores case.
func fold(name string) string {
	upper := false
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return norm.NFC.String(cases.Fold().String(LookAlike(name)))
		}
		upper = upper || name[i]-'A' <= 'Z'-'A'
	}
	if upper {
		return strings.ToLower(name)
	}
	return name
}
