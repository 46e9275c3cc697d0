package sandbox

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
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

// parseRules prepares the globs of [Policy.Deny], [Policy.Protect] or [Policy.Allow].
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
				parsed = append(parsed, newRule(text, QuoteGlob(realPath(glob))))
			}
			base, rest := doublestar.SplitPattern(glob)
			glob = strings.TrimSuffix(QuoteGlob(realPath(base)), "/") + "/" + rest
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

func literalRule(path string) rule { return newRule(path, QuoteGlob(path)) }

func newRule(text, glob string) rule {
	names := strings.Split(fold(glob), "/")
	for i, name := range names {
		if !strings.Contains(name, "*") { // trimming would widen *. to *
			names[i] = trimName(name)
		}
	}
	last := names[len(names)-1]
	return rule{text: text, glob: strings.Join(names, "/"), last: last, literal: !strings.ContainsAny(last, globSyntax)}
}

const globSyntax = `*?[]{}\`

// QuoteGlob returns the glob that matches only the path.
func QuoteGlob(path string) string { return globQuoter.Replace(filepath.ToSlash(path)) }

var globQuoter = strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`, `\`, `\\`)

// match returns the text of the first rule that matches a folded name in dir, or "".
func (rs rules) match(dir, name string) string {
	for i := range rs {
		r := &rs[i]
		if r.literal && r.last != name || !r.literal && !doublestar.MatchUnvalidated(r.last, name) {
			continue
		}
		anywhere := strings.TrimPrefix(r.glob, "**/") == r.last
		if anywhere || doublestar.MatchUnvalidated(r.glob, foldPath(join(dir, name))) {
			return r.text
		}
	}
	return ""
}

// leadingThrough returns the text of the first rule that leads through the folder to
// something below it, or "". Renaming such a folder would change what the rule covers.
func (rs rules) leadingThrough(dir string) string {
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
