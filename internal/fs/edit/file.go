// Package edit changes the text of a file while keeping every other byte:
// its encoding, its byte order mark and the ending of each line.
//
// Edits are made to a view of the file, decoded and with every line ending in
// LF. [File.Result] then carries only what differs back to the stored bytes.
package edit

import (
	"bytes"
	"errors"
	"iter"
	"sort"
	"unicode/utf8"

	"github.com/mcptrio/mcptrio/internal/fs/text"
)

// ErrBinary is the error for a file that is not text.
var ErrBinary = errors.New("it is a binary file, not text. If it is UTF-16 with no byte order mark, pass encoding")

// A File is a file's text with the edits made so far. [Open] makes it, [File.Replace] and
// [File.Splice] edit it, and [File.Result] returns what to store. It is for one goroutine,
// touches no disk, and is left as it was by an edit that fails.
type File struct {
	encoding text.Encoding
	stored   []byte // after the byte order mark
	decoded  []byte
	// unknown is set if the bytes are not UTF-8 and nobody has said what they are.
	// Only ASCII is then safe to add.
	unknown bool

	original []byte // decoded, with CRLF as LF
	crlf     []int  // the offsets in original of the LFs that stand for CRLF
	view     []byte // original, edited
	regions  []region
}

// A region is a part of the view that differs from the original.
type region struct{ from, to span }

type span struct{ start, end int }

func (r region) growth() int { return (r.to.end - r.to.start) - (r.from.end - r.from.start) }

// Open starts editing a file's content, which it does not modify. encodingName may be empty.
func Open(content []byte, encodingName string) (*File, error) {
	encoding, err := text.EncodingOf(content, encodingName)
	if err != nil {
		return nil, err
	}
	if encoding.IsBinary(content) {
		return nil, ErrBinary
	}
	f := &File{encoding: encoding, stored: content[len(encoding.BOM):]}
	f.unknown = isUnknown(content, encoding, encodingName)
	f.decoded = encoding.Decode(f.stored)
	f.original = f.decoded
	for at := range occurrences(f.decoded, crlf) {
		f.crlf = append(f.crlf, at-len(f.crlf))
	}
	if f.crlf != nil {
		f.original = bytes.ReplaceAll(f.decoded, crlf, lf)
	}
	f.view = f.original
	return f, nil
}

var crlf, lf = []byte("\r\n"), []byte("\n")

// occurrences yields each offset at which needle stands in haystack, including those that overlap.
func occurrences(haystack, needle []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; from < len(haystack); from++ {
			skipped := bytes.Index(haystack[from:], needle)
			from += skipped
			if skipped < 0 || !yield(from) {
				return
			}
		}
	}
}

// isUnknown reports whether content is not UTF-8, though no other encoding has been named.
func isUnknown(content []byte, encoding text.Encoding, named string) bool {
	return named == "" && encoding.IsUTF8() && !utf8.Valid(content)
}

// Text returns the view: the file's text as edited so far, with LF line endings.
// The caller must not modify it.
func (f *File) Text() []byte { return f.view }

// A Splice replaces Text()[Start:End].
type Splice struct {
	Start, End int
	New        []byte
	// NeedsEncoding means that in another encoding the match might lie elsewhere.
	// The splice is then refused if the file's encoding is unknown.
	NeedsEncoding bool
}

// Splice makes replacements, which must be in order and must not overlap.
func (f *File) Splice(splices []Splice) error {
	view := make([]byte, 0, len(f.view)+256)
	var changed []region // from the old view to the new
	done := 0
	for _, s := range splices {
		s = trim(f.view, s)
		if s.Start == s.End && len(s.New) == 0 {
			continue
		}
		if f.unknown && f.mayCorrupt(s) {
			return errUnknownEncoding
		}
		view = append(append(view, f.view[done:s.Start]...), s.New...)
		changed = append(changed, region{span{s.Start, s.End}, span{len(view) - len(s.New), len(view)}})
		done = s.End
	}
	f.view = append(view, f.view[done:]...)
	f.regions = compose(f.regions, changed)
	return nil
}

// trim shrinks a splice to the characters that really change.
func trim(old []byte, s Splice) Splice {
	old = old[s.Start:s.End]
	startsRune := func(b []byte, i int) bool { return i == len(b) || utf8.RuneStart(b[i]) }
	head := 0
	for head < min(len(old), len(s.New)) && old[head] == s.New[head] {
		head++
	}
	for head > 0 && (!startsRune(old, head) || !startsRune(s.New, head)) {
		head--
	}
	tail := 0
	for tail < min(len(old), len(s.New))-head && old[len(old)-1-tail] == s.New[len(s.New)-1-tail] {
		tail++
	}
	for tail > 0 && !startsRune(old, len(old)-tail) {
		tail--
	}
	s.Start += head
	s.End -= tail
	s.New = s.New[head : len(s.New)-tail]
	return s
}

var errUnknownEncoding = errors.New("the file is not valid UTF-8, so this change could corrupt it. Pass encoding, such as windows-1252, gbk or shift_jis")

// mayCorrupt reports whether a splice could damage a file whose encoding is unknown.
func (f *File) mayCorrupt(s Splice) bool {
	// In GBK, Big5 and Shift JIS, the second byte of a character can be an ASCII letter.
	splitsCharacter := s.Start > 0 && s.Start < len(f.view) && f.view[s.Start-1] >= utf8.RuneSelf && f.view[s.Start] >= '@'
	return splitsCharacter || !text.IsASCII(s.New) || s.NeedsEncoding && f.encoding.BOM == ""
}

// compose returns the regions that lead from A to C, given those from A to B and from B to C.
func compose(first, second []region) []region {
	composed := make([]region, 0, len(first)+len(second))
	growthFirst, growthSecond := 0, 0 // of the regions passed so far
	for len(first)+len(second) > 0 {
		var middle span // in B: the next run of regions that touch
		if len(second) == 0 || len(first) > 0 && first[0].to.start < second[0].from.start {
			middle = first[0].to
		} else {
			middle = second[0].from
		}
		next := region{span{start: middle.start - growthFirst}, span{start: middle.start + growthSecond}}
		firstTouches := func() bool { return len(first) > 0 && first[0].to.start <= middle.end }
		for firstTouches() || len(second) > 0 && second[0].from.start <= middle.end {
			if firstTouches() {
				middle.end = max(middle.end, first[0].to.end)
				growthFirst += first[0].growth()
				first = first[1:]
			} else {
				middle.end = max(middle.end, second[0].from.end)
				growthSecond += second[0].growth()
				second = second[1:]
			}
		}
		next.from.end, next.to.end = middle.end-growthFirst, middle.end+growthSecond
		composed = append(composed, next)
	}
	return composed
}

// decodedOffset converts an offset in the original view, by putting back the CRs before it.
func (f *File) decodedOffset(offset int) int { return offset + sort.SearchInts(f.crlf, offset) }
