package document

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A layout finds what a workbook says by formatting alone: hidden rows and columns, struck cells, and signs shown as colours.
// It streams each sheet's XML, because the library would load the whole sheet to answer for one cell.
type layout struct {
	archive *zip.Reader
	book    *excelize.File
	parts   map[string]string // the name of each sheet's part in the archive
	styles  map[string]marks  // by id
}

func readLayout(archive *zip.Reader, book *excelize.File) (*layout, error) {
	l := &layout{archive: archive, book: book, parts: map[string]string{}, styles: map[string]marks{}}
	for id := 0; ; id++ {
		style, err := book.GetStyle(id)
		if err != nil { // there are no more styles
			break
		}
		showsNothing := style.CustomNumFmt != nil && *style.CustomNumFmt == ";;;"
		if showsNothing {
			book.Styles.CellXfs.Xf[id].NumFmtID = new(0) // General
		}
		l.styles[strconv.Itoa(id)] = marks{hidden: showsNothing, struck: style.Font != nil && style.Font.Strike}
	}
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
	return l, nil
}

// A storedCell is a cell as a sheet's XML has it.
type storedCell struct {
	column, row int // from 1
	marks       marks
	isNumber    bool
	value       string
}

// markCells rewrites a sheet's formatted values, so that each says all that its formatting does.
func (l *layout) markCells(sheet string, rows [][]string) ([][]string, error) {
	err := l.scan(sheet, func(cell storedCell) {
		x, y := cell.column-1, cell.row-1
		var shown string
		if y < len(rows) && x < len(rows[y]) {
			shown = rows[y][x]
		}
		if cell.isNumber {
			shown = withSign(shown, cell.value)
		}
		// A format such as "0;;" shows nothing for some numbers. Where it only leaves out zeros, nothing is lost.
		if shown == "" && cell.isNumber && cell.value != "" && cell.value != "0" {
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

// withSign restores the minus of a negative number whose format shows the sign only as a colour.
func withSign(shown, stored string) string {
	if strings.HasPrefix(stored, "-") && unsigned.MatchString(shown) {
		return "-" + strings.TrimSpace(shown)
	}
	return shown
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
				cell.column++
				if column, _, err := excelize.CellNameToCoordinates(e.attr("r")); err == nil {
					cell.column = column
				}
				if cell.row == 0 || cell.row > excelize.TotalRows || cell.column > excelize.MaxColumns {
					return errors.New("a cell lies outside its sheet")
				}
				cell.marks = l.styles[e.attr("s")]
				cell.marks.hidden = cell.marks.hidden || inHiddenRow || hiddenColumns[cell.column]
				cell.isNumber = e.attr("t") == "" || e.attr("t") == "n"
				cell.value = ""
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
