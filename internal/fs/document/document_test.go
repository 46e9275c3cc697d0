package document

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ledongthuc/pdf"
	"github.com/xuri/excelize/v2"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

const testLimit = 1 << 20

func stream(dictionary, content string) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return fmt.Sprintf("<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", dictionary, packed.Len(), &packed)
}

func pdfOf(kids, content string) []byte {
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[" + kids + "]/Resources<</XObject<</X 6 0 R>>/Font<</A<</Subtype/Type1/Encoding/WinAnsiEncoding>>" +
			"/B<</Subtype/Type0/Encoding/Identity-H/ToUnicode 5 0 R/DescendantFonts[<</W[1[1000]2 3 1000]>>]>>>>>>>>",
		"<</Type/Page/Contents 4 0 R>>",
		stream("", content),
		stream("", "/CIDInit/ProcSet findresource begin 3 beginbfchar<0001><FB01><0004><0633><0005><06440627>endbfchar 1 beginbfrange<0002><0003><65E5>endbfrange end"),
		stream("/Subtype/Form", "BT/A 10 Tf(in a form)Tj ET"),
	}
	out, table := []byte("%PDF-2.0\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(out, "xref\n0 7\n%strailer\n<</Size 7/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n\x00", table, len(out))
}

const pageContent = `BT/A 10 Tf 0 700 Td[(Ca)-20(f\351)-300(menu)]TJ 200 0 Td(4.50)Tj/B 10 Tf -200 -12 Td<00010002>Tj
/Span<</ActualText(!)>>BDC<0003>Tj EMC/A 10 Tf 0 -12 Td(o)Tj 3 Tc(ni)Tj 0 Tc ET/X Do`

func docxOf(body string) []byte {
	return wordParts(map[string]string{
		"document": "<body>" + body + "</body>",
		"styles":   `<style styleId="berschrift2"><name val="heading 2"/></style>`,
		"numbering": `<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1)"/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num>` +
			`<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="5"/></lvlOverride></num>`,
		"footnotes": `<footnote id="1"><p><r><t>Net.</t></r></p></footnote>`,
	})
}

func wordParts(parts map[string]string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range parts {
		w, _ := archive.Create("word/" + name + ".xml")
		fmt.Fprintf(w, "<part>%s</part>", content)
	}
	_ = archive.Close()
	return out.Bytes()
}

const wordBody = `<p><pPr><pStyle val="berschrift2"/></pPr><r><t>Sales</t></r></p>
<p><pPr><numPr><numId val="1"/></numPr></pPr><del><r><t>Down</t></r></del><ins><r><t>Up</t><footnoteReference id="1"/></r></ins></p>
<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><t>a|b</t></p></tc></tr><tr><tc><p><t>1</t></p><p><t>2</t></p></tc><tc/></tr></tbl>`

// Without their formatting, these would read as something else.
const (
	formattedPage = `BT/A 10 Tf 0 700 Td(10)Tj/A 6 Tf 4 Ts(6)Tj/A 10 Tf 0 Ts( H)Tj/A 6 Tf -3 Ts(2)Tj/A 10 Tf 0 Ts(O)Tj/B 10 Tf 0 -12 Td<00050004>Tj ET`
	formattedBody = `<p><pPr><numPr><numId val="2"/></numPr></pPr><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>1</t></r><r><rPr><position val="8"/></rPr><t>2</t></r>
<r><rPr><strike val="0"/></rPr><t> in </t></r><r><rPr><strike/></rPr><t>Ma</t></r><r><rPr><strike/></rPr><t>y</t></r></p>
<p><oMath><f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f></oMath></p>
<tbl><tr><trPr><gridBefore val="1"/></trPr><tc><p><t>b</t></p></tc></tr><tr><trPr><del/></trPr><tc/></tr></tbl>`
)

func workbook(t *testing.T, options excelize.Options) []byte {
	book := excelize.NewFile()
	day := time.Date(1947, 1, 8, 0, 0, 0, 0, time.UTC)
	_ = book.SetSheetRow("Sheet1", "A2", &[]any{"Born", day, day, 0.25})
	for cell, style := range map[string]*excelize.Style{"B2": {NumFmt: 14}, "C2": {CustomNumFmt: new("dd/mm/yy")}, "D2": {CustomNumFmt: new(`0.00 USD`)}} {
		id, _ := book.NewStyle(style)
		_ = book.SetCellStyle("Sheet1", cell, cell, id)
	}
	_ = book.SetCellFormula("Sheet1", "E2", "D2*2")
	var out bytes.Buffer
	if err := book.Write(&out, options); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestText(t *testing.T) {
	for _, c := range []struct {
		name        string
		content     []byte
		want, cause string
	}{
		{name: "menu.pdf", content: pdfOf("3 0 R", pageContent), want: "--- Page 1 ---\nCafé menu\t4.50\nfi日!\non i\n\nin a form\n"},
		{name: "sales.docx", content: docxOf(wordBody), want: "## Sales\n\na) Up[^footnote1]\n\n| a\\|b |  |\n| --- | --- |\n| 1<br>2 |  |\n\n[^footnote1]: Net.\n"},
		{name: "dates.xlsx", content: workbook(t, excelize.Options{}), want: "# Sheet: Sheet1\n\n| Born | 1947-01-08 | 1947-01-08 | 0.25 | =D2*2 |\n| --- | --- | --- | --- | --- |\n"},
		{name: "formatted.pdf", content: pdfOf("3 0 R", formattedPage), want: "--- Page 1 ---\n10^6 H2O\nسلا\n"},
		{name: "formatted.docx", content: docxOf(formattedBody), want: "e) 10^12 in ~~May~~\n\n(1)/(2)\n\n|  | b |\n| --- | --- |\n\n[^footnote1]: Net.\n"},
		{name: "scan.pdf", content: pdfOf("3 0 R", "q Q"), cause: "scanned"},
		{name: "cut.pdf", content: pdfOf("3 0 R", pageContent)[:400], cause: "corrupt"},
		{name: "loop.pdf", content: pdfOf("2 0 R", ""), cause: "loop"},
		{name: "packed.pdf", content: pdfOf("3 0 R", strings.Repeat(" ", 2*testLimit)), cause: "--max-file-size"},
		{name: "packed.docx", content: docxOf(strings.Repeat(" ", 2*testLimit)), cause: "--max-file-size"},
		{name: "cut.docx", content: docxOf(wordBody)[:300], cause: "corrupt"},
		{name: "locked.xlsx", content: workbook(t, excelize.Options{Password: "secret"}), cause: "encrypted"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var cache Cache
			got, err := cache.Text(t.Context(), KindOf(c.name, c.content), c.content, testLimit)
			if string(got) != c.want || c.cause != "" && !strings.Contains(fmt.Sprint(err), c.cause) {
				t.Fatalf("got %q, %v; want %q, %s", got, err, c.want, c.cause)
			}
			if err == nil {
				if again, _ := cache.Text(t.Context(), KindOf(c.name, c.content), c.content, testLimit); &again[0] != &got[0] {
					t.Error("the text was extracted twice")
				}
			}
		})
	}
}

func TestFormulasWithEmptyResults(t *testing.T) {
	var sheet strings.Builder
	for row := 1; row <= 3000; row++ {
		fmt.Fprintf(&sheet, `<row r="%d"><c r="A%[1]d"><f>1+%[1]d</f><v></v></c><c r="B%[1]d" t="str"><f>""</f><v></v></c></row>`, row)
	}
	book := excelize.NewFile()
	book.Sheet.Clear()
	book.Pkg.Store("xl/worksheets/sheet1.xml", []byte(`<worksheet xmlns="`+excelize.NameSpaceSpreadSheet.Value+`"><sheetData>`+sheet.String()+`</sheetData></worksheet>`))
	stored, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := xlsxText(stored.Bytes(), testLimit); !bytes.HasSuffix(got, []byte("| =1+3000 |  |\n")) {
		t.Errorf("got %.100q, %v", got, err)
	}
}

func TestMergedFormulaShowsOnce(t *testing.T) {
	book := excelize.NewFile()
	_ = book.SetCellFormula("Sheet1", "A1", "1+1")
	_ = book.SetCellValue("Sheet1", "C1", "end")
	_ = book.MergeCell("Sheet1", "A1", "B1")
	stored, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := xlsxText(stored.Bytes(), testLimit); !bytes.Contains(got, []byte("| =1+1 |  | end |")) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestManyLists(t *testing.T) {
	const count = 20_000
	var numbering, body strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&numbering, `<abstractNum abstractNumId="%d"><lvl ilvl="0"><start val="%[1]d"/><numFmt val="decimal"/><lvlText val="%%1."/></lvl></abstractNum>`, i)
		fmt.Fprintf(&numbering, `<num numId="%d"><abstractNumId val="%[1]d"/></num>`, i)
		fmt.Fprintf(&body, `<p><pPr><numPr><numId val="%d"/></numPr></pPr><t>x</t></p>`, i)
	}
	content := wordParts(map[string]string{"document": "<body>" + body.String() + "</body>", "numbering": numbering.String()})
	if got, err := docxText(content, 64<<20); !bytes.HasSuffix(got, []byte("19999. x\n\n20000. x\n")) {
		t.Errorf("got %.100q, %v", got, err)
	}
}

func TestPagesShareResources(t *testing.T) {
	out, table := []byte("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range []string{
		"[<</Resources 2 0 R>> <</Resources 2 0 R>> <</Resources 3 0 R>> <</A<</Resources 2 0 R>>/Resources<<>>>> <</A<</Resources 2 0 R>>>>]",
		"<</Font<<>>>>", "<</Font<<>>>>",
	} {
		table += fmt.Sprintf("%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	out = fmt.Appendf(out, "xref\n0 4\n%strailer\n<</Size 4/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(out))
	reader, err := pdf.NewReader(bytes.NewReader(out), int64(len(out)))
	if err != nil {
		t.Fatal(err)
	}
	f, pages := pdfFile{resources: map[string]*resources{}}, reader.Trailer().Key("Root")
	first := f.resourcesOf(pages.Index(0), nil)
	for i := range pages.Len() {
		if shared := f.resourcesOf(pages.Index(i), nil) == first; shared != (i < 2) {
			t.Errorf("page %d shares the first one's resources: %v", i+1, shared)
		}
	}
}

func TestEncryptedPDF(t *testing.T) {
	qpdf, plain := testenv.Program(t, "qpdf"), filepath.Join(t.TempDir(), "plain.pdf")
	content := pdfOf("3 0 R", pageContent)
	if err := os.WriteFile(plain, content, 0o644); err != nil {
		t.Fatal(err)
	}
	text, _ := pdfText(content, testLimit)
	for _, c := range []struct {
		password, cipher string
		readable         bool
	}{{"", "256", true}, {"", "256 --force-R5", true}, {"", "128 --use-aes=y", true}, {"secret", "256", false}, {"", "40", false}} {
		options := slices.Concat([]string{"--warning-exit-0", "--allow-weak-crypto", "--object-streams=generate", "--encrypt", c.password, "owner"}, strings.Fields(c.cipher))
		locked, err := exec.CommandContext(t.Context(), qpdf, append(options, "--", plain, "-")...).Output()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := pdfText(locked, testLimit); c.readable && (err != nil || !bytes.Equal(got, text)) || !c.readable && !errors.Is(err, errEncrypted) {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
}

func TestWorkerLimits(t *testing.T) {
	if err := awaitLimit(time.Minute, 1<<10); !strings.Contains(err.Error(), "memory") {
		t.Errorf("past the memory limit: %v", err)
	}
	if err := awaitLimit(time.Millisecond, 1<<40); !strings.Contains(err.Error(), "takes more than") {
		t.Errorf("past the time limit: %v", err)
	}
}

func TestWaitForWorkerEnds(t *testing.T) {
	defer func(usual chan struct{}) { workers = usual }(workers)
	synctest.Test(t, func(t *testing.T) {
		workers = make(chan struct{})
		if _, err := inWorker(t.Context(), DOCX, nil, testLimit); !errors.Is(err, errBusy) {
			t.Errorf("got %v", err)
		}
	})
}

func TestNameAloneMakesNoDocument(t *testing.T) {
	if kind := KindOf("notes.docx", []byte("plain")) + KindOf("a.zip", docxOf("")); kind != None {
		t.Errorf("got %s", kind)
	}
}

func TestFitImage(t *testing.T) {
	var small, wide, photo bytes.Buffer
	halfWhite := image.NewGray(image.Rect(0, 0, 64, 32))
	copy(halfWhite.Pix, bytes.Repeat([]byte{255}, len(halfWhite.Pix)/2))
	_, _, _ = png.Encode(&small, halfWhite), png.Encode(&wide, image.NewGray(image.Rect(0, 0, 4000, 20))), jpeg.Encode(&photo, halfWhite, nil)
	if got, err := FitImage(t.Context(), small.Bytes()); err != nil || !bytes.Equal(got.Data, small.Bytes()) {
		t.Errorf("a small picture was changed: %v", err)
	}
	if got, err := FitImage(t.Context(), wide.Bytes()); err != nil || got.Size != image.Pt(2000, 10) || got.MediaType != "image/png" {
		t.Errorf("a wide picture became %s %v: %v", got.MediaType, got.Size, err)
	}
	if _, err := FitImage(t.Context(), small.Bytes()[:small.Len()-20]); !strings.Contains(fmt.Sprint(err), "incomplete") {
		t.Errorf("part of a picture gave %v", err)
	}
	const turnRight = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	got, err := FitImage(t.Context(), slices.Insert(photo.Bytes(), 2, []byte(turnRight)...))
	if err != nil || got.Size != image.Pt(32, 64) {
		t.Fatalf("a turned photo became %v: %v", got.Size, err)
	}
	upright, _ := jpeg.Decode(bytes.NewReader(got.Data))
	if red, _, _, _ := upright.At(28, 32).RGBA(); red < 0xf000 {
		t.Error("the top did not go to the right")
	}
}

func FuzzPageContent(f *testing.F) {
	f.Add(pageContent)
	f.Fuzz(func(t *testing.T, content string) {
		if text, err := pdfText(pdfOf("3 0 R", content), testLimit); err == nil && !bytes.HasPrefix(text, []byte("--- Page 1 ---\n")) {
			t.Errorf("got %q", text)
		} else if strings.Contains(fmt.Sprint(err), "runtime error") {
			t.Error(err)
		}
	})
}

func FuzzWordBody(f *testing.F) {
	f.Add(wordBody)
	f.Fuzz(func(t *testing.T, body string) {
		if text, err := docxText(docxOf(body), testLimit); err == nil && len(text) == 0 {
			t.Error("neither text nor an error")
		}
	})
}

func TestWorkerWithoutMemoryDoesNotBlameTheFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces a limit on a program's data")
	}
	self, err := os.Executable()
	testenv.Must(t, err)
	_, err = exec.Command("sh", "-c", `ulimit -d 20000; exec "$0" -test.list none`, self).Output()
	exit, crashed := errors.AsType[*exec.ExitError](err)
	if !crashed {
		t.Fatalf("the program ran in 20 MB: %v", err)
	}
	if cause := crashCause(exit); !strings.Contains(cause.Error(), "memory limit") {
		t.Errorf("got %v after %s", cause, exit.Stderr)
	}
}
