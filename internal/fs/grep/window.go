package grep

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/mcptrio/mcptrio/internal/fs/document"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A span is how much text a window shows.
type span struct{ usual, widest int }

// fileSpan keeps the text in the processor's cache between the read and the scans,
// and can widen to a line of a minified bundle, since only whole lines are prefiltered.
var fileSpan = span{usual: 128 << 10, widest: 4 << 20}

// A window slides over a file's text, so that memory does not grow with the
// file or its lines. The text always ends in a newline, unless it is empty.
type window struct {
	text []byte // what is in view
	last bool   // nothing follows
	// assumesUTF8 means that neither a mark nor the caller has named the encoding.
	assumesUTF8 bool

	span   span
	width  int
	source io.Reader
	file   sizedFile
}

// open shows the start of a file. encoding names the one to assume if it has no mark.
// If none is named and the file seems to be UTF-16, open shows it as that, and returns errNotUTF8.
func (w *window) open(file *sandbox.File, name, encoding string) error {
	w.file = sizedFile{*file, file.Info.Size}
	if err := w.start(&w.file); err != nil {
		return err
	}
	stored, err := text.EncodingOf(w.text, encoding)
	if err != nil {
		return err
	}
	head := w.text[len(stored.BOM) : file.Info.Size-w.file.left] // without a newline of our own
	w.assumesUTF8 = stored.BOM == "" && encoding == ""
	var guess string
	if stored.BOM == "" && !stored.IsUTF16() && (text.Encoding{}).IsBinary(head) {
		guess = unmarkedUTF16(head)
		if guess == "" {
			return errBinary
		}
		stored, _ = text.EncodingOf(nil, guess)
	}
	if stored.BOM != "" || !stored.IsUTF8() {
		if err := w.start(stored.Reader(io.MultiReader(bytes.NewReader(bytes.Clone(head)), &w.file.file))); err != nil {
			return err
		}
	}
	// The text is decoded by now. A PDF can be all ASCII, but its lines are not what it says.
	if (text.Encoding{}).IsBinary(w.text) || document.KindOf(name, w.text) != document.None {
		return errBinary
	}
	if guess != "" {
		return errNotUTF8
	}
	return nil
}

func (w *window) start(source io.Reader) error {
	w.source, w.text, w.last = source, w.text[:0], false
	return w.resize(w.span.usual)
}

func (w *window) resize(width int) error {
	w.width = width
	w.text = slices.Grow(w.text, width+len("\n")-len(w.text))
	return w.slide(0)
}

// slide drops the first n bytes from view and reads on.
func (w *window) slide(n int) error {
	w.text = w.text[:copy(w.text, w.text[n:])]
	for !w.last && len(w.text) < w.width {
		n, err := w.source.Read(w.text[len(w.text):w.width])
		w.text = w.text[:len(w.text)+n]
		w.last = errors.Is(err, io.EOF)
		if err != nil && !w.last {
			return err
		}
	}
	if w.last && len(w.text) > 0 && w.text[len(w.text)-1] != '\n' {
		w.text = append(w.text, '\n')
	}
	return nil
}

// A sizedFile saves the read that would only find the end, which is half the reads of a typical tree.
type sizedFile struct {
	file sandbox.File // a copy, which spares the heap one for each file; the original is what is closed
	left int64
}

func (f *sizedFile) Read(p []byte) (int, error) {
	n, err := f.file.Read(p)
	f.left -= int64(n)
	if err == nil && f.left == 0 && n < len(p) {
		err = io.EOF
	}
	return n, err
}
