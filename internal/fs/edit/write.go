package edit

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mcptrio/mcptrio/internal/fs/text"
)

// A Write is text that is to replace a file's content, or to follow it.
type Write struct {
	Text string
	// Encoding is the one that the caller names, and DefaultEncoding that of files with no byte order mark. Either may be empty.
	Encoding, DefaultEncoding string
	// LineEnding, if set, is given to every line in place of the file's own.
	LineEnding LineEnding
}

// Overwrite returns the bytes that store the text in place of old, which is empty for a new file.
// The file keeps its encoding, its byte order mark and its CRLF endings unless the write names others.
// The notes tell the caller where the result differs from the text as typed.
func (w Write) Overwrite(old []byte) (content []byte, notes []string, err error) {
	name := cmp.Or(w.Encoding, w.DefaultEncoding)
	encoding, err := writableEncoding(old, old, name)
	if err != nil {
		return nil, nil, err
	}
	chosen, err := text.EncodingOf(nil, name)
	if err != nil {
		return nil, nil, err
	}
	if encoding.IsUTF16() && encoding.BOM == "" && bytes.IndexByte(old, 0) < 0 {
		encoding = text.Encoding{} // The file is to become UTF-16: if it were already, its spaces and line endings would hold NULs.
	}
	kept := endingOf(encoding.Decode(old[len(encoding.BOM):]))
	if kept == LF { // Whoever types CRLF for a whole file means it.
		kept = ""
	}
	newText, notes := w.withEnding(kept)

	if len(old) == 0 || encoding.Name == "" || w.Encoding != "" && chosen.Name != encoding.Name {
		encoding = chosen.ForNewFile()
	}
	if encoding.BOM != "" {
		newText = strings.TrimPrefix(newText, "\ufeff")
	}
	content, err = encoding.Encode([]byte(newText))
	return append([]byte(encoding.BOM), content...), notes, err
}

// Append returns the bytes that add the text to a file, in its encoding and with its line endings.
// It reads no more than limit bytes of each end of the file. The notes are as for [Write.Overwrite].
func (w Write) Append(file *io.SectionReader, limit int64) (added []byte, notes []string, err error) {
	if file.Size() == 0 {
		return w.Overwrite(nil)
	}
	ascii := text.IsASCII(w.Text) // ASCII is the same in every encoding that could be meant.
	headSize := int64(text.HeadSize)
	if !ascii {
		headSize = max(limit, headSize)
	}
	head, err := io.ReadAll(io.NewSectionReader(file, 0, headSize))
	if err != nil {
		return nil, nil, err
	}
	mustBeUTF8 := head
	if ascii {
		mustBeUTF8 = nil
	} else if int64(len(head)) < file.Size() { // it may end inside a character
		mustBeUTF8 = bytes.TrimRight(head, string(utf8.RuneError))
	}
	encoding, err := writableEncoding(head, mustBeUTF8, cmp.Or(w.Encoding, w.DefaultEncoding))
	if err != nil {
		return nil, nil, err
	}
	tail, err := lastLines(file, encoding, limit)
	if err != nil {
		return nil, nil, err
	}
	head = encoding.Decode(head[len(encoding.BOM):min(len(head), text.HeadSize)])
	newText, notes := w.withEnding(endingOf(bytes.Join([][]byte{head, tail}, []byte(" "))))
	isWholeLines := strings.HasSuffix(newText, "\n") && strings.IndexAny(newText, "\r\n") > 0
	if isWholeLines && len(tail) > 0 && !bytes.HasSuffix(tail, lf) {
		notes = append(notes, "The file's last line had no ending, so the text continues that line.")
	}
	added, err = encoding.Encode([]byte(newText))
	return added, notes, err
}

// lastLines returns the end of a file's text: enough of it to hold a line ending, if the last limit bytes have one.
func lastLines(file *io.SectionReader, encoding text.Encoding, limit int64) ([]byte, error) {
	first := int64(len(encoding.BOM))
	for size := int64(text.HeadSize); ; size = min(16*size, limit) {
		start := max((file.Size()-size)&^1, first) // an even offset does not split a unit of UTF-16
		stored, err := io.ReadAll(io.NewSectionReader(file, start, file.Size()-start))
		tail := encoding.Decode(stored)
		if err != nil || start == first {
			return tail, err
		}
		tail = bytes.TrimPrefix(tail, lf) // its CR may have been cut off
		if bytes.Contains(tail, lf) || size >= limit {
			return tail, nil
		}
	}
}

// writableEncoding refuses a file whose text a model cannot have read faithfully.
func writableEncoding(head, mustBeUTF8 []byte, name string) (text.Encoding, error) {
	encoding, err := text.EncodingOf(head, name)
	switch {
	case err != nil:
		return encoding, err
	case encoding.IsBinary(head):
		return encoding, errors.Join(ErrBinary, errors.New("To replace it with text, delete it first"))
	case isUnknown(mustBeUTF8, encoding, name):
		return encoding, errUnknownEncoding
	}
	return encoding, nil
}
