package grep

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/mcptrio/mcptrio/pkg/tool/word"
)

// MaxLine is how many bytes of a line are shown. Minified files have lines that would fill a reply.
const MaxLine = 500

// Limits say which of a file's matching lines to keep, and how far to count them.
type Limits struct {
	Skip    int // matches to pass over
	Bytes   int // of text to keep after those
	Context int // lines to keep on either side of a match
	Count   int // matches to count, once no more are kept
}

// Found is what a file holds.
type Found struct {
	// Count is of matching lines. If the scan stopped short, it includes at least one after the last hit.
	Count int
	Hits  []Hit
}

// A Hit is a matching line, amid the context that no earlier hit holds.
type Hit []Line

// Narrower returns the hit without the line that is furthest from its match.
func (h Hit) Narrower() Hit {
	if slices.IndexFunc(h, func(line Line) bool { return line.Matches }) >= (len(h)+1)/2 {
		return h[1:]
	}
	return h[:len(h)-1]
}

// A Line is one line of a file, without its end.
type Line struct {
	Number  int
	Text    string
	Matches bool
	Clipped bool // to the part round the first match, with … for the rest
}

// A tally is told of every line of a file in turn, and keeps those that the limits ask for.
type tally struct {
	Limits
	found  Found
	done   bool
	number int    // of the last line; right only while lines are still to be kept
	before []Line // the latest lines that no hit holds
	after  int    // lines that the last hit still wants
}

func (t *tally) keeping() bool { return t.Bytes > 0 }

// match takes a matching line, in which a match ends at the given place.
func (t *tally) match(line []byte, at int) {
	t.number++
	t.found.Count++
	t.after = 0
	if !t.keeping() {
		t.done = t.found.Count >= t.Count
	} else if t.found.Count > t.Skip {
		t.found.Hits = append(t.found.Hits, nil)
		kept := newLine(t.number, line, at)
		kept.Matches = true
		t.keep(append(t.before, kept)...)
		t.after = t.Context
	}
	t.before = t.before[:0]
}

// pass takes whole lines that do not match.
func (t *tally) pass(lines []byte) {
	for ; t.after > 0 && len(lines) > 0; t.after-- {
		_, end := lineAround(lines, 0)
		t.number++
		t.keep(newLine(t.number, lines[:end], 0))
		lines = lines[end:]
	}
	if !t.keeping() {
		return
	}
	t.number += bytes.Count(lines, []byte{'\n'})
	older := len(t.before)
	for back := 0; back < t.Context && len(lines) > 0 && t.found.Count >= t.Skip; back++ {
		start, _ := lineAround(lines, len(lines)-1)
		t.before = slices.Insert(t.before, older, newLine(t.number-back, lines[start:], 0))
		lines = lines[:start]
	}
	t.before = t.before[max(0, len(t.before)-t.Context):]
}

func (t *tally) keep(lines ...Line) {
	hit := &t.found.Hits[len(t.found.Hits)-1]
	*hit = append(*hit, lines...)
	for _, line := range lines {
		t.Bytes -= len(line.Text) + len("a:1:\n") // the least that showing it takes
	}
}

// newLine clips a long line to the part round at, where a match ends.
func newLine(number int, text []byte, at int) Line {
	if rest, ok := bytes.CutSuffix(text, []byte{'\n'}); ok {
		text = bytes.TrimSuffix(rest, []byte{'\r'})
	}
	if len(text) <= MaxLine {
		return Line{Number: number, Text: string(text)}
	}
	start := runeStart(text, max(0, min(at-MaxLine*2/3, len(text)-MaxLine)))
	end := runeStart(text, start+MaxLine)
	start, end = word.End(text, start, MaxLine/4), word.Start(text, end, MaxLine/4)
	shown := string(text[start:end])
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "…"
	}
	return Line{Number: number, Text: shown, Clipped: true}
}

// runeStart moves a place forward to where a character starts.
func runeStart(text []byte, at int) int {
	limit := min(at+utf8.UTFMax-1, len(text))
	for 0 < at && at < limit && !utf8.RuneStart(text[at]) {
		at++
	}
	return min(at, len(text))
}
