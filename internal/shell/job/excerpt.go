package job

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcptrio/mcptrio/pkg/tool/word"
)

// An Excerpt is a part of a [Log] as plain text, with an account of what it leaves out.
type Excerpt struct {
	Text           string
	Start, End     int64 // the offsets covered
	CutFrom, CutTo int64 // offsets left out of the middle; equal if none
	Folded         bool  // text that a terminal would overwrite or hide is left out
}

// Cost returns how much of a budget plain text takes. That is its size in JSON, the form that some hosts show to the model.
func Cost(text string) int {
	return len(text) + strings.Count(text, "\n") + strings.Count(text, "\t") + strings.Count(text, `"`) + strings.Count(text, `\`)
}

// Since returns everything from an offset on or, if that costs more than budget, its beginning and its end.
// While the log is growing, a character or escape sequence that is only partly written is left for the next call.
func (l *Log) Since(from int64, budget int, growing bool) Excerpt {
	end := l.Size()
	if growing {
		end = max(from, l.completeEnd(end))
	}
	gapFrom, gapTo := l.Dropped()
	hasGap := gapFrom < gapTo && from < gapTo
	// Cleaning can lengthen text, so the size is only known afterwards.
	for room := int64(budget); ; room = room * 3 / 4 {
		e := Excerpt{Start: from, End: end}
		if end-from <= room && !hasGap {
			e.Text, e.Folded = fold(l.Bytes(from, end))
		} else {
			e.CutFrom = l.lineStart(min(end, from+room/3), room/8)
			e.CutTo = l.lineStart(max(from, end-room/2), room/8)
			if hasGap {
				e.CutFrom, e.CutTo = min(e.CutFrom, gapFrom), max(e.CutTo, gapTo)
			}
			e.CutFrom = max(e.CutFrom, from)
			e.CutTo = max(e.CutTo, e.CutFrom)
			head, headFolded := fold(l.Bytes(from, e.CutFrom))
			tail, tailFolded := fold(l.Bytes(e.CutTo, end))
			e.Text = fmt.Sprintf("%s[... %d bytes left out ...]\n%s", head, e.CutTo-e.CutFrom, tail)
			e.Folded = headFolded || tailFolded
		}
		if Cost(e.Text) <= budget || room == 0 {
			return e
		}
	}
}

// Tail returns the latest output past an offset, from at most size bytes.
func (l *Log) Tail(from, size int64) string {
	end := l.Size()
	text, _ := fold(l.Bytes(max(from, end-size), end))
	return text
}

// Page returns the same range of offsets from each log, within budget bytes in all,
// and the offset of the next page. Nothing is folded, and consecutive pages lose and repeat nothing.
func Page(logs [2]*Log, from int64, budget int) (texts [2]string, next int64) {
	longer := logs[0]
	if logs[1].Size() > longer.Size() {
		longer = logs[1]
	}
	for room := int64(budget); ; room = room * 3 / 4 {
		next = max(from, longer.Size())
		if from+room < next {
			next = longer.lineStart(from+room, room/8)
		}
		for i, l := range logs {
			texts[i] = plain(l.Bytes(l.runeStart(from), l.runeStart(next)))
		}
		if Cost(texts[0])+Cost(texts[1]) <= budget || room < 4*utf8.UTFMax {
			return texts, next
		}
	}
}

// lineStart moves an offset back to the start of its line if that is within reach, and otherwise to the start of its word or rune.
func (l *Log) lineStart(offset, reach int64) int64 {
	before := l.Bytes(max(0, offset-reach), offset)
	if i := bytes.LastIndexByte(before, '\n'); i >= 0 {
		return offset - int64(len(before)-i-1)
	}
	if around := l.Bytes(offset-int64(len(before)), offset+1); len(around) > len(before) {
		offset -= int64(len(before) - word.Start(around, len(before), len(before)-1))
	}
	return l.runeStart(offset)
}

func (l *Log) runeStart(offset int64) int64 {
	for start := offset; start >= 0 && start > offset-utf8.UTFMax; start-- {
		if b := l.Bytes(start, start+1); len(b) == 0 || utf8.RuneStart(b[0]) {
			return start
		}
	}
	return offset
}

// completeEnd moves the end back before a rune or an escape sequence that is only partly written.
func (l *Log) completeEnd(end int64) int64 {
	const maxEscape = 64
	if partial := partialEscape.Find(l.Bytes(max(0, end-maxEscape), end)); partial != nil {
		return end - int64(len(partial))
	}
	if start := l.runeStart(end - 1); start >= 0 && !utf8.FullRune(l.Bytes(start, end)) {
		return start
	}
	return end
}
