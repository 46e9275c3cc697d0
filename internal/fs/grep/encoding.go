package grep

import (
	"bytes"
	"io"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/mcptrio/mcptrio/internal/fs/text"
)

// EncodingOf returns the name of the encoding in which the search reads a file, unless that has a byte order mark.
func (s *Search) EncodingOf(file io.ReaderAt, size int64) string {
	if s.OtherEncoding == "" {
		return s.Encoding
	}
	// A file that cannot be read here fails again in the scan, which reports it.
	content := io.NewSectionReader(file, 0, size)
	other, _ := text.EncodingOf(nil, s.OtherEncoding)
	if other.IsUTF16() { // UTF-16 can be valid UTF-8 too.
		if head, _ := io.ReadAll(io.LimitReader(content, text.HeadSize)); unmarkedUTF16(head) == "" {
			return s.Encoding
		}
	} else if _, err := io.Copy(io.Discard, transform.NewReader(content, encoding.UTF8Validator)); err == nil {
		return "utf-8"
	}
	return s.OtherEncoding
}

// unmarkedUTF16 returns the kind of UTF-16 that a file with no byte order mark seems to be, or "".
// The zero bytes of such a text are mostly the high halves of its ASCII characters.
func unmarkedUTF16(head []byte) string {
	var zeros [2]int
	head = head[:min(len(head), text.HeadSize)]
	for i := 0; i+1 < len(head); i += 2 {
		switch {
		case head[i] == 0 && head[i+1] == 0:
			return ""
		case head[i] == 0:
			zeros[0]++
		case head[i+1] == 0:
			zeros[1]++
		}
	}
	name := "utf-16le"
	if zeros[0] > zeros[1] {
		name = "utf-16be"
	}
	if max(zeros[0], zeros[1]) < 2*max(1, min(zeros[0], zeros[1])) {
		return ""
	}
	guess, _ := text.EncodingOf(nil, name)
	decoded := bytes.TrimSuffix(guess.Decode(head), []byte("\ufffd")) // The head can end inside a character.
	if bytes.ContainsFunc(decoded, func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return ""
	}
	return name
}

// An encodingCheck tells whether bytes that are not UTF-8 could make or unmake a match of a pattern.
// It assumes only that their encoding stores ASCII as ASCII.
type encodingCheck struct {
	needed   bool      // the pattern can match or look at a character past ASCII
	literals literals  // the pattern's ASCII parts
	barriers *barriers // only those that cannot be a later byte of a character, as letters can in GBK
	// prefiltered means that the prefilter looks only for ASCII, so that it misses nothing in any encoding.
	prefiltered bool
}

func newEncodingCheck(tree *syntax.Regexp, p *Pattern) encodingCheck {
	pastASCII := func(inst syntax.Inst) bool { return len(inst.Rune) > 0 && slices.Max(inst.Rune) > unicode.MaxASCII }
	check := encodingCheck{
		needed:      hasWordBoundary(p.program) || slices.ContainsFunc(p.program.Inst, pastASCII),
		literals:    p.literals,
		prefiltered: !slices.ContainsFunc(slices.Concat(p.needs...), func(need string) bool { return !text.IsASCII(need) }),
	}
	if !check.prefiltered {
		check.literals.onlyASCII = true
		check.literals.needs = check.literals.analyse(tree).needs
	}
	if p.barriers != nil {
		check.barriers = new(barriers)
		copy(check.barriers[:'0'], p.barriers[:])
	}
	return check
}

// suspectLine returns the start of the first line, from a line's start on, that has
// an invalid byte within reach of the pattern's ASCII parts. It returns -1 if there is none.
func (c *encodingCheck) suspectLine(lines []byte, from int) int {
	if utf8.Valid(lines[from:]) {
		return -1
	}
	for at := from; at < len(lines); {
		r, width := utf8.DecodeRune(lines[at:])
		if r != utf8.RuneError || width > 1 {
			at += width
			continue
		}
		start, end := c.barriers.around(lines, at)
		if c.literals.allIn(lines[start:end]) {
			return lastLineStart(lines[:at])
		}
		at = end
	}
	return -1
}

// dependsOnEncoding reports whether another encoding could change which of some whole lines match.
// It could not for a line that matches whether or not its invalid bytes are letters.
func (s *scanner) dependsOnEncoding(lines []byte) bool {
	for start := s.encodingCheck.suspectLine(lines, 0); start >= 0; {
		_, end := lineAround(lines, start)
		for _, line := range [][]byte{lines[start:end], bytes.ToValidUTF8(lines[start:end], []byte("é"))} {
			if outcome, _ := s.automaton.run(lineStart, line, 0, len(line)); outcome != matched {
				return true
			}
		}
		start = s.encodingCheck.suspectLine(lines, end)
	}
	return false
}

// allIn reports whether text holds a string from every set.
func (l *literals) allIn(text []byte) bool {
	if l.folded {
		text = bytes.ToLower(text)
	}
	for _, set := range l.needs {
		if !slices.ContainsFunc(set, func(need string) bool { return bytes.Contains(text, []byte(need)) }) {
			return false
		}
	}
	return true
}
