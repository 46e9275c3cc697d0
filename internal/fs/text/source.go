package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

const scanSize = 128 << 10

// A Source is text of any size that is read a [Page] at a time, in memory that depends only on the page.
// It keeps no state between reads, and serves for as long as its caller keeps the stored bytes open.
type Source struct {
	Encoding Encoding

	head   []byte      // the start of what is stored, which is often all of it
	stored io.ReaderAt // the rest is read from here
	size   int64
}

// NewSource returns the text of size stored bytes that start with head. The encoding's name may be empty.
func NewSource(head []byte, stored io.ReaderAt, size int64, encodingName string) (*Source, error) {
	encoding, err := EncodingOf(head, encodingName)
	return &Source{Encoding: encoding, head: head, stored: stored, size: size}, err
}

// A Position is a place in a text.
type Position struct {
	Line int // from 1
	Byte int // into the line, as UTF-8

	at int64 // bytes into the whole text; known only for a position that a page returned
}

// Start is where every text starts.
var Start = Position{Line: 1}

// after returns the position that follows some text.
func (p Position) after(passed []byte) Position {
	p.at += int64(len(passed))
	p.Byte += len(passed)
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		p.Line += bytes.Count(passed, newline)
		p.Byte = len(passed) - last - 1
	}
	return p
}

var newline = []byte{'\n'}

// reader returns the text that follows a number of stored bytes, not counting the mark.
func (s *Source) reader(skip int64) io.Reader {
	skip += int64(len(s.Encoding.BOM))
	return s.Encoding.Reader(io.NewSectionReader(s.stored, skip, s.size-skip))
}

// seek returns the text from the target on, which it scans for from a bookmark.
func (s *Source) seek(ctx context.Context, mark Bookmark, target Position) (io.Reader, Position, error) {
	if mark.Line == target.Line && mark.Byte == target.Byte {
		return s.reader(mark.stored), mark.Position, nil
	}
	r := bufio.NewReaderSize(s.reader(mark.stored), int(min(s.size, scanSize)))
	here, err := scan(ctx, r, mark.Position, target)
	if errors.Is(err, io.EOF) {
		err = pastEnd(here, target)
	}
	return r, here, err
}

// scan moves r from here to the target. At the end of the text it returns where that is, and io.EOF.
func scan(ctx context.Context, r *bufio.Reader, here, target Position) (Position, error) {
	for ctx.Err() == nil {
		chunk, err := r.Peek(r.Size())
		if len(chunk) == 0 || err != nil && !errors.Is(err, io.EOF) {
			return here, err
		}
		switch {
		case here.Line+bytes.Count(chunk, newline) < target.Line: // Counting is much quicker than finding each line.
		case here.Line < target.Line:
			chunk = FirstLines(chunk, target.Line-here.Line)
		case here.Byte == target.Byte:
			return here, nil
		default:
			chunk = chunk[:min(len(chunk), target.Byte-here.Byte)]
			if end := bytes.IndexByte(chunk, '\n'); end >= 0 {
				return here, fmt.Errorf("line %d has only %d bytes, so %d cannot be skipped", here.Line, here.Byte+end, target.Byte)
			}
		}
		here = here.after(chunk)
		_, _ = r.Discard(len(chunk)) // it is buffered
	}
	return here, ctx.Err()
}

// pastEnd explains that the text ends before the target.
func pastEnd(end, target Position) error {
	if end.Line == target.Line && end.Byte > 0 {
		return fmt.Errorf("line %d has only %d bytes, and is the last", end.Line, end.Byte)
	}
	return fmt.Errorf("line %d is past the end: there are %d lines", target.Line, end.linesBegun())
}

// linesBegun counts the lines before a position. A final newline ends a line and begins none.
func (p Position) linesBegun() int { return p.Line - 1 + min(p.Byte, 1) }

// FirstLines returns the first count lines of text, or all of it.
func FirstLines(text []byte, count int) []byte {
	end := 0
	for ; count > 0; count-- {
		length := bytes.IndexByte(text[end:], '\n') + 1
		if length == 0 {
			return text
		}
		end += length
	}
	return text[:end]
}
