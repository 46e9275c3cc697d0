package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
)

// A LineEnding is a way to end lines.
type LineEnding string

const (
	LF   LineEnding = "lf"
	CRLF LineEnding = "crlf"
)

// endingOf returns the ending that all lines of a text have. It is empty if they have both kinds, or none.
func endingOf(text []byte) LineEnding {
	switch all, withCR := bytes.Count(text, lf), bytes.Count(text, crlf); {
	case all > 0 && withCR == all:
		return CRLF
	case all > 0 && withCR == 0:
		return LF
	}
	return ""
}

// withEnding returns the text with the line ending that the write names, or else with the file's, if it has one.
func (w Write) withEnding(ofFile LineEnding) (converted string, notes []string) {
	ending := cmp.Or(w.LineEnding, ofFile)
	if ending == "" {
		return w.Text, nil
	}
	converted, other := strings.ReplaceAll(w.Text, "\r\n", "\n"), CRLF
	if ending == CRLF {
		converted, other = strings.ReplaceAll(converted, "\n", "\r\n"), LF
	}
	if w.LineEnding == "" && converted != w.Text {
		notes = []string{fmt.Sprintf("Lines were written with %s endings, as the file had. To write %s, set lineEnding=%s.", strings.ToUpper(string(ending)), strings.ToUpper(string(other)), other)}
	}
	return converted, notes
}
