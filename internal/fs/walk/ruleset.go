package walk

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/git-pkgs/gitignore"
)

// A ruleSet is the parsed content of an ignore file. It is safe for concurrent use,
// and builds its matchers only once a path fits a hint.
type ruleSet struct {
	text                 string
	hints                hints
	forFiles, forFolders func() *gitignore.Matcher
}

// longRuleSets spares parsing a long file again when it is read for each of many folders.
var longRuleSets [8]atomic.Pointer[ruleSet]

func parseRules(content []byte) *ruleSet {
	slot := &longRuleSets[len(content)%len(longRuleSets)]
	if known := slot.Load(); known != nil && known.text == string(content) {
		return known
	}
	text := string(content)
	parsed := &ruleSet{
		text: text, hints: hintsOf(text),
		forFiles:   sync.OnceValue(func() *gitignore.Matcher { return matcherOf(text) }),
		forFolders: sync.OnceValue(func() *gitignore.Matcher { return matcherOf(withoutFinalSlashes(text)) }),
	}
	if len(text) > 1<<10 {
		slot.Store(parsed)
	}
	return parsed
}

// matcherOf returns a matcher that judges a path's last name alone, as a file's. The folders
// above have been judged already, perhaps by other ignore files, so a last rule lets them all pass.
func matcherOf(rules string) *gitignore.Matcher {
	matcher := gitignore.New("")
	matcher.AddPatterns([]byte(rules+"\n!*/"), "")
	return matcher
}

// withoutFinalSlashes makes the rules that are for folders alone hold for any name.
func withoutFinalSlashes(rules string) string { return finalSlash().ReplaceAllString(rules, "$1") }

var finalSlash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(^|[^ \n])/[ \r]*$`) })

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

// mayMatch is false only if no rule can ignore the name in dir.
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
