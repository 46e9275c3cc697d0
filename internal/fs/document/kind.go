// Package document turns PDF, DOCX and XLSX files into readable text, and fits images to what hosts accept.
//
// Conversions run in a short-lived copy of this program, under limits of time and memory, so a damaged file
// cannot hang or crash the server. An init function reads os.Args to recognise that copy, which lets any
// program that imports the package, a test binary too, be its own converter with no call in main.
package document

import (
	"bytes"
	"path/filepath"
	"strings"
)

// A Kind is a format that is read as text though it is not stored as text.
type Kind string

const (
	None Kind = ""
	PDF  Kind = "PDF"
	DOCX Kind = "DOCX"
	XLSX Kind = "XLSX"
)

const (
	pdfMagic = "%PDF-"
	zipMagic = "PK\x03\x04"
	// Office wraps an encrypted document in the container of its older formats.
	compoundMagic = "\xd0\xcf\x11\xe0"
)

var officeKinds = map[string]Kind{".docx": DOCX, ".docm": DOCX, ".dotx": DOCX, ".dotm": DOCX, ".xlsx": XLSX, ".xlsm": XLSX, ".xltx": XLSX, ".xltm": XLSX}

// KindOf tells a file's kind from its name and its first kilobyte or more.
// A name alone never decides: plain text that is called report.docx is plain text.
func KindOf(name string, head []byte) Kind {
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case bytes.HasPrefix(head, []byte(pdfMagic+"1.")), bytes.HasPrefix(head, []byte(pdfMagic+"2.")):
		return PDF
	case bytes.HasPrefix(head, []byte(zipMagic)), bytes.HasPrefix(head, []byte(compoundMagic)):
		return officeKinds[extension]
	case extension == ".pdf" && bytes.Contains(head[:min(len(head), 1024)], []byte(pdfMagic)): // Viewers allow a preamble.
		return PDF
	}
	return None
}
