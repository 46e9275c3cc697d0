package edit

import (
	"bytes"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A folding appends the form that a character shares with those that look like it.
type folding func(to, character []byte) []byte

// foldTypography joins the characters that are one to a reader: kinds of space, quote and dash,
// an ellipsis and three dots, composed and decomposed accents. It drops those that do not show.
func foldTypography(to, character []byte) []byte {
	for _, r := range string(norm.NFC.Bytes(character)) {
		switch {
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		case unicode.Is(unicode.Zs, r):
			to = append(to, ' ')
		case r >= '‘' && r <= '‛', r == 'ʼ', r == '′':
			to = append(to, '\'')
		case r >= '“' && r <= '‟', r == '″':
			to = append(to, '"')
		case r >= '‐' && r <= '―', r == '−':
			to = append(to, '-')
		case r == '…':
			to = append(to, "..."...)
		default:
			to = utf8.AppendRune(to, r)
		}
	}
	return to
}

// Each of the homoglyphs, which are Cyrillic, Greek and then symbols, looks like the ASCII character at its index.
var homoglyphs = []rune("аеорсухіјѕԁһАВЕКМНОРСТХІЈЅ" + "ονΑΒΕΖΗΙΚΜΝΟΡΤΥΧ" + "ɡ×∗⁄∕∶")

const homoglyphsInASCII = "aeopcyxijsdhABEKMHOPCTXIJS" + "ovABEZHIKMNOPTYX" + "gx*//:"

// foldShapes is [foldTypography] that also joins characters which look alike but may mean something else:
// letters of other scripts, ligatures and full-width forms. It serves to explain a miss, never to edit.
func foldShapes(to, character []byte) []byte {
	r, _ := utf8.DecodeRune(character)
	if i := slices.Index(homoglyphs, r); i >= 0 {
		return append(to, homoglyphsInASCII[i])
	}
	return foldTypography(to, norm.NFKC.Bytes(character))
}

// characterSize returns the size of a text's first character, with its accents and variation selector.
func characterSize(text []byte) int {
	size := max(norm.NFC.NextBoundary(text, true), 1)
	if r, n := utf8.DecodeRune(text[size:]); unicode.Is(unicode.Variation_Selector, r) {
		size += n
	}
	return size
}

func characters(text []byte) (all []string) {
	for len(text) > 0 {
		size := characterSize(text)
		all, text = append(all, string(text[:size])), text[size:]
	}
	return all
}

// A folded is a text in which the characters that look alike have been made the same.
type folded struct {
	text    []byte
	regions []region // from the characters that were changed to what they became
}

func fold(text []byte, by folding) folded {
	f := folded{text: make([]byte, 0, len(text))}
	for at := 0; ; {
		ascii := slices.IndexFunc(text[at:], func(b byte) bool { return b >= utf8.RuneSelf })
		if ascii < 0 {
			f.text = append(f.text, text[at:]...)
			return f
		}
		start := at + max(ascii-1, 0) // the last ASCII letter may have an accent
		end := start + characterSize(text[start:])
		f.text = append(f.text, text[at:start]...)
		before := len(f.text)
		f.text = by(f.text, text[start:end])
		if !bytes.Equal(f.text[before:], text[start:end]) {
			f.regions = append(f.regions, region{span{start, end}, span{before, len(f.text)}})
		}
		at = end
	}
}

// unfold returns the span of the original text that a span of the folded one stands for, without the
// invisible characters at its edges. whole is false if an edge splits a character, which is then included.
func (f folded) unfold(s span) (original span, whole bool) {
	original, whole = s, true
	if i := sort.Search(len(f.regions), func(i int) bool { return f.regions[i].to.start > s.start }); i > 0 {
		r := f.regions[i-1]
		original.start = r.from.end + s.start - r.to.end
		if s.start < r.to.end {
			original.start, whole = r.from.start, s.start == r.to.start
		}
	}
	if i := sort.Search(len(f.regions), func(i int) bool { return f.regions[i].to.start >= s.end }); i > 0 {
		r := f.regions[i-1]
		original.end = r.from.end + max(s.end-r.to.end, 0)
		whole = whole && s.end >= r.to.end
	}
	original.start = min(original.start, original.end)
	return original, whole
}
