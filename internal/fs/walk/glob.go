package walk

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Glob picks out paths below the start of a walk. The zero value matches them all.
type Glob struct {
	pattern string // in doublestar's syntax
	// orLiteral is pattern, in which brackets and braces also stand for themselves, as in app/[id]/*.tsx.
	orLiteral string
	word      string // in lower case; a name that holds it matches, whatever pattern says
	byName    bool   // pattern is for the last name alone, at any depth
	dirOnly   bool
	negated   bool
	// Every match lies in the folder base and ends in tail, once it is in lower case. Most paths fail on these alone.
	base, tail string
}

const globSyntax = `*?[]{}\`

// maxCombinations bounds the work for one name, which is matched against each in turn.
const maxCombinations = 1000

// ParseGlob reads a doublestar glob. With no slash it matches a name at any
// depth. A final slash asks for folders, and a leading ! for all that does not match.
// Letters match in either case, except between brackets.
func ParseGlob(text string) (Glob, error) {
	var g Glob
	g.pattern, g.negated = strings.CutPrefix(sandbox.LookAlike(text), "!")
	g.pattern, g.dirOnly = strings.CutSuffix(g.pattern, "/")
	if name := strings.TrimPrefix(g.pattern, "**/"); !strings.Contains(name, "/") {
		g.pattern, g.byName = name, true
	} else {
		g.pattern = strings.TrimPrefix(strings.TrimPrefix(g.pattern, "./"), "/")
		if base, _ := doublestar.SplitPattern(g.pattern); base != "." && !strings.Contains(g.pattern, `\`) {
			g.base = strings.ToLower(base) + "/"
		}
	}
	if !doublestar.ValidatePattern(g.pattern) {
		return g, fmt.Errorf(`%.200q is not a usable glob; write one such as *.go, src/**/*.{ts,tsx} or \[id\]/*.js`, text)
	}
	if hasTooManyCombinations(g.pattern) {
		return g, fmt.Errorf("the braces of %.200q make more than %d combinations; use * for some of them", text, maxCombinations)
	}
	g.tail = strings.ToLower(g.pattern[strings.LastIndexAny(g.pattern, globSyntax+"/")+1:])
	g.orLiteral = withLiteralGroups(g.pattern)
	if hasTooManyCombinations(g.orLiteral) {
		g.orLiteral = quoteGroups.Replace(g.pattern)
	}
	g.pattern, g.orLiteral = inEitherCase(g.pattern), inEitherCase(g.orLiteral)
	return g, nil
}

func hasTooManyCombinations(pattern string) bool {
	combinations := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		combinations *= max(strings.Count(group, ",")+1, 2)
		if combinations > maxCombinations {
			return true
		}
	}
	return false
}

// cutToken cuts a character, an escape or a class from the start of a valid glob.
func cutToken(pattern string) (token, rest string) {
	_, end := utf8.DecodeRuneInString(pattern)
	switch pattern[0] {
	case '\\':
		_, width := utf8.DecodeRuneInString(pattern[end:])
		end += width
	case '[':
		for ; end < len(pattern)-1 && pattern[end] != ']'; end++ {
			if pattern[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(pattern))
	}
	return pattern[:end], pattern[end:]
}

// quoteGroups makes brackets, braces and commas plain text. Its first pairs keep the escapes that are there.
var quoteGroups = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `\]`, `\]`, `\{`, `\{`, `\}`, `\}`, `\,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`, `,`, `\,`)

// withLiteralGroups gives each class and each pair of braces one more alternative: its own text.
func withLiteralGroups(pattern string) string {
	var result strings.Builder
	var opened []string // the pattern from each brace that is still open
	for pattern != "" {
		token, rest := cutToken(pattern)
		switch {
		case token[0] == '[':
			members := quoteGroups.Replace(token[1 : len(token)-1])
			token = "{[" + members + "]," + quoteGroups.Replace(token) + "}"
		case token == "{":
			opened = append(opened, pattern)
		case token == "}" && len(opened) > 0:
			group := strings.TrimSuffix(opened[len(opened)-1], rest)
			opened = opened[:len(opened)-1]
			token = "," + quoteGroups.Replace(group) + "}"
		}
		result.WriteString(token)
		pattern = rest
	}
	return result.String()
}

// inEitherCase turns each letter outside a class into a class of its cases.
func inEitherCase(pattern string) string {
	var result strings.Builder
	for pattern != "" {
		var token string
		token, pattern = cutToken(pattern)
		if r, _ := utf8.DecodeRuneInString(token); unicode.ToLower(r) != unicode.ToUpper(r) {
			token = string([]rune{'[', r, unicode.ToLower(r), unicode.ToUpper(r), ']'})
		}
		result.WriteString(token)
	}
	return result.String()
}

// ParseSearch is [ParseGlob], except that text with no wildcard or slash also matches inside names.
func ParseSearch(text string) (Glob, error) {
	g, err := ParseGlob(text)
	if !strings.ContainsAny(text, `*?/\`) && !g.negated {
		g.word = strings.ToLower(sandbox.LookAlike(text))
	}
	return g, err
}

// Match reports whether the glob matches a name in dir, which is a [Folder.Path].
func (g *Glob) Match(dir, name string, isDir bool) bool {
	if g.pattern == "" {
		return true
	}
	name = asTyped(name)
	lower := strings.ToLower(name)
	switch {
	case g.word != "" && strings.Contains(lower, g.word):
		return true
	case g.dirOnly && !isDir, !strings.HasSuffix(lower, g.tail):
		return g.negated
	case !g.byName:
		name = join(asTyped(dir), name)
	}
	matches := doublestar.MatchUnvalidated(g.pattern, name) || strings.ContainsAny(name, "[{") && doublestar.MatchUnvalidated(g.orLiteral, name)
	return matches != g.negated
}

// leadsThrough reports whether a subfolder of dir can be a match or hold one.
func (g *Glob) leadsThrough(dir, name string) bool {
	if g.base == "" || g.negated {
		return true
	}
	path := strings.ToLower(asTyped(join(dir, name))) + "/"
	return strings.HasPrefix(path, g.base) || strings.HasPrefix(g.base, path)
}

// asTyped is [sandbox.LookAlike], with a short cut for ASCII.
func asTyped(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return sandbox.LookAlike(name)
		}
	}
	return name
}
