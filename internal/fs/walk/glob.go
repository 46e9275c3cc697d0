package walk

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Glob picks out paths below the start of a walk. The zero value matches them all.
// It never changes, so it is safe for concurrent use. A walk derives from it, for
// each folder, the glob that is left to match there.
type Glob struct {
	segments  []*segment // those that a name in this folder may match
	selective bool       // false for the glob that matches everything
	word      string     // in lower case; a name that holds it matches, whatever the segments say
	dirOnly   bool
	negated   bool
}

// anyDepth is the segment that matches any number of names.
const anyDepth = "**"

// A segment is the part of a glob that matches one name.
type segment struct {
	text      string // as typed
	pattern   string // in doublestar's syntax
	orLiteral string // the pattern, in which brackets and braces also stand for themselves
	suffix    string // in lower case; most names fail on this alone
	exact     bool   // only the name that equals text matches
	final     bool   // a name that matches completes the glob
	next      *segment
}

// ParseGlob reads a doublestar glob. With no slash it matches a name at any
// depth. A final slash asks for folders, and a leading ! for all that does not match.
//
// Case counts between brackets, and in a glob that has a capital letter outside its extension.
// In a folder that has an entry with a segment's very name, such as [id], the segment matches only that.
func ParseGlob(text string) (Glob, error) {
	pattern, negated := strings.CutPrefix(sandbox.LookAlike(text), "!")
	pattern, dirOnly := strings.CutSuffix(pattern, "/")
	if !doublestar.ValidatePattern(pattern) {
		return Glob{}, fmt.Errorf(`%.200q is not a usable glob; write one such as *.go, src/**/*.{ts,tsx} or \[id\]/*.js`, text)
	}
	if hasTooManyCombinations(pattern) {
		return Glob{}, fmt.Errorf("the braces of %.200q make more than %d combinations; use * for some of them", text, maxCombinations)
	}
	g := Glob{selective: pattern != "", dirOnly: dirOnly, negated: negated}
	if !strings.Contains(pattern, "/") {
		pattern = anyDepth + "/" + pattern
	}
	caseSensitive := strings.ContainsFunc(replaceExtensions(pattern, strings.ToLower), unicode.IsUpper)
	for _, branch := range expandPaths(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")) {
		g.add(parseSegments(branch, caseSensitive))
	}
	return g, nil
}

// parseSegments returns the first segment of a pattern that has no slash between braces.
func parseSegments(pattern string, caseSensitive bool) (next *segment) {
	for _, text := range slices.Backward(splitOutsideBraces(pattern, "/")) {
		foldCase := inEitherCase
		if caseSensitive && next == nil {
			foldCase = extensionInEitherCase
		} else if caseSensitive {
			foldCase = func(text string) string { return text }
		}
		next = &segment{
			text:      text,
			pattern:   foldCase(text),
			orLiteral: foldCase(withLiteralGroups(text)),
			suffix:    strings.ToLower(text[strings.LastIndexAny(text, `*?[]{}\`)+1:]),
			final:     next == nil || next.text == anyDepth && next.final,
			next:      next,
		}
	}
	return next
}

// ParseSearch is [ParseGlob], except that text with no wildcard or slash also matches inside names, in either case.
func ParseSearch(text string) (Glob, error) {
	g, err := ParseGlob(text)
	if !strings.ContainsAny(text, `*?/\`) && !g.negated {
		g.word = strings.ToLower(sandbox.LookAlike(text))
	}
	return g, err
}

// Match reports whether the glob matches a name in dir, which is a [Folder.Path].
// It goes by the path alone, whereas a walk also knows what else each folder holds.
func (g Glob) Match(dir, name string, isDir bool) bool {
	for folder := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		g = g.below(folder)
	}
	return g.matches(name, isDir)
}

// matches reports whether the glob matches a name in its own folder.
func (g Glob) matches(name string, isDir bool) bool {
	if !g.selective {
		return true
	}
	name = sandbox.LookAlike(name)
	if g.word != "" && strings.Contains(strings.ToLower(name), g.word) {
		return true
	}
	completes := func(s *segment) bool { return s.final && s.matches(name) }
	return g.negated != ((isDir || !g.dirOnly) && slices.ContainsFunc(g.segments, completes))
}

// leadsThrough reports whether a subfolder can be a match or hold one.
func (g Glob) leadsThrough(name string) bool {
	name = sandbox.LookAlike(name)
	return !g.selective || g.negated || slices.ContainsFunc(g.segments, func(s *segment) bool { return s.matches(name) })
}

// below returns what is left of the glob in a subfolder.
func (g Glob) below(name string) Glob {
	rest := g
	rest.segments = nil
	for _, s := range g.segments {
		if s.text == anyDepth {
			rest.add(s)
		} else if s.next != nil && s.matches(sandbox.LookAlike(name)) {
			rest.add(s.next)
		}
	}
	return rest
}

// among returns the glob for a folder with these entries, in which a segment that names one matches no other.
func (g Glob) among(entries []sandbox.DirEntry) Glob {
	g.segments = slices.Clone(g.segments)
	for i, s := range g.segments {
		isNamed := func(e sandbox.DirEntry) bool { return sandbox.LookAlike(e.Name) == s.text }
		if !strings.Contains(s.text, "*") && slices.ContainsFunc(entries, isNamed) {
			g.segments[i] = &segment{text: s.text, exact: true, final: s.final, next: s.next}
		}
	}
	return g
}

// add lets a name match a segment and, since ** can stand for no name, the one after a **.
func (g *Glob) add(s *segment) {
	if s == nil || slices.Contains(g.segments, s) {
		return
	}
	g.segments = append(g.segments, s)
	if s.text == anyDepth {
		g.add(s.next)
	}
}

func (s *segment) matches(name string) bool {
	if s.exact || !strings.HasSuffix(strings.ToLower(name), s.suffix) {
		return name == s.text
	}
	return doublestar.MatchUnvalidated(s.pattern, name) || strings.ContainsAny(name, "[{") && doublestar.MatchUnvalidated(s.orLiteral, name)
}
