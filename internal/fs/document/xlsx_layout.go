package document

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"
)

// A layout adds what the library's formatted values leave out: hidden rows and columns,
// struck cells, signs shown as colours, and formulas that have no stored result.
// It streams each sheet's XML, because the library would load the whole sheet to answer for one cell.
type layout struct {
	archive *zip.Reader
	book    *excelize.File
	parts   map[string]string // the name of each sheet's part in the archive
	styles  map[string]marks  // by id
	merges  sync.Once         // for dropping merged cells before the first look-up of a formula
}

func readLayout(archive *zip.Reader, book *excelize.File) (*layout, error) {
	l := &layout{archive: archive, book: book, parts: map[string]string{}, styles: map[string]marks{}}
	for _, file := range archive.File {
		folder, isIndex := strings.CutSuffix(file.Name, "_rels/workbook.xml.rels")
		if !isIndex {
			continue
		}
		index, err := readPart(archive, file.Name)
		if err != nil {
			return nil, err
		}
		relationships := index.byID("Relationship", "Id")
		for _, sheet := range book.WorkBook.Sheets.Sheet {
			target, isAbsolute := strings.CutPrefix(relationships[sheet.ID].attr("Target"), "/")
			if !isAbsolute {
				target = path.Join(folder, target)
			}
			l.parts[sheet.Name] = target
		}
	}
	return l, l.readStyles()
}

// A storedCell is a cell as a sheet's XML has it.
type storedCell struct {
	column, row          int // from 1
	marks                marks
	kind                 string // "str" for text that a formula gave, "n" for a number
	value                string
	hasValue, hasFormula bool
}

// rows returns a sheet's formatted values, each of which says all that its formatting does.
func (l *layout) rows(sheet string) ([][]string, error) {
	rows, err := l.book.GetRows(sheet)
	if err != nil {
		return nil, err
	}
	err = l.scan(sheet, func(cell storedCell) {
		x, y := cell.column-1, cell.row-1
		var shown string
		if y < len(rows) && x < len(rows[y]) {
			shown = rows[y][x]
		}
		if cell.kind == "n" && strings.HasPrefix(cell.value, "-") && unsigned.MatchString(shown) {
			shown = "-" + strings.TrimSpace(shown) // The format shows the sign only as a colour.
		}
		// A workbook that a script wrote has formulas with no result. Empty text is a result.
		if shown == "" && cell.hasFormula && cell.value == "" && (cell.kind != "str" || !cell.hasValue) {
			shown = l.formula(sheet, cell)
		}
		// A format such as "0;;" shows nothing for some numbers. Where it only leaves out zeros, nothing is lost.
		if shown == "" && cell.kind == "n" && cell.value != "" && cell.value != "0" {
			shown, cell.marks.hidden = cell.value, true
		}
		if shown == "" {
			return
		}
		rows = extended(rows, y+1)
		rows[y] = extended(rows[y], x+1)
		rows[y][x] = cell.marks.around(shown)
	})
	return rows, err
}

// extended returns a list with at least that many items.
func extended[T any](list []T, length int) []T {
	return append(list, make([]T, max(length-len(list), 0))...)
}

// unsigned matches a formatted number that has neither a minus before or after its digits nor brackets round them.
var unsigned = regexp.MustCompile(`^[^-−(\d]*\d(.*\d)?[^-−\d]*$`)

// formula returns a cell's formula, or "". It asks the library, which spells out those that cells share.
func (l *layout) formula(sheet string, cell storedCell) string {
	l.merges.Do(func() { dropMerges(l.book) })
	name, _ := excelize.CoordinatesToCellName(cell.column, cell.row)
	if formula, _ := l.book.GetCellFormula(sheet, name); formula != "" {
		return "=" + strings.TrimPrefix(formula, "=")
	}
	return ""
}

// scan visits each cell of a sheet. It also reports damage, at which the library stops reading without a word.
func (l *layout) scan(sheet string, visit func(storedCell)) error {
	part, err := l.archive.Open(l.parts[sheet])
	if err != nil {
		return err
	}
	defer part.Close()
	decoder := xml.NewDecoder(part)
	decoder.CharsetReader = l.book.CharsetReader
	hiddenColumns := make([]bool, excelize.MaxColumns+1)
	var cell storedCell
	var inHiddenRow, inValue bool
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			e := element{Attrs: token.Attr}
			inValue = token.Name.Local == "v"
			switch token.Name.Local {
			case "col":
				for column := e.number("min", 1); column <= min(e.number("max", 0), excelize.MaxColumns); column++ {
					hiddenColumns[column] = isHidden(e, "width")
				}
			case "row":
				cell = storedCell{row: e.number("r", cell.row+1)}
				inHiddenRow = isHidden(e, "ht")
			case "c":
				cell = storedCell{row: cell.row, column: cell.column + 1, marks: l.styles[e.attr("s")], kind: cmp.Or(e.attr("t"), "n")}
				if column, _, err := excelize.CellNameToCoordinates(e.attr("r")); err == nil {
					cell.column = column
				}
				if cell.row == 0 || cell.row > excelize.TotalRows || cell.column > excelize.MaxColumns {
					return errors.New("a cell lies outside its sheet")
				}
				cell.marks.hidden = cell.marks.hidden || inHiddenRow || hiddenColumns[cell.column]
			case "f":
				cell.hasFormula = true
			case "v":
				cell.hasValue = true
			}
		case xml.CharData:
			if inValue {
				cell.value = string(token)
			}
		case xml.EndElement:
			inValue = false
			switch token.Name.Local {
			case "c":
				visit(cell)
			case "sheetData":
				return nil
			}
		}
	}
}

// isHidden reports whether a row or a column is hidden, or has been given no size.
func isHidden(e element, sizeAttr string) bool {
	return e.attr("hidden") == "1" || e.attr("hidden") == "true" || e.attr(sizeAttr) == "0"
}

// number returns an attribute that is a positive number, or else the fallback.
func (e element) number(name string, fallback int) int {
	if n, err := strconv.Atoi(e.attr(name)); err == nil && n > 0 {
		return n
	}
	return fallback
}
