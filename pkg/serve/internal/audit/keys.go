package audit

import "strings"

// privateKeys masks each line of a key where it stands, so that line numbers hold.
// A page, a diff or a search may show only one of the key's two markers, or neither.
func privateKeys() form {
	const (
		fullLine = `(?:\\n|\n\+)?([A-Za-z0-9+/]{40,}=*)` // without an escape or a diff's sign before it
		lastLine = `(?:[\n\t: -]|\\n)([A-Za-z0-9+/]{4,}=*)(?:\r?\n[^\n]{0,200}?|(?:\\r)?\\n)-----END `
	)
	f := newForm(fullLine+"|"+lastLine, "PRIVATE KEY-----", "PRIVATE KEY BLOCK-----")
	marked := f.hinted
	f.multiline, f.hinted = true, func(text string) bool {
		if strings.Contains(text, "-----BEGIN ") || strings.Contains(text, "-----END ") {
			return marked(text) // or it is a certificate or a public key
		}
		return marked(text) || hasKeyLine(text)
	}
	return f
}

// hasKeyLine reports whether a line ends in random base64 of the width of PEM (64) or OpenSSH (70).
// One character more is a diff's + or the n of an escaped newline.
func hasKeyLine(text string) bool {
	const leastOfEachCase = 12 // of about 26; paths, names and hexadecimal have fewer
	var width, upper, lower int
	for i := 0; i <= len(text); i++ {
		c := byte('\n')
		if i < len(text) {
			c = text[i]
		}
		switch {
		case 'a' <= c && c <= 'z':
			lower++
		case 'A' <= c && c <= 'Z':
			upper++
		case '0' <= c && c <= '9' || c == '+' || c == '/':
		case min(upper, lower) >= leastOfEachCase && (width == 64 || width == 65 || width == 70 || width == 71) && (c == '\n' || c == '\r' || c == '\\'):
			return true
		default:
			width, upper, lower = -1, 0, 0
		}
		width++
	}
	return false
}
