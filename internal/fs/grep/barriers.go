package grep

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// barriers are the bytes that no match can hold. Round a literal, only the text
// between two of them need be tried, which in a minified file is far less than the line.
// A nil set has none but the line's end.
type barriers [256]bool

func barriersOf(program *syntax.Prog) *barriers {
	var set barriers
	for r := range rune(utf8.RuneSelf) {
		isLineEnd := r == '\n' || r == '\r' // which the automaton reads together
		set[r] = !isLineEnd && !slices.ContainsFunc(program.Inst, func(inst syntax.Inst) bool { return inst.MatchRune(r) })
	}
	if set == (barriers{}) {
		return nil
	}
	set['\n'] = true
	return &set
}

// around returns the stretch in which a match that covers at must lie. It includes
// the barrier at either end, since assertions such as \b and ^ look at those.
func (set *barriers) around(chunk []byte, at int) (start, end int) {
	if set == nil {
		return lineAround(chunk, at)
	}
	start, end = at, at
	for start > 0 && !set[chunk[start]] {
		start--
	}
	for !set[chunk[end]] {
		end++
	}
	return start, end + 1
}
