package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/reading"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type readTextFileArgs struct {
	Path        string `json:"path"`
	Head        int    `json:"head,omitempty" min:"0" doc:"First N lines"`
	Tail        int    `json:"tail,omitempty" min:"0" doc:"Last N lines"`
	Offset      int    `json:"offset,omitempty" min:"0" doc:"First line, from 1"`
	Limit       int    `json:"limit,omitempty" min:"1" doc:"Number of lines"`
	SkipBytes   int    `json:"skipBytes,omitempty" min:"0" doc:"To go on inside a long line"`
	LineNumbers bool   `json:"lineNumbers,omitempty"`
	Encoding    string `json:"encoding,omitempty" doc:"If not UTF-8, e.g. gbk"`
}

func (s *server) readTextFileTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "read_text_file",
		Title:       "Read a file",
		Alias:       "read_file",
		Description: "Read a text, PDF, DOCX or XLSX file as text. A long one comes in pages.",
		Hints:       tool.Reads,
	}, s.readTextFile)
}

func (s *server) readTextFile(ctx context.Context, r request, args readTextFileArgs) (tool.Result, error) {
	switch {
	case args.Head > 0 && args.Tail > 0:
		return tool.Result{}, errors.New("Cannot specify both head and tail parameters simultaneously")
	case args.Head > 0 && args.Limit > 0:
		return tool.Result{}, errors.New("head and limit both say how many lines to read; give one of them")
	case args.Tail > 0 && (args.Offset > 0 || args.Limit > 0 || args.SkipBytes > 0):
		return tool.Result{}, errors.New("tail counts from the end; give it without offset, limit and skipBytes")
	}
	window := text.Window{
		From:     text.Position{Line: max(args.Offset, 1), Byte: args.SkipBytes},
		Lines:    max(args.Head, args.Tail, args.Limit),
		Budget:   r.Budget(),
		Numbered: args.LineNumbers,
	}
	page, err := s.reader.Page(ctx, r.box, args.Path, reading.Request{Window: window, Tail: args.Tail > 0, Encoding: args.Encoding})
	if err != nil {
		return tool.Result{}, err
	}
	result := tool.Result{Text: page.Text}
	linesLeft := window.Lines - (page.Next.Line - page.From.Line)
	switch {
	case page.More && (args.Head == 0 || linesLeft > 0):
		result.Notes = []string{nextPageNote(&page, args, linesLeft)}
	case args.Head > 0: // With head or tail, the text ends as the official server's does.
		result.Text = strings.TrimSuffix(page.Text, "\n")
	case args.Tail > 0:
		result.Text = strings.TrimSuffix(strings.ReplaceAll(page.Text, "\r\n", "\n"), "\n")
	}
	if page.Skipped > 0 {
		result.Notef("This starts at line %d. For the lines before it that did not fit, use offset=%d limit=%d in place of tail.", page.From.Line, page.From.Line-page.Skipped, page.Skipped)
	}
	if page.Invalid {
		result.Notes = append(result.Notes, page.InvalidNote())
	}
	return result, nil
}

// nextPageNote gives the arguments that read the rest of what the call asked for.
func nextPageNote(page *reading.Page, args readTextFileArgs, linesLeft int) string {
	next := page.NextArguments()
	switch {
	case args.Tail > 0:
		next += " in place of tail"
	case args.Head > 0:
		next += fmt.Sprintf(" head=%d", linesLeft)
	case linesLeft > 0:
		next += fmt.Sprintf(" limit=%d", linesLeft)
	}
	if args.SkipBytes > 0 && page.Next.Byte == 0 {
		next += " skipBytes=0"
	}
	return fmt.Sprintf("More follows (%s in all). To go on, use %s", formatSize(page.Size), next)
}
