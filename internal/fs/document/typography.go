package document

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markRaised goes before a superscript. It sets a number apart, since 10⁶ must not read as 106.
func markRaised(out []byte, raised string) []byte {
	if first, _ := utf8.DecodeRuneInString(raised); strings.ContainsRune("0123456789+-−–", first) {
		return append(out, '^')
	}
	return out
}

// isRightToLeft is true in the blocks of Hebrew, Arabic and their kin, but not for digits, which run from the left.
func isRightToLeft(r rune) bool {
	return (r >= 0x590 && r <= 0x8ff || r >= 0xfb1d && r <= 0xfdff || r >= 0xfe70 && r <= 0xfefc) && !unicode.IsDigit(r)
}

// turnRightToLeft reverses, in place, each stretch of such a script. A PDF draws all text from the left.
func turnRightToLeft(text []byte) []byte {
	for rest := text; ; {
		start := bytes.IndexFunc(rest, isRightToLeft)
		if start < 0 {
			return text
		}
		rest = rest[start:]
		stretch := rest
		if end := bytes.IndexFunc(rest, func(r rune) bool { return !isRightToLeft(r) && r != ' ' && !unicode.IsPunct(r) }); end >= 0 {
			stretch = rest[:end]
		}
		letters := bytes.Runes(bytes.TrimRightFunc(stretch, func(r rune) bool { return !isRightToLeft(r) }))
		slices.Reverse(letters)
		rest = rest[copy(rest, string(letters)):]
	}
}
