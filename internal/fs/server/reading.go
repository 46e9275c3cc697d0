package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/mcptrio/mcptrio/internal/fs/document"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// reading is the state of the tools that read files and list folders.
type reading struct {
	documents document.Cache
	bookmark  atomic.Pointer[bookmark]
}

// A bookmark is where the latest page deep in a large file ended, so that reading on needs no scan.
type bookmark struct {
	file sandbox.Info // without its access time
	next text.Bookmark
}

func (s *server) readingTools() []tool.Tool {
	return []tool.Tool{
		s.readTextFileTool(), s.readMediaFileTool(), s.readMultipleFilesTool(), s.listDirectoryTool(),
		s.listDirectoryWithSizesTool(), s.getFileInfoTool(), s.listAllowedDirectoriesTool(),
	}
}

// A textRead says what to read from a file.
type textRead struct {
	text.Window
	tail     bool
	encoding string // as the call named it
}

// A filePage is part of a file's text.
type filePage struct {
	text.Page
	skipped  int           // lines of a tail that did not fit
	size     int64         // of all the text, as stored
	encoding string        // that it was read in
	kind     document.Kind // that it was extracted from
}

// firstPage returns as much of a file's text, or a document's, as fits the budget.
func (s *server) firstPage(ctx context.Context, box *sandbox.Sandbox, path string, budget int) (filePage, error) {
	return s.readPage(ctx, box, path, textRead{From: text.Start, Budget: budget})
}

func (s *server) readPage(ctx context.Context, box *sandbox.Sandbox, path string, read textRead) (filePage, error) {
	file, err := box.Open(path)
	if err != nil {
		return filePage{}, err
	}
	defer file.Close()
	head, size, err := readHead(file)
	if err != nil {
		return filePage{}, err
	}
	page, encoding := filePage{kind: document.KindOf(file.Path(), head)}, s.encodingName(read.encoding)
	if page.kind != document.None {
		if head, err = s.documentText(ctx, box, file, page.kind); err != nil {
			return filePage{}, err
		}
		size, encoding = int64(len(head)), ""
	}
	var stored io.ReaderAt = file
	if int64(len(head)) == size {
		stored = bytes.NewReader(head)
	}
	source, err := text.NewSource(head, stored, size, encoding)
	if err != nil {
		return filePage{}, err
	}
	page.size, page.encoding = size, source.Encoding.Name
	if read.tail {
		page.Page, page.skipped, err = source.Tail(ctx, read.Window)
	} else {
		page.Page, err = s.reading.readOn(ctx, source, file.Info, read.Window)
	}
	// The page has a say too, since a log that was emptied while in use starts with NULs and goes on as text.
	if read.encoding == "" && source.Encoding.IsBinary(head) && (page.Invalid || strings.Contains(page.Text, "\x00")) {
		return filePage{}, notTextError(file.Path(), head)
	}
	return page, err
}

// readHead returns the start of a file and its size, which the kernel's own files do not state truly.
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

func (s *server) documentText(ctx context.Context, box *sandbox.Sandbox, file *sandbox.File, kind document.Kind) ([]byte, error) {
	content, err := file.ReadAll()
	if err != nil {
		return nil, err
	}
	extracted, err := s.reading.documents.Text(ctx, kind, content, box.MaxFileSize())
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s file %s: %w", kind, file.Path(), err)
	}
	return extracted, nil
}

func (r *reading) readOn(ctx context.Context, source *text.Source, file sandbox.Info, window text.Window) (text.Page, error) {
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

// onward returns the arguments of read_text_file that go on after the page.
func (p *filePage) onward() string {
	if p.Next.Byte > 0 {
		return fmt.Sprintf("offset=%d skipBytes=%d", p.Next.Line, p.Next.Byte)
	}
	return fmt.Sprintf("offset=%d", p.Next.Line)
}

func (p *filePage) invalidNote() string {
	return fmt.Sprintf("Some bytes are not valid %s and show as U+FFFD. Name the right encoding, such as encoding=windows-1252, gbk or shift_jis.", strings.ToUpper(p.encoding))
}
