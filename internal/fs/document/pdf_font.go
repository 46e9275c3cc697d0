package document

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// A font gives the text and the width of each code in a string (ISO 32000-1, 9.6 to 9.10).
type font struct {
	codeSize     int
	texts        map[int]string
	widths       map[int]float64
	defaultWidth float64
	fallback     func(code string) string // for a code that ToUnicode leaves out
}

// A glyph's width is in units of the font's size.
type glyph struct {
	text  string
	width float64
}

const maxCodes = 1 << 16

func (f *pdfFile) font(v pdf.Value) *font {
	key := v.String() // pages share fonts under different names
	if known := f.fonts[key]; known != nil {
		return known
	}
	made := &font{codeSize: 1, texts: map[int]string{}, widths: map[int]float64{}}
	if v.Key("Subtype").Name() == "Type0" {
		made.readComposite(v)
	} else {
		made.readSimple(v)
	}
	if table := v.Key("ToUnicode"); table.Kind() == pdf.Stream && f.admit(table) {
		pdf.Interpret(table, func(stack *pdf.Stack, operator string) { made.readMapping(v, stack, operator) })
	}
	f.fonts[key] = made
	return made
}

func (f *font) next(codes string) (_ glyph, rest string) {
	size := min(f.codeSize, len(codes))
	code := codeOf(codes[:size])
	text, known := f.texts[code]
	if !known {
		text = readable(f.fallback(codes[:size]))
		f.texts[code] = text
	}
	width, known := f.widths[code]
	if !known {
		width = f.defaultWidth
	}
	return glyph{text, width}, codes[size:]
}

func (f *font) readSimple(v pdf.Value) {
	f.fallback = (&pdf.Font{V: v}).Encoder().Decode
	scale, first, widths := 0.001, int(v.Key("FirstChar").Int64()), v.Key("Widths")
	if m := v.Key("FontMatrix"); !m.IsNull() {
		scale = m.Index(0).Float64()
	}
	for i := range widths.Len() {
		f.widths[first+i] = widths.Index(i).Float64() * scale
	}
	if widths.Len() == 0 { // a standard font, whose widths a viewer is meant to know
		f.defaultWidth = 0.5
	}
}

func (f *font) readComposite(v pdf.Value) {
	f.codeSize, f.defaultWidth = 2, 1
	f.fallback = func(string) string { return string(unicode.ReplacementChar) }
	if strings.HasPrefix(v.Key("Encoding").Name(), "Uni") {
		f.fallback = func(code string) string { return string(utf16.Decode(unitsOf(code))) }
		return // its widths go by glyph numbers, which these codes are not
	}
	inner := v.Key("DescendantFonts").Index(0)
	if width := inner.Key("DW"); !width.IsNull() {
		f.defaultWidth = width.Float64() / 1000
	}
	// Each entry is "first [widths]" or "first last width".
	for w, i := inner.Key("W"), 0; i < w.Len(); i += 2 {
		first, next := int(w.Index(i).Int64()), w.Index(i+1)
		for j := range next.Len() {
			f.widths[first+j] = next.Index(j).Float64() / 1000
		}
		if next.Kind() != pdf.Array {
			i++
			for code := max(first, 0); code <= min(int(next.Int64()), maxCodes); code++ {
				f.widths[code] = w.Index(i+1).Float64() / 1000
			}
		}
	}
}

// readMapping follows one operator of a ToUnicode table.
func (f *font) readMapping(dictionary pdf.Value, stack *pdf.Stack, operator string) {
	switch operator {
	case "findresource": // the "begin" that follows needs a dictionary, and any will do
		stack.Push(dictionary)
	case "endbfchar":
		for stack.Len() >= 2 {
			to, from := stack.Pop(), stack.Pop()
			f.mapRange(from, from, to)
		}
	case "endbfrange":
		for stack.Len() >= 3 {
			to, last, first := stack.Pop(), stack.Pop(), stack.Pop()
			f.mapRange(first, last, to)
		}
	case "beginbfchar", "beginbfrange":
		*stack = pdf.Stack{}
	}
}

func (f *font) mapRange(first, last, to pdf.Value) {
	from := codeOf(first.RawString())
	for i := range min(codeOf(last.RawString())-from+1, maxCodes) {
		units := unitsOf(to.RawString())
		if len(units) > 0 {
			units[len(units)-1] += uint16(i)
		} else {
			units = unitsOf(to.Index(i).RawString())
		}
		f.texts[from+i] = readable(string(utf16.Decode(units)))
	}
}

func codeOf(bytes string) (code int) {
	for i := range min(len(bytes), 3) {
		code = code<<8 | int(bytes[i])
	}
	return code
}

func unitsOf(bigEndian string) (units []uint16) {
	for i := 0; i < len(bigEndian); i += 2 {
		units = append(units, uint16(codeOf(bigEndian[i:min(i+2, len(bigEndian))])))
	}
	return units
}

// readable spells out ligatures, so that words can be found, and lets no control character through.
// It puts a glyph's letters in the order of drawing, so that they are turned along with the rest of the page.
func readable(text string) string {
	var plain strings.Builder
	for _, r := range text {
		switch {
		case r >= 'ﬀ' && r <= 'ﬆ':
			plain.WriteString(norm.NFKC.String(string(r)))
		case r >= 0x80 && r < 0xa0: // the library takes WinAnsi for Latin-1 in a font with differences
			plain.WriteRune(charmap.Windows1252.DecodeByte(byte(r)))
		case unicode.IsSpace(r):
			plain.WriteByte(' ')
		case !unicode.IsControl(r):
			plain.WriteRune(r)
		}
	}
	return string(turnRightToLeft([]byte(plain.String())))
}
