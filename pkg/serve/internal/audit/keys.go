package audit

import "strings"

// privateKeys masks each line of a key where it stands, so that line numbers hold.
// A page, a diff or a search may show only one of the key's two markers, or neither.
func privateKeys() detector {
	const (
		fullLine = `(?:\\n|\n\+)?([A-Za-z0-9+/]{40,}=*)` // without an escape or a diff's sign before it
		lastLine = `(?:[\n\t: -]|\\n)([A-Za-z0-9+/]{4,}=*)(?:\r?\n[^\n]{0,200}?|(?:\\r)?\\n)-----END `
	)
	d := newDetector(fullLine+"|"+lastLine, "PRIVATE KEY-----", "PRIVATE KEY BLOCK-----")
	d.multiline = true
	hasPrivateMarker := d.hinted
	d.hinted = func(text string) bool {
		// Other markers mean that the base64 is a certificate or a public key.
		hasMarker := strings.Contains(text, "-----BEGIN ") || strings.Contains(text, "-----END ")
		return hasPrivateMarker(text) || !hasMarker && hasKeyLine(text)
	}
	return d
}

// hasKeyLine reports whether a line ends in random base64 of the width of PEM (64) or OpenSSH (70).
// One character more is a diff's + or the n of an escaped newline.
func hasKeyLine(text string) bool {
	const minOfEachCase = 12 // of about 26; paths, names and hexadecimal have fewer
	var width, upper, lower int
	isKeyLine := func() bool {
		return min(upper, lower) >= minOfEachCase && (width == 64 || width == 65 || width == 70 || width == 71)
	}
	for _, c := range []byte(text) {
		switch {
		case 'a' <= c && c <= 'z':
			lower++
		case 'A' <= c && c <= 'Z':
			upper++
		case '0' <= c && c <= '9' || c == '+' || c == '/':
		case (c == '\n' || c == '\r' || c == '\\') && isKeyLine():
			return true
		default:
			width, upper, lower = -1, 0, 0
		}
		width++
	}
	return isKeyLine()
}
