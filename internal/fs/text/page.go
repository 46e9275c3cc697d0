package text

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/mcptrio/mcptrio/pkg/tool/word"
)

// A Window says which part of a text to read.
type Window struct {
	From     Position
	Lines    int // 0 for all that fit
	Budget   int // the most bytes that the page's text may have
	Numbered bool
	Bookmark Bookmark // from an earlier page of the same stored bytes, if any
}

// A Page is part of a text, as valid UTF-8. Pages that follow each other join up to the whole.
type Page struct {
	Text       string
	From, Next Position
	Bookmark   Bookmark // at Next, if that is far into the text
	More       bool     // the text goes on at Next
	Invalid    bool     // some bytes meant nothing in the encoding, and show as U+FFFD
}

// Read returns the window's lines, as many as fit whole. Only a line that fits on no page is split.
func (s *Source) Read(ctx context.Context, w Window) (Page, error) {
	raw, from, mark := s.head[len(s.Encoding.BOM):], Start, s.nearest(w)
	if w.From != Start || int64(len(s.head)) < s.size || !s.Encoding.IsUTF8() {
		r, reached, err := s.seek(ctx, mark, w.From)
		if err != nil {
			return Page{}, err
		}
		from = reached
		raw, err = readAhead(r, w, s.size-from.at)
		if err != nil {
			return Page{}, err
		}
	}
	wanted := raw
	if w.Lines > 0 {
		wanted = FirstLines(raw, w.Lines)
	}
	shown, used, invalid := fit(wanted, from, w)
	page := s.page(shown, invalid, from)
	page.More = used < len(raw)
	if page.More {
		page.Next = from.after(raw[:used])
		page.Bookmark = s.advance(ctx, mark, page.Next)
	}
	return page, nil
}

func (s *Source) page(shown []byte, invalid bool, from Position) Page {
	return Page{
		From:    from,
		Text:    unsafe.String(unsafe.SliceData(shown), len(shown)), // nothing writes to these bytes again
		Invalid: invalid || !s.Encoding.IsUTF8() && bytes.ContainsRune(shown, utf8.RuneError),
	}
}

// readAhead reads a little more than the window can show, which tells whether more follows.
func readAhead(r io.Reader, w Window, likelySize int64) ([]byte, error) {
	limit := w.Budget + utf8.UTFMax
	step := int(min(max(likelySize, 0)+1, int64(limit)))
	if w.Lines > 0 {
		step = min(step, HeadSize)
	}
	var raw []byte
	for step > 0 && (w.Lines == 0 || len(FirstLines(raw, w.Lines)) == len(raw)) {
		raw = slices.Grow(raw, step)
		n, err := io.ReadFull(r, raw[len(raw):len(raw)+step])
		raw = raw[:len(raw)+n]
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		} else if err != nil {
			return nil, err
		}
		step = min(len(raw), limit-len(raw))
	}
	return raw, nil
}

// fit returns what shows the start of raw within the budget, and how much of raw that is.
func fit(raw []byte, from Position, w Window) (shown []byte, used int, invalid bool) {
	if !w.Numbered { // most text needs no copy
		whole := raw
		if len(raw) > w.Budget {
			whole = raw[:bytes.LastIndexByte(raw[:w.Budget], '\n')+1]
		}
		if len(whole) > 0 && utf8.Valid(whole) {
			return whole, len(whole), false
		}
	}
	shown = make([]byte, 0, min(2*len(raw), w.Budget))
	number := from.Line
	for line := range bytes.Lines(raw) {
		longer := shown
		if w.Numbered && (used > 0 || from.Byte == 0) {
			longer = append(strconv.AppendInt(longer, int64(number), 10), '\t')
		}
		longer, taken, replaced := appendValid(longer, line, w.Budget)
		if taken < len(line) && used > 0 || taken == 0 {
			break
		}
		cut := word.Start(line, taken, taken/4) // A line that is split ends between words.
		shown = longer[:len(longer)-(taken-cut)]
		used += cut
		invalid = invalid || replaced
		number++
		if cut < len(line) {
			break
		}
	}
	return shown, used, invalid
}

// appendValid appends as much of raw as keeps shown within limit. An invalid byte takes three as U+FFFD.
func appendValid(shown, raw []byte, limit int) (_ []byte, taken int, replaced bool) {
	if len(shown)+len(raw) <= limit && utf8.Valid(raw) {
		return append(shown, raw...), len(raw), false
	}
	for taken < len(raw) {
		r, size := utf8.DecodeRune(raw[taken:])
		if len(shown)+utf8.RuneLen(r) > limit {
			break
		}
		shown = utf8.AppendRune(shown, r)
		taken += size
		replaced = replaced || r == utf8.RuneError && size == 1
	}
	return shown, taken, replaced
}
