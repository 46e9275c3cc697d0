// Package grep finds the lines of a tree that match a regular expression.
//
// Each stage spares the next most of its work. The index rules out files that
// lack the pattern's literals; a scan for those literals picks candidate places;
// and an automaton built from the pattern decides, as package regexp would
// if its \b, \d, \s and \w knew every script.
package grep

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/text"
)

// These bound the work that one byte of text can cost.
const maxPatternLength, maxInstructions = 16 << 10, 20_000

// maxRewrittenLength bounds the time to parse a pattern once its classes are spelled out.
const maxRewrittenLength = 512 << 10

var errTooComplex = errors.New("the pattern is too complex; use smaller repeat counts or fewer alternatives")

// A Pattern matches within one line, which excludes its LF or CRLF.
// [Compile] makes it. It never changes afterwards, so all workers of a search share it.
type Pattern struct {
	source   string
	program  *syntax.Prog
	barriers *barriers
	literals
	encodingCheck encodingCheck
}

// Compile reads a pattern in RE2 syntax or, if literal is set, as plain text.
func Compile(pattern string, literal, ignoreCase bool) (*Pattern, error) {
	if pattern == "" {
		return nil, errors.New("the pattern is empty; give text to look for, or ^ for every line")
	} else if len(pattern) > maxPatternLength {
		return nil, fmt.Errorf("the pattern has %d bytes, and the limit is %d; look for a part of it", len(pattern), maxPatternLength)
	}
	p := &Pattern{source: pattern}
	if literal {
		p.source = regexp.QuoteMeta(pattern)
	}
	if ignoreCase {
		p.source = "(?i)" + p.source
	}
	tree, err := syntax.Parse(p.source, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("%w. Patterns are RE2, with no look-around or back-references; for plain text, set literal=true", err)
	}
	if anyLiteral(tree, func(re *syntax.Regexp) bool { return slices.Contains(re.Rune, '\n') }) {
		return nil, errors.New(`the pattern holds a line break, but a match lies within one line. Use $ for a line's end, or edit_file to change several lines; for a backslash and an n, set literal=true`)
	}
	if !text.IsASCII(p.source) || !literal && strings.Contains(p.source, `\`) {
		p.source = withUnicode(p.source)
		if len(p.source) > maxRewrittenLength {
			return nil, errTooComplex
		}
		tree, err = syntax.Parse(p.source, syntax.Perl)
		if err != nil {
			return nil, errTooComplex
		}
	}
	tree = tree.Simplify()
	p.program, err = syntax.Compile(tree)
	if err != nil || len(p.program.Inst) > maxInstructions {
		return nil, errTooComplex
	}
	p.literals = literalsOf(tree)
	p.barriers = barriersOf(p.program)
	p.encodingCheck = newEncodingCheck(tree, p)
	return p, nil
}

func anyLiteral(re *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	return re.Op == syntax.OpLiteral && test(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return anyLiteral(sub, test) })
}
