package document

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// xlsxText returns each sheet as a table under its name. Values show as they are formatted, but for dates.
func xlsxText(content []byte, limit int64) ([]byte, error) {
	archive, err := openOffice(content, limit)
	if err != nil {
		return nil, err
	}
	// With equal limits nothing is unpacked to disk.
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return nil, corrupt(err)
	}
	defer book.Close()
	sheets := book.GetSheetList()
	if len(sheets) == 0 {
		return nil, corrupt("it has no sheets")
	}
	dropNumberedColors(book)
	if err := useISODates(book); err != nil {
		return nil, corrupt(err)
	}
	layout, err := readLayout(archive, book)
	if err != nil {
		return nil, corrupt(err)
	}
	var out []byte
	noResults, emptyResults := anyPartMatches(book, `f>\s*</(\w+:)?c>`), anyPartMatches(book, `f>\s*<(\w+:)?v\s*(/>|></)`)
	if noResults || emptyResults {
		dropMerges(book)
	}
	for _, sheet := range sheets {
		rows, err := book.GetRows(sheet)
		if err != nil {
			return nil, corrupt(err)
		}
		if noResults || emptyResults { // the look-ups load the sheet a second time
			showUncomputed(book, sheet, rows, noResults)
		}
		rows, err = layout.markCells(sheet, rows)
		if err != nil {
			return nil, corrupt(err)
		}
		if out != nil {
			out = append(out, '\n')
		}
		out = fmt.Appendf(out, "# Sheet: %s", sheet)
		if visible, _ := book.GetSheetVisible(sheet); !visible {
			out = append(out, " (hidden)"...)
		}
		out = appendTable(append(out, "\n\n"...), slices.DeleteFunc(rows, func(row []string) bool { return len(row) == 0 }))
	}
	return out, nil
}

func anyPartMatches(book *excelize.File, pattern string) (found bool) {
	compiled := regexp.MustCompile(pattern)
	for _, part := range book.Pkg.Range {
		content, _ := part.([]byte)
		found = found || compiled.Match(content)
	}
	return found
}

// dropMerges removes the lists of merged cells. The library would go through
// one at each look-up, and give the first cell's formula for all of its range.
func dropMerges(book *excelize.File) {
	merges := regexp.MustCompile(`(?s)<(\w+:)?mergeCells\b.*</(\w+:)?mergeCells>`)
	for name, part := range book.Pkg.Range {
		if content, _ := part.([]byte); bytes.Contains(content, []byte("mergeCells>")) {
			book.Pkg.Store(name, merges.ReplaceAll(content, nil))
		}
	}
}

// showUncomputed puts in the formulas that have no stored result, as in a workbook that a script wrote.
// Where every formula has one, an empty result of type text is a true result.
func showUncomputed(book *excelize.File, sheet string, rows [][]string, noResults bool) {
	for y, row := range rows {
		for x := range row {
			if row[x] != "" {
				continue
			}
			cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
			formula, _ := book.GetCellFormula(sheet, cell)
			if formula == "" {
				continue
			}
			if kind, _ := book.GetCellType(sheet, cell); noResults || kind != excelize.CellTypeFormula {
				row[x] = "=" + strings.TrimPrefix(formula, "=")
			}
		}
	}
}

// dropNumberedColors takes [Color10] and the like out of number formats. The library ignores a format that has one.
func dropNumberedColors(book *excelize.File) {
	if book.Styles == nil || book.Styles.NumFmts == nil {
		return
	}
	color := regexp.MustCompile(`(?i)\[color ?\d+\]`)
	for _, format := range book.Styles.NumFmts.NumFmt {
		format.FormatCode = color.ReplaceAllString(format.FormatCode, "")
	}
}

// useISODates gives every date style a format that reads the same in all countries.
func useISODates(book *excelize.File) error {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	literals := regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|\.0+$`)
	for i := range len(book.Styles.CellXfs.Xf) {
		style, err := book.GetStyle(i)
		if err != nil {
			return err
		}
		code := builtInDate(style.NumFmt)
		if style.CustomNumFmt != nil {
			code = strings.ToLower(literals.ReplaceAllString(*style.CustomNumFmt, ""))
		}
		if !strings.ContainsAny(code, "yd") || strings.ContainsAny(code, "0#") { // "0 USD" is a number
			continue
		}
		iso := "yyyy-mm-dd"
		if strings.Contains(code, "h") {
			iso += " hh:mm:ss"
		}
		added, err := book.NewStyle(&excelize.Style{CustomNumFmt: &iso})
		if err != nil {
			return err
		}
		book.Styles.CellXfs.Xf[i].NumFmtID = book.Styles.CellXfs.Xf[added].NumFmtID
	}
	return nil
}

// builtInDate returns the fields of a numbered format that is a date (ECMA-376 part 1, 18.8.30).
func builtInDate(id int) string {
	switch {
	case id == 22:
		return "ymd h"
	case id >= 14 && id <= 17, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 54, id == 57, id == 58:
		return "ymd"
	}
	return ""
}
