package document

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
)

// openOffice opens the archive that a DOCX or XLSX file is. Package zip holds each part to its stated size.
func openOffice(content []byte, limit int64) (*zip.Reader, error) {
	if bytes.HasPrefix(content, []byte(compoundMagic)) {
		streamName, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("EncryptedPackage")))
		if bytes.Contains(content, streamName) {
			return nil, errEncrypted
		}
		return nil, errors.New("it is in the format of Office 97-2003, despite its name; save it again in the current format")
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, corrupt(err)
	}
	room := uint64(limit)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, tooLarge(limit)
		}
		room -= part.UncompressedSize64
	}
	return archive, nil
}

// appendTable appends rows as a Markdown table. The first is widened to the widest, as Markdown requires.
func appendTable(out []byte, rows [][]string) []byte {
	escape, width := strings.NewReplacer("|", `\|`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>"), 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	for i, row := range rows {
		for _, cell := range row {
			out = append(out, "| "+escape.Replace(cell)+" "...)
		}
		if i == 0 {
			out = append(out, strings.Repeat("|  ", width-len(row))+"|\n"+strings.Repeat("| --- ", width)...)
		}
		out = append(out, "|\n"...)
	}
	return out
}
