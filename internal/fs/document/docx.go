package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// An element is a piece of a document's XML. Names are compared without their namespace.
type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []element  `xml:",any"`
}

func (e element) attr(name string) string {
	for _, a := range e.Attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// child returns the first child of that name, or an empty element.
func (e element) child(name string) element {
	for _, c := range e.Children {
		if c.XMLName.Local == name {
			return c
		}
	}
	return element{}
}

// byID indexes the children of a name by an attribute. The first with a value wins.
func (e element) byID(name, attr string) map[string]element {
	index := map[string]element{}
	for _, c := range slices.Backward(e.Children) {
		if c.XMLName.Local == name {
			index[c.attr(attr)] = c
		}
	}
	return index
}

func (e element) has(name string) bool { return e.child(name).XMLName.Local != "" }

// isOn reports whether a property is there and not switched off.
func (e element) isOn(name string) bool {
	return e.has(name) && !slices.Contains([]string{"0", "false", "off"}, e.value(name))
}

func (e element) value(name string) string { return e.child(name).attr("val") }

// A docxFile writes one DOCX file as Markdown. It numbers list items as it goes, so it serves once.
type docxFile struct {
	styles, lists, listFormats map[string]element // by id, since a long document has thousands of each
	counts                     map[string]*[9]int // items so far, by list and level
}

func docxText(content []byte, limit int64) ([]byte, error) {
	archive, err := openOffice(content, limit)
	if err != nil {
		return nil, err
	}
	part := func(name string) element {
		e, partErr := readPart(archive, "word/"+name+".xml")
		err = cmp.Or(err, partErr)
		return e
	}
	numbering := part("numbering")
	w := docxFile{
		styles: part("styles").byID("style", "styleId"), lists: numbering.byID("num", "numId"),
		listFormats: numbering.byID("abstractNum", "abstractNumId"), counts: map[string]*[9]int{},
	}
	body := part("document").child("body")
	if body.XMLName.Local == "" {
		body = part("document2").child("body") // as Word for the web names it
	}
	out := w.blocks(nil, body)
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		for _, note := range part(kind + "s").Children {
			if text := w.joined(note, " "); text != "" {
				out = fmt.Appendf(out, "[^%s%s]: %s\n", kind, note.attr("id"), text)
			}
		}
	}
	out = bytes.TrimRight(out, "\n")
	switch {
	case err != nil:
		return nil, corrupt(err)
	case body.XMLName.Local == "":
		return nil, corrupt("it has no word/document.xml")
	case len(out) == 0:
		return nil, errors.New("it has no text; it is empty or holds only pictures")
	}
	return append(out, '\n'), nil
}

// readPart parses one XML file of an archive. A missing one is empty.
func readPart(archive *zip.Reader, name string) (e element, err error) {
	content, err := fs.ReadFile(archive, name)
	if errors.Is(err, fs.ErrNotExist) {
		return e, nil
	} else if err == nil {
		err = xml.Unmarshal(content, &e)
	}
	return e, err
}

// blocks appends the paragraphs and tables in an element.
func (w *docxFile) blocks(out []byte, parent element) []byte {
	for _, e := range parent.Children {
		switch e.XMLName.Local {
		case "p":
			if text := w.inline(nil, e, e.child("pPr").value("pStyle")); len(bytes.TrimSpace(text)) > 0 {
				out = fmt.Appendf(out, "%s%s\n\n", w.prefix(e.child("pPr")), text)
			}
		case "tbl":
			out = append(appendTable(out, w.rows(nil, e)), '\n')
		case "Fallback": // it repeats its sibling for older programs
		default:
			out = w.blocks(out, e)
		}
	}
	return out
}

// joined returns the blocks in an element with separator between them, as for a table's cell.
func (w *docxFile) joined(parent element, separator string) string {
	return strings.ReplaceAll(string(bytes.TrimSpace(w.blocks(nil, parent))), "\n\n", separator)
}

func (w *docxFile) rows(rows [][]string, parent element) [][]string {
	for _, e := range parent.Children {
		switch last := len(rows) - 1; {
		case e.XMLName.Local == "tr":
			properties := e.child("trPr")
			if properties.has("del") {
				continue
			}
			rows = w.rows(append(rows, emptyCells(properties.value("gridBefore"), 0)), e)
			for i, cell := range rows[len(rows)-1] {
				rows[len(rows)-1][i] = marks{hidden: properties.isOn("hidden")}.around(cell)
			}
		case e.XMLName.Local == "tc" && last >= 0:
			rows[last] = append(rows[last], w.joined(e, "\n"))
			rows[last] = append(rows[last], emptyCells(e.child("tcPr").value("gridSpan"), 1)...)
		default:
			rows = w.rows(rows, e)
		}
	}
	return rows
}

// emptyCells stands for the columns that a row skips or a cell spans, less those that are filled.
func emptyCells(columns string, filled int) []string {
	count, _ := strconv.Atoi(columns)
	return make([]string, min(max(count-filled, 0), 63))
}

// marksOf returns how a run is formatted, by its own properties or else by its styles.
func (w *docxFile) marksOf(run element, paragraphStyle string) marks {
	isOn := func(property string) bool {
		if run.has(property) {
			return run.isOn(property)
		}
		// These properties toggle: a character style that has one turns off that of the paragraph's style.
		return w.styleHas(run.value("rStyle"), property) != w.styleHas(paragraphStyle, property)
	}
	return marks{hidden: isOn("vanish"), struck: isOn("strike") || isOn("dstrike")}
}

// styleHas reports whether a style, or the nearest one that it is based on, turns a property of runs on.
func (w *docxFile) styleHas(id, property string) bool {
	for depth := 0; id != "" && depth < maxNesting; depth++ {
		style := w.styles[id]
		if properties := style.child("rPr"); properties.has(property) {
			return properties.isOn(property)
		}
		id = style.value("basedOn")
	}
	return false
}

// mathMarks go before and after the parts of an equation, whose digits would otherwise run together.
var mathMarks = map[string][2]string{"num": {"(", ")/"}, "den": {"(", ")"}, "sup": {"^(", ")"}, "sub": {"_(", ")"}, "rad": {"√(", ")"}, "deg": {"[", "]"}, "d": {"(", ")"}}

// inline appends a paragraph's text, as it reads once tracked changes are accepted.
func (w *docxFile) inline(out []byte, parent element, paragraphStyle string) []byte {
	wasRaised := false
	var last markedRun
	for _, e := range parent.Children {
		switch name := e.XMLName.Local; name {
		case "r":
			style, text := e.child("rPr"), w.inline(nil, e, paragraphStyle)
			height, _ := strconv.Atoi(style.value("position"))
			raised := height > 0 || style.value("vertAlign") == "superscript"
			if raised && !wasRaised {
				out = markRaised(out, string(text))
			}
			wasRaised = raised
			if len(text) > 0 {
				out = last.append(out, w.marksOf(style, paragraphStyle), text)
			}
		case "t":
			out = append(out, e.Text...)
		case "tab", "ptab":
			out = append(out, '\t')
		case "br", "cr":
			out = append(out, '\n')
		case "noBreakHyphen":
			out = append(out, '-')
		case "naryPr":
			out = append(out, cmp.Or(e.value("chr"), "∫")...)
		case "footnoteReference", "endnoteReference", "commentReference":
			out = fmt.Appendf(out, "[^%s%s]", strings.TrimSuffix(name, "Reference"), e.attr("id"))
		case "txbxContent":
			out = fmt.Appendf(out, "\n%s\n", w.joined(e, "\n"))
		case "pPr", "del", "moveFrom", "Fallback":
		default:
			if around, isMath := mathMarks[name]; !isMath {
				out = w.inline(out, e, paragraphStyle)
			} else if text := w.inline(nil, e, paragraphStyle); len(text) > 0 {
				out = fmt.Appendf(out, "%s%s%s", around[0], text, around[1])
			}
		}
	}
	return out
}
