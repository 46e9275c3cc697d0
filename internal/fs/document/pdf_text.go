package document

import (
	"bytes"
	"math"
	"slices"

	"github.com/ledongthuc/pdf"
)

// A matrix is a PDF transformation [a b c d e f].
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func (m matrix) times(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

func (m matrix) moved(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y}.times(m) }

func matrixOf(number func(int) pdf.Value) (m matrix) {
	for i := range m {
		m[i] = number(i).Float64()
	}
	return m
}

// textState is the part of the graphics state that places text (ISO 32000-1, 9.3).
type textState struct {
	transform, line, text                              matrix
	font                                               *font
	size, leading, charSpace, wordSpace, stretch, rise float64
}

// A drawing follows the operators of one page or form.
type drawing struct {
	textState
	file      *pdfFile
	resources *resources
	fonts     map[string]*font
	saved     []textState
	operands  []pdf.Value
	depth     int
	// actual is the text that the document gives for the glyphs being drawn, until the first has taken it.
	actual *string
}

func (f *pdfFile) draw(stream pdf.Value, resources *resources, state textState, depth int) {
	if depth < maxNesting && f.admit(stream) {
		d := drawing{textState: state, file: f, resources: resources, fonts: map[string]*font{}, depth: depth}
		pdf.Interpret(stream, d.operate)
	}
}

func (d *drawing) operand(i int) pdf.Value {
	if i < 0 || i >= len(d.operands) {
		return pdf.Value{}
	}
	return d.operands[i]
}

func (d *drawing) operate(stack *pdf.Stack, operator string) {
	d.operands = d.operands[:0]
	for stack.Len() > 0 {
		d.operands = append(d.operands, stack.Pop())
	}
	slices.Reverse(d.operands)
	first, second := d.operand(0).Float64(), d.operand(1).Float64()
	switch operator {
	case "q":
		d.saved = append(d.saved, d.textState)
	case "Q":
		if last := len(d.saved) - 1; last >= 0 {
			d.textState, d.saved = d.saved[last], d.saved[:last]
		}
	case "cm":
		d.transform = matrixOf(d.operand).times(d.transform)
	case "BT":
		d.startLine(identity)
	case "Tm":
		d.startLine(matrixOf(d.operand))
	case "TD":
		d.leading = -second
		fallthrough
	case "Td":
		d.startLine(d.line.moved(first, second))
	case "TL":
		d.leading = first
	case "Tc":
		d.charSpace = first
	case "Tw":
		d.wordSpace = first
	case "Ts":
		d.rise = first
	case "Tz":
		d.stretch = first / 100
	case "Tf":
		name := d.operand(0).Name()
		if d.fonts[name] == nil {
			d.fonts[name] = d.file.font(d.resources.fonts().Key(name))
		}
		d.font, d.size = d.fonts[name], second
	case `"`:
		d.wordSpace, d.charSpace = first, second
		fallthrough
	case "T*", "'":
		d.startLine(d.line.moved(0, -d.leading))
		fallthrough
	case "Tj":
		d.show(d.operand(len(d.operands) - 1).RawString())
	case "TJ":
		for i := range d.operand(0).Len() {
			item := d.operand(0).Index(i)
			d.text = d.text.moved(-item.Float64()/1000*d.size*d.stretch, 0)
			d.show(item.RawString())
		}
	case "BDC":
		if text := d.operand(1).Key("ActualText"); !text.IsNull() {
			d.actual = new(readable(text.Text()))
		}
	case "EMC":
		d.actual = nil
	case "Do":
		d.drawForm(d.resources.forms().Key(d.operand(0).Name()))
	}
}

func (d *drawing) startLine(at matrix) { d.line, d.text = at, at }

func (d *drawing) drawForm(form pdf.Value) {
	if form.Key("Subtype").Name() != "Form" {
		return
	}
	state, resources := d.textState, d.file.resourcesOf(form, d.resources)
	if m := form.Key("Matrix"); m.Len() == len(identity) {
		state.transform = matrixOf(m.Index).times(state.transform)
	}
	d.file.draw(form, resources, state, d.depth+1)
}

// A pen is where the last character ended.
type pen struct {
	x, y, size float64
	down       bool
}

func (d *drawing) show(codes string) {
	// In a long string, spacing letters out is a style. In a short one it is how Ghostscript parts two words.
	f, gap := d.file, 0.0
	if len(codes) <= 3 {
		gap = d.charSpace * d.stretch
	}
	for d.font != nil && codes != "" {
		var g glyph
		g, codes = d.font.next(codes)
		start, width := d.text.moved(0, d.rise).times(d.transform), g.width*d.size+d.charSpace
		if g.text == " " {
			width += d.wordSpace
		}
		d.text = d.text.moved(width*d.stretch, 0)
		if d.actual != nil {
			g.text, *d.actual = *d.actual, ""
		}
		if !f.pen.down && (g.text == "" || g.text == " ") {
			continue
		}
		size := math.Abs(d.size) * math.Hypot(start[2], start[3])
		if f.pen.down {
			f.separate(start, size, g.text)
		}
		end := d.text.moved(-gap, d.rise).times(d.transform)
		f.out = append(f.out, g.text...)
		f.pen = pen{end[4], end[5], size, true}
	}
}

// separate writes the space or line break that a move of the pen stands for. A PDF seldom stores either.
func (f *pdfFile) separate(to matrix, size float64, next string) {
	dx, dy, unit := to[4]-f.pen.x, to[5]-f.pen.y, math.Hypot(to[0], to[1])*max(size, f.pen.size)
	along, up := (dx*to[0]+dy*to[1])/unit, (dy*to[0]-dx*to[1])/unit
	var separator string
	switch across := math.Abs(up); {
	case across > 1.7:
		separator = "\n\n"
	case across > 0.6:
		separator = "\n"
	case along > 1.5: // the next column of a table
		separator = "\t"
	case along > 0.15 || along < -2:
		separator = " "
	case up > 0.2 && size < 0.9*f.pen.size:
		f.out = markRaised(f.out, next)
		return
	default:
		return
	}
	f.out = append(bytes.TrimRight(f.out, " "), separator...)
}
