package document

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func textOfBook(t *testing.T, book *excelize.File) string {
	t.Helper()
	stored, err := book.WriteToBuffer()
	testenv.Must(t, err)
	text, err := xlsxText(stored.Bytes(), testLimit)
	testenv.Must(t, err)
	return string(text)
}

func TestNumbersKeepWhatTheirFormatHides(t *testing.T) {
	for _, c := range []struct {
		format string
		value  any
		want   string
	}{
		{`#,##0;[Red]#,##0`, -50, "-50"},
		{`#,##0;[Red]#,##0`, 5000, "5,000"},
		{`"$"#,##0.00;[Red]"$"#,##0.00`, -1234.5, "-$1,234.50"},
		{`[Green]0.0%;[Red]0.0%`, -0.25, "-25.0%"},
		{`"$"#,##0.00;[Color10]"$"#,##0.00`, -50, "-$50.00"},
		{`0;0`, -7, "-7"},
		{`0;[Red]-0`, -7, "-7"},
		{`0;[Red]0-`, -7, "7-"},
		{`0;[Red](0)`, -7, "(7)"},
		{`;;;`, 42, "[hidden: 42]"},
		{`0;;`, -7, "[hidden: -7]"},
		{`;;;`, "note", "[hidden: note]"},
	} {
		book := excelize.NewFile()
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
		testenv.Must(t, err)
		testenv.Must(t, book.SetCellValue("Sheet1", "A1", c.value))
		testenv.Must(t, book.SetCellStyle("Sheet1", "A1", "A1", style))
		if got := textOfBook(t, book); !strings.Contains(got, "| "+c.want+" |\n") {
			t.Errorf("%v as %s: got %q, want %s", c.value, c.format, got, c.want)
		}
	}
}

func TestHiddenAndStruckCellsAreMarked(t *testing.T) {
	book := excelize.NewFile()
	testenv.Must(t, book.SetSheetRow("Sheet1", "A3", &[]any{"Cancelled", 5000, 1}))
	testenv.Must(t, book.SetSheetRow("Sheet1", "A5", &[]any{"Rent", 1000, 2}))
	testenv.Must(t, book.SetRowVisible("Sheet1", 3, false))
	testenv.Must(t, book.SetColVisible("Sheet1", "C", false))
	struck, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Strike: true}})
	testenv.Must(t, err)
	testenv.Must(t, book.SetCellStyle("Sheet1", "B5", "B5", struck))
	want := "# Sheet: Sheet1\n\n| [hidden: Cancelled] | [hidden: 5000] | [hidden: 1] |\n| --- | --- | --- |\n| Rent | ~~1000~~ | [hidden: 2] |\n"
	if got := textOfBook(t, book); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHiddenWordTextIsMarked(t *testing.T) {
	content := wordParts(map[string]string{
		"styles": `<style styleId="Draft"><rPr><vanish/></rPr></style><style styleId="Aside"><basedOn val="Draft"/></style>`,
		"document": `<body><p><r><t>Pay </t></r><r><rPr><vanish/></rPr><t>in </t></r><r><rPr><vanish/></rPr><t>cash</t></r><r><t> now</t></r></p>
<p><pPr><pStyle val="Aside"/></pPr><r><t>Ask first</t></r><r><rPr><vanish val="0"/></rPr><t>.</t></r></p>
<p><r><rPr><rStyle val="Draft"/><strike/></rPr><t>Old</t></r></p>
<tbl><tr><trPr><hidden/></trPr><tc><p><r><t>Fee</t></r></p></tc></tr></tbl></body>`,
	})
	want := "Pay [hidden: in cash] now\n\n[hidden: Ask first].\n\n[hidden: ~~Old~~]\n\n| [hidden: Fee] |\n| --- |\n"
	if got, err := docxText(content, testLimit); string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestFormulasWithNoResultAreShown(t *testing.T) {
	book := excelize.NewFile()
	testenv.Must(t, book.SetCellFormula("Sheet1", "A1", "D1*2", excelize.FormulaOpts{Type: new(excelize.STCellFormulaTypeShared), Ref: new("A1:B1")}))
	testenv.Must(t, book.MergeCell("Sheet1", "A2", "B2"))
	testenv.Must(t, book.SetCellFormula("Sheet1", "A2", "SUM(A1:B1)"))
	want := "# Sheet: Sheet1\n\n| =D1*2 | =E1*2 |\n| --- | --- |\n| =SUM(A1:B1) |\n"
	if got := textOfBook(t, book); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
