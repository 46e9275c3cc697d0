package edit

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

const contextLines = 4

// A Diff is the start of a unified diff.
type Diff struct {
	Text    string
	Omitted int // bytes that follow it
}

// Diff returns the change in the file's real lines, in the official server's format. It keeps the first limit bytes.
func (r Result) Diff(name string, limit int) Diff {
	out := boundedText{limit: limit}
	fmt.Fprintf(&out, "Index: %s\n%s\n--- %[1]s\toriginal\n+++ %[1]s\tmodified\n", name, strings.Repeat("=", 67))
	line, growth, done := 0, 0, 0 // lines before done, and how many more the new text has there
	for changes := r.changes; len(changes) > 0; {
		start := linesBack(r.decoded, changes[0].Start, contextLines)
		line += bytes.Count(r.decoded[done:start], lf)
		h := hunk{limit: limit - len(out.text)}
		for done = start; len(changes) > 0 && linesBack(r.decoded, changes[0].Start, 2*contextLines) <= done; {
			h.add(' ', r.decoded[done:changes[0].Start])
			run := 0
			for done = changes[0].Start; run < len(changes) && changes[run].Start == done; run++ {
				h.add('-', r.decoded[done:changes[run].End])
				done = changes[run].End
			}
			for _, change := range changes[:run] {
				h.add('+', change.New)
			}
			changes = changes[run:]
		}
		end := linesOn(r.decoded, done, contextLines)
		h.add(' ', r.decoded[done:end])
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", line+min(h.oldLines, 1), h.oldLines, line+growth+min(h.newLines, 1), h.newLines, h.text)
		out.omitted += h.omitted
		line, growth, done = line+h.oldLines, growth+h.newLines-h.oldLines, end
	}
	return Diff{string(out.text), out.omitted}
}

// boundedText keeps the start of what is written to it, and counts the rest.
type boundedText struct {
	text           []byte
	limit, omitted int
}

func (b *boundedText) Write(p []byte) (int, error) {
	kept := min(len(p), b.limit-len(b.text))
	b.text, b.omitted = append(b.text, p[:kept]...), b.omitted+len(p)-kept
	return len(p), nil
}

type hunk struct {
	boundedText
	oldLines, newLines int
}

func (h *hunk) add(mark byte, lines []byte) {
	for line := range bytes.Lines(lines) {
		if !utf8.Valid(line) {
			line = bytes.ToValidUTF8(line, []byte("\uFFFD"))
		}
		_, _ = h.Write([]byte{mark})
		if _, _ = h.Write(line); !bytes.HasSuffix(line, lf) {
			_, _ = h.Write([]byte("\n\\ No newline at end of file\n"))
		}
		if mark != '+' {
			h.oldLines++
		}
		if mark != '-' {
			h.newLines++
		}
	}
}

// linesBack returns the start of the line that is count lines above the one that starts at offset.
func linesBack(text []byte, offset, count int) int {
	for ; count > 0 && offset > 0; count-- {
		offset = bytes.LastIndexByte(text[:offset-1], '\n') + 1
	}
	return offset
}

// linesOn returns the end of the count lines that start at offset.
func linesOn(text []byte, offset, count int) int {
	for line := range bytes.Lines(text[offset:]) {
		if count--; count < 0 {
			break
		}
		offset += len(line)
	}
	return offset
}
