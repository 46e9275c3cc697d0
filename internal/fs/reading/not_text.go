package reading

import (
	"fmt"
	"path/filepath"
	"strings"
)

// unreadFormats are documents that the server cannot convert, each with a format in which it could read them.
var unreadFormats = map[string]struct{ name, saveAs string }{
	".doc":     {"a Word 97-2003 document (DOC)", "DOCX or PDF"},
	".odt":     {"an OpenDocument text (ODT)", "DOCX or PDF"},
	".pages":   {"a Pages document", "DOCX or PDF"},
	".xls":     {"an Excel 97-2003 workbook (XLS)", "XLSX or CSV"},
	".xlsb":    {"an Excel binary workbook (XLSB)", "XLSX or CSV"},
	".ods":     {"an OpenDocument spreadsheet (ODS)", "XLSX or CSV"},
	".numbers": {"a Numbers spreadsheet", "XLSX or CSV"},
	".ppt":     {"a PowerPoint 97-2003 presentation (PPT)", "PDF"},
	".pptx":    {"a PowerPoint presentation (PPTX)", "PDF"},
	".odp":     {"an OpenDocument presentation (ODP)", "PDF"},
	".msg":     {"an Outlook message (MSG)", "EML, text or PDF"},
	".epub":    {"an e-book (EPUB)", "text or PDF"},
}

// notTextError refuses a binary file that starts with head. It suggests an encoding only if the format is unknown.
func notTextError(path string, head []byte) error {
	if format, known := unreadFormats[strings.ToLower(filepath.Ext(path))]; known {
		return fmt.Errorf("%s is %s, which this server cannot read. Open it in its own program and save a copy as %s", path, format.name, format.saveAs)
	}
	mediaType := MediaTypeOf(path, head)
	if mediaType == "application/octet-stream" || strings.HasPrefix(mediaType, "text/") {
		return fmt.Errorf("%s is binary, not text. Use read_media_file; or, for text that holds NUL bytes, name its encoding, such as utf-16le", path)
	}
	return fmt.Errorf("%s is binary, not text: its format is %s. Use read_media_file", path, mediaType)
}
