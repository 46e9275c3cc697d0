package sandbox

import (
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fold maps together the spellings that some file system, or a reader, takes for one name.
// It applies everywhere, since any system can mount a disk that ignores case.
func fold(name string) string {
	if isASCII(name) {
		return strings.ToLower(name)
	}
	return norm.NFC.String(cases.Fold().String(LookAlike(name)))
}

// foldName returns the form of a name that rules are compared with.
func foldName(name string) string { return trimName(fold(name)) }

// foldPath is foldName for each name of a path, which it returns with slashes.
func foldPath(path string) string {
	return strings.Join(mapped(strings.Split(filepath.ToSlash(path), "/"), foldName), "/")
}

// trimName drops the trailing dots and spaces that FAT and NTFS ignore.
func trimName(name string) string {
	for len(name) > 1 && (name[len(name)-1] == '.' || name[len(name)-1] == ' ') {
		name = name[:len(name)-1]
	}
	return name
}

func isASCII(name string) bool {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// LookAlike returns one form for all the names that read the same: composed accents, no invisible
// marks, and the keyboard's own quotes, hyphen, space and dots. Programs put the others
// in names, as macOS does in a screenshot's, and nobody types them.
func LookAlike(name string) string {
	if isASCII(name) {
		return name
	}
	return norm.NFC.String(strings.ReplaceAll(strings.Map(asTyped, name), "…", "..."))
}

// asTyped returns the character that is typed for r, or -1 for none.
func asTyped(r rune) rune {
	switch {
	case strings.ContainsRune("‘’‚‛ʼ′´", r):
		return '\''
	case strings.ContainsRune("“”„‟″", r):
		return '"'
	case '\u2010' <= r && r <= '\u2015', r == '\u2212': // hyphens, dashes and the minus sign
		return '-'
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return r
}
