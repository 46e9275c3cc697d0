package grep

import (
	"bytes"
	"context"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// An automaton runs regexp's own program as a DFA whose states are made when
// the text first needs them. It only says whether a line matches, and in return
// takes one table look-up a byte, where regexp follows every thread at every byte.
// It belongs to one scanner, and its memory is bounded by maxAutomatonBytes.
type automaton struct {
	ctx     context.Context
	program *syntax.Prog
	words   bool // the program has \b or \B

	table  []state            // the move from a state on a byte is at their sum
	wide   map[[2]int32]state // the moves on characters past ASCII
	keys   []string           // for each state, its last character and waiting instructions
	states map[string]state
	size   int // of all these, roughly, in bytes

	reached []bool // scratch space, by instruction
}

// A state is where its row of the table starts, or one of the negative outcomes.
type state int32

const (
	lineStart state = 0
	unknown   state = -1
	matched   state = -2
	dead      state = -3 // nothing more on this line can match
)

const (
	rowSize           = 256
	maxAutomatonBytes = 4 << 20 // past which it forgets everything and starts again
	lineEdge          = -1      // the character before and after a line
)

func newAutomaton(ctx context.Context, program *syntax.Prog) *automaton {
	a := &automaton{ctx: ctx, program: program, words: hasWordBoundary(program), reached: make([]bool, len(program.Inst))}
	a.reset()
	return a
}

// reset drops every state but lineStart.
func (a *automaton) reset() {
	a.table, a.keys, a.size = a.table[:0], nil, 0
	a.wide, a.states = map[[2]int32]state{}, map[string]state{}
	a.stateFor("\n")
}

// run feeds text[at:end] to the automaton, and may look a few bytes past end.
// It returns matched and the place where a match ends, or else the state and place to go on from.
func (a *automaton) run(now state, text []byte, at, end int) (state, int) {
	for at < end {
		var n int
		now, n = follow(a.table, now, text[at:end])
		at += n
		if at == end {
			break
		}
		next, width := a.table[int(now)+int(text[at])], 1
		if next == unknown {
			if a.size > maxAutomatonBytes {
				if a.ctx.Err() != nil { // making states is the only slow work here
					return lineStart, end
				}
				key := a.keys[now/rowSize]
				a.reset()
				now = a.stateFor(key)
			}
			next, width = a.move(now, text[at:])
		}
		switch next {
		case matched:
			return matched, at
		case dead:
			width = bytes.IndexByte(text[at:end], '\n') + 1
			if width == 0 {
				return a.stateFor(" "), end
			}
			next = lineStart
		}
		now = next
		at += width
	}
	return now, at
}

// follow takes the moves that lead to a known state, and returns the last state and how many there were.
func follow(table []state, from state, text []byte) (state, int) {
	now := int(from)
	for i, b := range text {
		next := int(table[int(b):][now]) // sliced first, so that no addition waits for the last move
		if next < 0 {
			return state(now), i
		}
		now = next
	}
	return state(now), len(text)
}

// move returns where the first character of text leads, and remembers that.
func (a *automaton) move(from state, text []byte) (to state, width int) {
	r, width := utf8.DecodeRune(text)
	switch {
	case r == '\r' && len(text) > 1 && text[1] == '\n':
		return from, 1
	case r == '\r' || r >= utf8.RuneSelf: // one byte does not tell what these are
		to, known := a.wide[[2]int32{int32(from), r}]
		if !known {
			to = a.step(from, r)
			a.wide[[2]int32{int32(from), r}] = to
			a.size += 32
		}
		return to, width
	case r == '\n':
		r = lineEdge
	}
	to = a.step(from, r)
	a.table[int(from)+int(text[0])] = to
	return to, 1
}

// step advances every thread over one character. Assertions such as \b and $
// depend on that character, so threads wait in front of them until now.
func (a *automaton) step(from state, r rune) state {
	key := a.keys[from/rowSize]
	previous := rune(key[0])
	if from == lineStart {
		previous = lineEdge
	}
	stack := []uint32{uint32(a.program.Start)} // A match can start anywhere.
	for i := 1; i < len(key); i += 2 {
		stack = append(stack, uint32(key[i])|uint32(key[i+1])<<8)
	}
	clear(a.reached)
	var waiting []uint32
	for len(stack) > 0 {
		pc := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if a.reached[pc] {
			continue
		}
		a.reached[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if inst.MatchEmptyWidth(previous, asciiProxy(r)) {
				stack = append(stack, inst.Out)
			}
		default: // An instruction that matches one character, or InstFail, which matches none.
			if inst.MatchRune(r) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	if r == lineEdge {
		return lineStart
	} else if waiting == nil && a.program.StartCond()&(syntax.EmptyBeginText|syntax.EmptyBeginLine) != 0 {
		return dead
	}
	next := []byte{' '} // assertions ask only whether the last character was part of a word
	if a.words && syntax.IsWordChar(asciiProxy(r)) {
		next[0] = 'a'
	}
	slices.Sort(waiting)
	for _, pc := range slices.Compact(waiting) {
		next = binary.LittleEndian.AppendUint16(next, uint16(pc)) // see maxInstructions
	}
	return a.stateFor(string(next))
}

// stateFor returns the state with a key, which it adds if it is new.
func (a *automaton) stateFor(key string) state {
	s, known := a.states[key]
	if !known {
		s = state(len(a.table))
		a.table = append(a.table, slices.Repeat([]state{unknown}, rowSize)...)
		a.keys = append(a.keys, key)
		a.states[key] = s
		a.size += 4*rowSize + len(key)
	}
	return s
}
