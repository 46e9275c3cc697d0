// Package text turns files' bytes into text and back. Nothing is guessed:
// a file's encoding is what its byte order mark says, else the one named, else UTF-8.
//
// An [Encoding] converts bytes. A [Source] reads a text of any size a [Page] at a time.
package text

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// HeadSize is how much of a file's start [EncodingOf] and [Encoding.IsBinary] look at.
const HeadSize = 8 << 10

// An Encoding is how one file stores its text. It is a plain value, safe for
// concurrent use. The zero value passes bytes through, as UTF-8 does.
type Encoding struct {
	Name string // the WHATWG name, such as "utf-8" or "gbk"
	BOM  string // the mark that the file starts with, if any; the methods take the bytes after it

	codec encoding.Encoding // nil for UTF-8, whose bytes pass through even where they are invalid
}

var marked = []Encoding{
	{Name: "utf-8", BOM: "\xef\xbb\xbf"},
	{Name: "utf-16le", BOM: "\xff\xfe", codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{Name: "utf-16be", BOM: "\xfe\xff", codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// EncodingOf returns the encoding of a file that starts with head. name may be empty.
func EncodingOf(head []byte, name string) (Encoding, error) {
	for _, e := range marked {
		if bytes.HasPrefix(head, []byte(e.BOM)) {
			return e, nil
		}
	}
	codec, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil || codec == encoding.Replacement {
		return Encoding{}, fmt.Errorf("unknown encoding %q; use a name such as utf-8, utf-16le, windows-1252, latin1, gbk, big5, shift_jis or euc-kr", name)
	}
	if codec == unicode.UTF8 {
		return Encoding{Name: "utf-8"}, nil
	}
	name, err = htmlindex.Name(codec)
	return Encoding{Name: name, codec: codec}, err
}

// IsUTF8 reports whether the file's bytes are its text.
func (e Encoding) IsUTF8() bool { return e.codec == nil }

// IsUTF16 reports whether characters are made of two-byte units.
func (e Encoding) IsUTF16() bool { return strings.HasPrefix(e.Name, "utf-16") }

// IsBinary reports whether a file that starts with head, mark included, is not text. Like git, it looks for a NUL.
func (e Encoding) IsBinary(head []byte) bool {
	return bytes.IndexByte(e.Decode(head[len(e.BOM):min(len(head), HeadSize)]), 0) >= 0
}

// Decode returns the text of stored bytes. For UTF-8 that is the same slice.
func (e Encoding) Decode(stored []byte) []byte {
	if e.codec == nil {
		return stored
	}
	decoded, _ := e.codec.NewDecoder().Bytes(stored) // decoders put U+FFFD for what they cannot read
	return decoded
}

// Reader is [Encoding.Decode] for a stream.
func (e Encoding) Reader(stored io.Reader) io.Reader {
	if e.codec == nil {
		return stored
	}
	return e.codec.NewDecoder().Reader(stored)
}

// Encode returns the bytes that store text. It fails rather than lose a character.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if e.codec == nil {
		return text, nil
	}
	stored, err := e.codec.NewEncoder().Bytes(text)
	if err == nil {
		return stored, nil
	}
	lost := strings.TrimLeftFunc(string(text), func(r rune) bool {
		_, err := e.codec.NewEncoder().String(string(r))
		return err == nil
	})
	return nil, fmt.Errorf("%s cannot store the character %.1q; use another character, or another encoding", e.Name, lost)
}

// ForNewFile returns the encoding with the byte order mark that UTF-16 needs to be recognised.
func (e Encoding) ForNewFile() Encoding {
	for _, withMark := range marked {
		if e.IsUTF16() && withMark.Name == e.Name {
			return withMark
		}
	}
	return e
}

// StoredLength returns how many of the stored bytes make the first textLength bytes of text.
func (e Encoding) StoredLength(stored []byte, textLength int) int {
	if e.codec == nil {
		return textLength
	}
	_, length, _ := e.codec.NewDecoder().Transform(make([]byte, textLength), stored, true) // it stops where the buffer is full
	return length
}
