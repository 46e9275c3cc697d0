package edit

import (
	"bytes"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A folding returns the form that a character shares with those that look like it.
type folding func(character string) string

// foldTypography joins the characters that are one to a reader, as the sandbox does in names: kinds of space,
// quote and dash, an ellipsis and three dots, composed and decomposed accents. It drops those that do not show.
var foldTypography folding = sandbox.LookAlike

// Each of the homoglyphs, which are Cyrillic, Greek and then symbols, looks like the ASCII character at its index.
var homoglyphs = []rune("аеорсухіјѕԁһАВЕКМНОРСТХІЈЅ" + "ονΑΒΕΖΗΙΚΜΝΟΡΤΥΧ" + "ɡ×∗⁄∕∶")

const homoglyphsInASCII = "aeopcyxijsdhABEKMHOPCTXIJS" + "ovABEZHIKMNOPTYX" + "gx*//:"

// foldShapes is [foldTypography] that also joins characters which look alike but may mean something else:
// letters of other scripts, ligatures and full-width forms. It serves to explain a miss, never to edit.
func foldShapes(character string) string {
	r, _ := utf8.DecodeRuneInString(character)
	if i := slices.Index(homoglyphs, r); i >= 0 {
		return homoglyphsInASCII[i : i+1]
	}
	return foldTypography(norm.NFKC.String(foldTypography(character)))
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
		all = append(all, string(text[:size]))
		text = text[size:]
	}
	return all
}

// A folded is a text in which the characters that look alike have been made the same.
type folded struct {
	text    []byte
	regions []region // from the characters that were changed to what they became
}

// fold applies a folding to each character of a text, and records where that changed it.
func fold(text []byte, by folding) folded {
	f := folded{text: make([]byte, 0, len(text))}
	var plain [1 << 16]bool // the runes that have been found to stay as they are, which spares most of the work
	mayChange := func(r rune) bool {
		if r < utf8.RuneSelf || r < rune(len(plain)) && plain[r] {
			return false
		}
		changes := by(string(r)) != string(r) || !norm.NFC.PropertiesString(string(r)).BoundaryBefore()
		if r < rune(len(plain)) {
			plain[r] = !changes
		}
		return changes
	}
	for at := 0; ; {
		skipped := bytes.IndexFunc(text[at:], mayChange)
		if skipped < 0 {
			f.text = append(f.text, text[at:]...)
			return f
		}
		_, before := utf8.DecodeLastRune(text[at : at+skipped]) // it may be the letter to which an accent belongs
		start := at + skipped - before
		end := start + characterSize(text[start:])
		character := string(text[start:end])
		form := by(character)
		f.text = append(append(f.text, text[at:start]...), form...)
		if form != character {
			f.regions = append(f.regions, region{span{start, end}, span{len(f.text) - len(form), len(f.text)}})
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
