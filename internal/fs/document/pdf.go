package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// A pdfFile collects a PDF's text. The library parses objects and streams. Its own text functions
// drop spaces, pass over forms and misjudge wide fonts, so the text operators are followed here.
type pdfFile struct {
	out       []byte
	room      int64 // what streams may still unpack to
	fonts     map[string]*font
	resources map[string]*resources
	pages     int
	hasText   bool
	damage    any // what stopped the first page that could not be read
	pen       pen
}

func pdfText(content []byte, limit int64) ([]byte, error) {
	// The library wants a file to start and end exactly at its markers, and to say version 1.
	content = content[max(bytes.Index(content, []byte(pdfMagic)), 0):]
	if end := bytes.LastIndex(content, []byte("%%EOF")); end >= 0 {
		content = content[:end+len("%%EOF")]
	}
	copy(content, pdfMagic+"1.7\n")
	reader, err := pdf.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil && strings.Contains(err.Error(), "encrypt") {
		reader, err = openAES256(content)
		if err != nil {
			return nil, errEncrypted
		}
	} else if err != nil {
		return nil, corrupt(err)
	}
	if lock := reader.Trailer().Key("Encrypt"); !lock.IsNull() && lock.Key("V").Int64() < 4 && lock.Key("Length").Int64() < 88 {
		return nil, errEncrypted // the library accepts such short keys, and then misreads the file
	}
	f := pdfFile{room: limit, fonts: map[string]*font{}, resources: map[string]*resources{}}
	f.addPages(reader.Trailer().Key("Root").Key("Pages"), newResources(pdf.Value{}), 0)
	switch {
	case f.room < 0:
		return nil, tooLarge(limit)
	case f.pages == 0:
		return nil, corrupt("it has no pages")
	case !f.hasText && f.damage != nil:
		return nil, corrupt(f.damage)
	case !f.hasText:
		return nil, errors.New("it has no text, so it is probably scanned; run OCR on it first, for example with ocrmypdf")
	case bytes.Count(f.out, []byte(string(utf8.RuneError)))*utf8.RuneLen(utf8.RuneError) > len(f.out)/2:
		return nil, errors.New("its fonts do not say which characters they draw; try pdftotext, or OCR")
	}
	return turnRightToLeft(f.out), nil
}

// Pages and forms nest. Deeper than this, they refer to themselves.
const maxNesting = 32

func (f *pdfFile) addPages(node pdf.Value, resources *resources, depth int) {
	if depth > maxNesting {
		panic("its pages form a loop")
	}
	resources = f.resourcesOf(node, resources)
	kids := node.Key("Kids")
	if kids.IsNull() && !node.IsNull() {
		f.addPage(node, resources)
	}
	for i := 0; i < kids.Len() && f.room >= 0; i++ {
		f.addPages(kids.Index(i), resources, depth+1)
	}
}

func (f *pdfFile) addPage(page pdf.Value, resources *resources) {
	f.pages++
	if f.pages > 1 {
		f.out = append(f.out, '\n')
	}
	f.out = fmt.Appendf(f.out, "--- Page %d ---\n", f.pages)
	f.pen = pen{}
	defer func() {
		f.hasText = f.hasText || f.pen.down
		if cause := recover(); cause != nil {
			f.out = append(f.out, "\n[The rest of this page could not be read.]"...)
			f.damage = cause
		} else if !f.pen.down {
			f.out = append(f.out, "[No text: this page is blank or a picture.]"...)
		}
		f.out = append(bytes.TrimRight(f.out, " "), '\n')
	}()
	f.draw(page.Key("Contents"), resources, textState{transform: identity, stretch: 1}, 0)
}

// admit counts a stream, or a list of them, against the limit before anything parses it.
func (f *pdfFile) admit(stream pdf.Value) bool {
	for i := range stream.Len() {
		f.admit(stream.Index(i))
	}
	if stream.Kind() == pdf.Stream && f.room >= 0 {
		size, _ := io.CopyN(io.Discard, stream.Reader(), f.room+1) // damage shows when it is parsed
		f.room -= size
	}
	return f.room >= 0 && !stream.IsNull()
}
