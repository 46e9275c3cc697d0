package grep

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// literals say what text a line must hold to match a pattern.
type literals struct {
	// needs are sets of strings, the most selective first. A match holds a string from every set.
	needs [][]string
	// folded means that the strings are in lower case, and stand for ASCII letters
	// of either case. A line that holds one of nonASCIIFolds may match without them.
	folded bool
	// onlyASCII means that the strings leave out all other characters.
	onlyASCII bool
}

// nonASCIIFolds are the long s and the Kelvin sign, which match s and k when case is ignored.
var nonASCIIFolds = []string{"\u017f", "\u212a"}

const (
	maxNeeds     = 6
	maxClassSize = 4   // of a character class that is spelled out
	maxProduct   = 16  // strings made by combining two sets
	maxStrings   = 512 // in any set
	maxLength    = 64  // past which a string is no more selective
)

func literalsOf(re *syntax.Regexp) literals {
	l := literals{folded: anyLiteral(re, func(re *syntax.Regexp) bool { return re.Flags&syntax.FoldCase != 0 })}
	l.needs = l.analyse(re).needs
	return l
}

// facts are what is known about a part of a pattern.
type facts struct {
	exact []string // all that it can match, or nil if that is too much
	needs [][]string
}

// newFacts keeps the most selective of the needs, of which the exact strings are one.
func newFacts(exact []string, needs ...[]string) facts {
	exact = distinct(exact)
	if len(exact) > maxStrings {
		exact = nil
	}
	needs = slices.DeleteFunc(append(needs, exact), func(set []string) bool { return len(set) == 0 || len(set) > maxStrings || shortest(set) == 0 })
	slices.SortFunc(needs, func(a, b []string) int {
		return cmp.Or(min(shortest(b), 8)-min(shortest(a), 8), len(a)-len(b), shortest(b)-shortest(a), slices.Compare(a, b))
	})
	needs = slices.CompactFunc(needs, slices.Equal)
	return facts{exact, needs[:min(len(needs), maxNeeds)]}
}

func distinct(set []string) []string { return slices.Compact(slices.Sorted(slices.Values(set))) }

func shortest(set []string) int {
	return len(slices.MinFunc(set, func(a, b string) int { return len(a) - len(b) }))
}

func (l literals) analyse(re *syntax.Regexp) facts {
	var parts []facts
	for _, sub := range re.Sub {
		parts = append(parts, l.analyse(sub))
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			cases := []rune{r}
			for other := unicode.SimpleFold(r); other != r && re.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
				cases = append(cases, other)
			}
			parts = append(parts, facts{exact: l.spell(cases)})
		}
		return sequence(parts)
	case syntax.OpCharClass:
		var members []rune
		for bounds := range slices.Chunk(re.Rune, 2) {
			if len(members)+int(bounds[1]-bounds[0]) >= maxClassSize {
				return facts{}
			}
			for r := bounds[0]; r <= bounds[1]; r++ {
				members = append(members, r)
			}
		}
		return newFacts(l.spell(members))
	case syntax.OpConcat, syntax.OpCapture:
		return sequence(parts)
	case syntax.OpAlternate:
		return choice(parts)
	case syntax.OpQuest:
		return choice(append(parts, facts{exact: []string{""}}))
	case syntax.OpPlus:
		return facts{needs: parts[0].needs}
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return facts{exact: []string{""}}
	default:
		return facts{}
	}
}

// spell returns the strings to look for in place of some characters, or nil if they cannot be looked for.
func (l literals) spell(runes []rune) (set []string) {
	for _, r := range runes {
		if l.folded && (r < utf8.RuneSelf || slices.Contains(nonASCIIFolds, string(r))) {
			r = unicode.ToLower(unicode.ToUpper(r))
		}
		if r == utf8.RuneError || l.onlyASCII && r >= utf8.RuneSelf { // U+FFFD also matches any invalid byte.
			return nil
		}
		set = append(set, string(r))
	}
	return distinct(set)
}

// sequence joins the exact strings of neighbouring parts, for as long as they stay few.
func sequence(parts []facts) facts {
	var needs [][]string
	run, whole := []string{""}, true
	for _, part := range parts {
		needs = append(needs, part.needs...)
		size := len(run) * len(part.exact)
		if size == 0 || size > max(maxProduct, len(run), len(part.exact)) || len(run[0]) > maxLength {
			needs = append(needs, run)
			whole = false
			run = part.exact
			if run == nil {
				run = []string{""}
			}
			continue
		}
		joined := make([]string, 0, size)
		for _, start := range run {
			for _, end := range part.exact {
				joined = append(joined, start+end)
			}
		}
		run = joined
	}
	if whole {
		return newFacts(run, needs...)
	}
	return newFacts(nil, append(needs, run)...)
}

// choice returns the facts of an alternation, which needs the best set of one branch or another.
func choice(branches []facts) facts {
	var exact, need []string
	if !slices.ContainsFunc(branches, func(b facts) bool { return b.exact == nil }) {
		for _, branch := range branches {
			exact = append(exact, branch.exact...)
		}
	}
	for _, branch := range branches {
		if len(branch.needs) == 0 {
			return newFacts(exact)
		}
		need = append(need, branch.needs[0]...)
	}
	return newFacts(exact, distinct(need))
}
