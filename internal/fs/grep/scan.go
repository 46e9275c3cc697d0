package grep

import (
	"bytes"
	"context"
	"unicode/utf8"
)

// A scanner searches one file after another, on one goroutine. It keeps its buffer,
// its automaton and its byte counts between files, so a search pools its scanners.
type scanner struct {
	window
	prefilter prefilter
	barriers  *barriers
	automaton *automaton
	tally

	encodingCheck *encodingCheck
	tried         bool // the automaton has run on the current chunk
	uncertain     bool // the file's matches depend on an encoding that nobody has named
}

func newScanner(ctx context.Context, pattern *Pattern, span span) *scanner {
	return &scanner{
		span: span, prefilter: prefilter{literals: &pattern.literals},
		barriers: pattern.barriers, automaton: newAutomaton(ctx, pattern.program),
		encodingCheck: &pattern.encodingCheck,
	}
}

// scan searches the text that the window is open on. With an error, it returns what came before.
// With errNotUTF8, it returns what matches if the text is taken for UTF-8.
func (s *scanner) scan(ctx context.Context, limits Limits) (Found, error) {
	s.tally, s.uncertain = tally{Limits: limits}, false
	for len(s.text) > 0 && !s.done {
		end, err := lastLineStart(s.text), ctx.Err()
		switch {
		case err != nil:
		case end > 0:
			s.scanLines(s.text[:end])
			if s.checksEncoding() && (s.tried || !s.encodingCheck.prefiltered) {
				s.uncertain = s.dependsOnEncoding(s.text[:end])
			}
		case s.width < s.span.widest:
			err = s.resize(2 * s.width)
		default:
			end, err = s.scanLongLine(ctx)
		}
		if err == nil && !s.done {
			err = s.slide(end)
		}
		if err != nil {
			return s.found, err
		}
	}
	if s.uncertain {
		return s.found, errNotUTF8
	}
	return s.found, nil
}

func (s *scanner) checksEncoding() bool {
	return s.assumesUTF8 && s.encodingCheck.needed && !s.uncertain
}

// scanLines tells the tally of a chunk of whole lines.
func (s *scanner) scanLines(chunk []byte) {
	s.prefilter.start(chunk)
	s.tried = false
	for from := 0; from < len(chunk) && !s.done; {
		at := s.nextMatch(chunk, from)
		if at < 0 {
			if !s.last || s.after > 0 {
				s.pass(chunk[from:])
			}
			return
		}
		start, end := lineAround(chunk, at)
		if s.keeping() || s.after > 0 {
			s.pass(chunk[from:start])
		}
		s.match(chunk[start:end], at-start)
		from = end
	}
}

// nextMatch returns where a match ends on the first matching line from a line's start, or -1.
func (s *scanner) nextMatch(chunk []byte, from int) int {
	for from < len(chunk) {
		start, end := from, len(chunk)
		if s.prefilter.needles != nil {
			candidate := s.prefilter.find(chunk, from)
			if candidate == len(chunk) {
				break
			}
			start, end = s.barriers.around(chunk, candidate)
		}
		s.tried = true
		if outcome, at := s.automaton.run(lineStart, chunk, start, end); outcome == matched {
			return at
		}
		from = end
	}
	return -1
}

// lineAround returns the line that holds a place, with its newline.
func lineAround(chunk []byte, at int) (start, end int) {
	return lastLineStart(chunk[:at]), at + bytes.IndexByte(chunk[at:], '\n') + 1
}

// lastLineStart crosses a long line in blocks, because only the forward search for a byte is vectorised.
func lastLineStart(text []byte) int {
	const block = 1024
	for len(text) > block && bytes.IndexByte(text[len(text)-block:], '\n') < 0 {
		text = text[:len(text)-block]
	}
	return bytes.LastIndexByte(text, '\n') + 1
}

// scanLongLine slides through a line that is longer than the widest window, and returns where in the window it ends.
func (s *scanner) scanLongLine(ctx context.Context) (int, error) {
	const margin = MaxLine + utf8.UTFMax // kept on either side of the scan, to show with a match
	start := append(bytes.Clone(s.text[:margin]), '\n')
	now, at := lineStart, 0
	for {
		end := bytes.IndexByte(s.text, '\n') + 1
		inView, stop := s.text[:end], end
		if end == 0 {
			inView, stop = s.text, len(s.text)-margin
		}
		if s.checksEncoding() {
			s.uncertain = !utf8.Valid(inView[runeStart(inView, min(at, stop)):runeStart(inView, stop)])
		}
		if now != matched {
			now, at = s.automaton.run(now, inView, at, stop)
			if now == matched {
				s.match(inView, at)
			}
		}
		at = max(at, stop)
		if end > 0 || s.done {
			if now != matched {
				s.pass(start)
			}
			return end, nil
		}
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if err := s.slide(at - margin); err != nil {
			return 0, err
		}
		at = margin
	}
}
