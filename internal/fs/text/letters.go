package text

import (
	"unicode"
	"unicode/utf8"
)

// IsASCII reports whether text has only ASCII characters, which every encoding but UTF-16 stores alike.
func IsASCII[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// SplitsLetter reports whether an offset in UTF-8 text lies between a letter and one
// of its combining marks. A replacement that ended there would take over the mark.
func SplitsLetter(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	return unicode.IsMark(after) && unicode.In(before, unicode.Letter, unicode.Mark)
}
