package edit

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/text"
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
	done := 0            // bytes of the old text that have been passed
	line, growth := 0, 0 // the lines in those, and how many more the new text has there
	for changes := r.changes; len(changes) > 0; {
		start := linesBack(r.decoded, changes[0].Start, contextLines)
		line += bytes.Count(r.decoded[done:start], lf)
		done = start
		h := hunk{limit: limit - len(out.text)}
		var added []byte // Adjacent changes show all their old lines first.
		for len(changes) > 0 && linesBack(r.decoded, changes[0].Start, 2*contextLines) <= done {
			change := changes[0]
			changes = changes[1:]
			h.add(' ', r.decoded[done:change.Start])
			h.add('-', r.decoded[change.Start:change.End])
			added = append(added, change.New...)
			done = change.End
			if len(changes) == 0 || changes[0].Start != done {
				h.add('+', added)
				added = nil
			}
		}
		end := linesOn(r.decoded, done, contextLines)
		h.add(' ', r.decoded[done:end])
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", line+min(h.oldLines, 1), h.oldLines, line+growth+min(h.newLines, 1), h.newLines, h.text)
		out.omitted += h.omitted
		line += h.oldLines
		growth += h.newLines - h.oldLines
		done = end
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
	b.text = append(b.text, p[:kept]...)
	b.omitted += len(p) - kept
	return len(p), nil
}

// A hunk is a run of changed lines with their context.
type hunk struct {
	boundedText
	oldLines, newLines int
}

func (h *hunk) add(mark byte, lines []byte) {
	for line := range bytes.Lines(lines) {
		fmt.Fprintf(h, "%c%s", mark, bytes.ToValidUTF8(line, []byte("\uFFFD")))
		if !bytes.HasSuffix(line, lf) {
			fmt.Fprint(h, "\n\\ No newline at end of file\n")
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
func linesOn(content []byte, offset, count int) int {
	return offset + len(text.FirstLines(content[offset:], count))
}
