package document

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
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
	layout, err := readLayout(archive, book)
	if err != nil {
		return nil, corrupt(err)
	}
	var out []byte
	for _, sheet := range sheets {
		rows, err := layout.rows(sheet)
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

// readStyles notes the marks of each style, and changes the number formats that would mislead.
// Dates get one that reads the same in all countries.
func (l *layout) readStyles() error {
	styles := l.book.Styles
	if styles == nil || styles.CellXfs == nil {
		return nil
	}
	if styles.NumFmts != nil {
		color := regexp.MustCompile(`(?i)\[color ?\d+\]`) // The library ignores a format that has one.
		for _, format := range styles.NumFmts.NumFmt {
			format.FormatCode = color.ReplaceAllString(format.FormatCode, "")
		}
	}
	literals := regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|\.0+$`)
	for id := range len(styles.CellXfs.Xf) {
		style, err := l.book.GetStyle(id)
		if err != nil {
			return err
		}
		code, showsNothing := builtInDate(style.NumFmt), false
		if style.CustomNumFmt != nil {
			code = strings.ToLower(literals.ReplaceAllString(*style.CustomNumFmt, ""))
			showsNothing = *style.CustomNumFmt == ";;;"
		}
		l.styles[strconv.Itoa(id)] = marks{hidden: showsNothing, struck: style.Font != nil && style.Font.Strike}
		if showsNothing {
			styles.CellXfs.Xf[id].NumFmtID = new(0) // General
		} else if strings.ContainsAny(code, "yd") && !strings.ContainsAny(code, "0#") { // "0 USD" is a number.
			iso := "yyyy-mm-dd"
			if strings.Contains(code, "h") {
				iso += " hh:mm:ss"
			}
			added, err := l.book.NewStyle(&excelize.Style{CustomNumFmt: &iso})
			if err != nil {
				return err
			}
			styles.CellXfs.Xf[id].NumFmtID = styles.CellXfs.Xf[added].NumFmtID
		}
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
