package text

import (
	"unicode"
	"unicode/utf8"
)

// SplitsLetter reports whether an offset in UTF-8 text lies between a letter and one
// of its combining marks. A replacement that ended there would take over the mark.
func SplitsLetter(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	return unicode.IsMark(after) && unicode.In(before, unicode.Letter, unicode.Mark)
}
