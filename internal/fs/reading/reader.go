// Package reading gives a file of any size or encoding, or a document, as pages of text, and tells a
// file's media type. mcp-fs's tools, resources and prompts all read through it, so they agree on what a file says.
package reading

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/mcptrio/mcptrio/internal/fs/document"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Reader reads pages of text. It keeps the text of recent documents and its place in one large file,
// so that the next page is quick. It is safe for concurrent use, and holds no file open between calls.
type Reader struct {
	// Encoding is that of files with no byte order mark, unless a request names another. Empty means UTF-8.
	Encoding string

	documents document.Cache
	bookmark  atomic.Pointer[bookmark]
}

// A bookmark is where the latest page deep in a large file ended, so that reading on needs no scan.
type bookmark struct {
	file sandbox.Info // without its access time
	next text.Bookmark
}

// A Request says what to read from a file.
type Request struct {
	text.Window
	Tail     bool   // count the window's lines from the end
	Encoding string // as the call named it
}

// A Page is part of a file's text.
type Page struct {
	text.Page
	Skipped  int    // lines of a tail that did not fit
	Size     int64  // of all the text, as stored
	encoding string // that it was read in
}

// FirstPage returns as much of a file's text, or a document's, as fits the budget.
func (r *Reader) FirstPage(ctx context.Context, box *sandbox.Sandbox, path string, budget int) (Page, error) {
	return r.Page(ctx, box, path, Request{From: text.Start, Budget: max(budget, 0)})
}

// Page returns the text that a request asks for. It refuses a binary file, unless the request names an encoding.
func (r *Reader) Page(ctx context.Context, box *sandbox.Sandbox, path string, request Request) (Page, error) {
	file, err := box.Open(path)
	if err != nil {
		return Page{}, err
	}
	defer file.Close()
	head, size, err := readHead(file)
	if err != nil {
		return Page{}, err
	}
	encoding := cmp.Or(request.Encoding, r.Encoding)
	if kind := document.KindOf(file.Path(), head); kind != document.None {
		head, err = r.documentText(ctx, box, file, kind)
		if err != nil {
			return Page{}, err
		}
		size = int64(len(head))
		encoding = ""
	}
	var stored io.ReaderAt = file
	if int64(len(head)) == size {
		stored = bytes.NewReader(head)
	}
	source, err := text.NewSource(head, stored, size, encoding)
	if err != nil {
		return Page{}, err
	}
	page := Page{Size: size, encoding: source.Encoding.Name}
	if request.Tail {
		page.Page, page.Skipped, err = source.Tail(ctx, request.Window)
	} else {
		page.Page, err = r.readFromBookmark(ctx, source, file.Info, request.Window)
	}
	// The page must look binary too, since a log that was emptied while in use starts with NULs and goes on as text.
	if request.Encoding == "" && source.Encoding.IsBinary(head) && (page.Invalid || strings.Contains(page.Text, "\x00")) {
		return Page{}, notTextError(file.Path(), head)
	}
	return page, err
}

// readHead returns the start of a file and its size. Files such as those in /proc state a wrong size.
func readHead(file *sandbox.File) (head []byte, size int64, err error) {
	if file.Info.Size == 0 {
		head, err = file.ReadAll()
		return head, int64(len(head)), err
	}
	head = make([]byte, min(file.Info.Size, text.HeadSize))
	n, err := file.ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		return head[:n], int64(n), nil
	}
	return head, file.Info.Size, err
}

func (r *Reader) documentText(ctx context.Context, box *sandbox.Sandbox, file *sandbox.File, kind document.Kind) ([]byte, error) {
	content, err := file.ReadAll()
	if err != nil {
		return nil, err
	}
	extracted, err := r.documents.Text(ctx, kind, content, box.MaxFileSize())
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s file %s: %w", kind, file.Path(), err)
	}
	return extracted, nil
}

// readFromBookmark reads a window, with the bookmark if that is for this file as it is now, and sets the next one.
func (r *Reader) readFromBookmark(ctx context.Context, source *text.Source, file sandbox.Info, window text.Window) (text.Page, error) {
	file.AccessTime = file.ModTime
	if mark := r.bookmark.Load(); mark != nil && mark.file == file {
		window.Bookmark = mark.next
	}
	page, err := source.Read(ctx, window)
	if page.Bookmark != (text.Bookmark{}) {
		r.bookmark.Store(&bookmark{file, page.Bookmark})
	}
	return page, err
}

// NextArguments returns the arguments of read_text_file that go on after the page.
func (p *Page) NextArguments() string {
	if p.Next.Byte > 0 {
		return fmt.Sprintf("offset=%d skipBytes=%d", p.Next.Line, p.Next.Byte)
	}
	return fmt.Sprintf("offset=%d", p.Next.Line)
}

// InvalidNote tells a model what to do about a page that is Invalid.
func (p *Page) InvalidNote() string {
	return fmt.Sprintf("Some bytes are not valid %s and show as U+FFFD. Name the right encoding, such as encoding=windows-1252, gbk or shift_jis.", strings.ToUpper(p.encoding))
}
