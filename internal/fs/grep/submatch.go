package grep

import (
	"bytes"
	"context"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/mcptrio/mcptrio/internal/fs/text"
)

// A submatcher finds matches and their groups as package regexp does, except that \b and \B
// know every script, no match splits a letter, and a context can stop it. It belongs to one [Replacer].
// It follows all the ways through a program at once, as in
// Pike's algorithm, so one match costs at most one pass over the line.
type submatcher struct {
	ctx      context.Context
	program  *syntax.Prog
	noGroups []int
	prefix   []byte // with which every match starts
	// wholeLetters means that no match ends between a letter and its combining mark.
	wholeLetters bool

	steps   int   // characters read so far
	reached []int // by instruction, the last step that came to it
	// The threads that wait for this character and for the next, the preferred ones first.
	current, next []thread
}

// A thread is one way through the program.
type thread struct {
	pc     uint32
	start  int
	groups []int // shared between threads, so copied before a change
}

// A position is a place in a line, with the characters on either side.
type position struct {
	at            int
	before, after rune
	inLetter      bool // no match may end here
}

func newSubmatcher(ctx context.Context, program *syntax.Prog, groups int) *submatcher {
	prefix, _ := program.Prefix()
	return &submatcher{ctx: ctx, program: program, prefix: []byte(prefix), noGroups: slices.Repeat([]int{-1}, 2*(groups+1)), reached: make([]int, len(program.Inst))}
}

// findAll is [regexp.Regexp.FindAllSubmatchIndex]. It stops short if the context ends.
func (m *submatcher) findAll(line []byte, limit int) (matches [][]int) {
	lastEnd := -1
	for from := 0; from <= len(line) && len(matches) < limit; {
		match := m.find(line, from)
		if match == nil {
			break
		}
		if match[1] != lastEnd { // An empty match right after another does not count.
			matches = append(matches, match)
		}
		from, lastEnd = match[1], match[1]
		if match[0] == match[1] {
			_, width := utf8.DecodeRune(line[from:])
			from += max(width, 1)
		}
	}
	return matches
}

// find returns the leftmost match that starts at or after from, or nil.
func (m *submatcher) find(line []byte, from int) (match []int) {
	const stepsBetweenChecks = 1024
	skipped := bytes.Index(line[from:], m.prefix)
	if skipped < 0 {
		return nil
	}
	here := position{at: from + skipped, before: lineEdge}
	if here.at > 0 {
		here.before, _ = utf8.DecodeLastRune(line[:here.at])
	}
	m.next = m.next[:0]
	for here.at <= len(line) && (match == nil || len(m.next) > 0) {
		m.steps++
		if m.steps%stepsBetweenChecks == 0 && m.ctx.Err() != nil {
			return nil
		}
		var width int
		here.after, width = utf8.DecodeRune(line[here.at:])
		if width == 0 {
			here.after, width = lineEdge, 1
		}
		here.inLetter = m.wholeLetters && here.after >= utf8.RuneSelf && text.SplitsLetter(line, here.at)
		m.current, m.next = m.next, m.current[:0]
		if match == nil {
			m.current = append(m.current, thread{uint32(m.program.Start), here.at, m.noGroups})
		}
		for _, t := range m.current {
			if found := m.advance(t, here); found != nil {
				match = found
				break // Only the threads that are preferred to this one go on.
			}
		}
		here.at += width
		here.before = here.after
	}
	return match
}

// advance takes a thread over one character. It returns the groups if the thread matches before it.
func (m *submatcher) advance(t thread, here position) []int {
	for m.reached[t.pc] != m.steps {
		m.reached[t.pc] = m.steps
		inst := &m.program.Inst[t.pc]
		t.pc = inst.Out
		switch inst.Op {
		case syntax.InstMatch:
			if here.inLetter {
				return nil
			}
			return append([]int{t.start, here.at}, t.groups[2:]...)
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			if match := m.advance(t, here); match != nil {
				return match
			}
			t.pc = inst.Arg
		case syntax.InstCapture:
			t.groups = slices.Clone(t.groups)
			t.groups[inst.Arg] = here.at
		case syntax.InstEmptyWidth:
			if !inst.MatchEmptyWidth(asciiProxy(here.before), asciiProxy(here.after)) {
				return nil
			}
		default: // An instruction that matches one character, or InstFail, which matches none.
			if inst.MatchRune(here.after) {
				m.next = append(m.next, t)
			}
			return nil
		}
	}
	return nil
}
