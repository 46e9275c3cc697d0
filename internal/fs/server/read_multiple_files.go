package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

type readMultipleFilesArgs struct {
	Paths []string `json:"paths" min:"1"`
}

func (s *server) readMultipleFilesTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "read_multiple_files",
		Title:       "Read several files",
		Description: "Read several files as text. One that fails does not stop the rest.",
		Hints:       tool.Reads,
	}, s.readMultipleFiles)
}

const sectionBreak = "\n---\n"

// A section is one file's part of the answer.
type section struct {
	text  string
	notes []string
	cut   bool // the file has more text
}

// size returns the bytes that the section takes in the reply.
func (c section) size() int {
	return len(c.text) + len(sectionBreak) + len(strings.Join(c.notes, "\n")) + min(len(c.notes), 1)
}

// readMultipleFiles gives each file that fits its place first, so that a large one crowds
// out no small one. The files that were too large then share the room that is left.
func (s *server) readMultipleFiles(ctx context.Context, r request, args readMultipleFilesArgs) (tool.Result, error) {
	var sections []section
	var large []int
	room := r.Budget()
	for i, path := range args.Paths {
		next := s.readSection(ctx, r, path, room)
		if err := ctx.Err(); err != nil {
			return tool.Result{}, err
		}
		tooLarge := next.cut || next.size() > room
		if tooLarge {
			next = s.readSection(ctx, r, path, 0)
		}
		if next.size() > room && i > 0 {
			break
		}
		sections = append(sections, next)
		room -= next.size()
		if tooLarge && next.cut {
			large = append(large, i)
		}
	}
	for done, i := range large {
		share := room / (len(large) - done)
		longer := s.readSection(ctx, r, args.Paths[i], share-sectionSlack)
		if growth := longer.size() - sections[i].size(); growth <= room {
			sections[i] = longer
			room -= growth
		}
	}

	var result tool.Result
	if left := args.Paths[len(sections):]; len(left) > 0 {
		result.Notef("The last %d paths did not fit. Ask again for them, from %s on.", len(left), tool.OneLine(left[0]))
	}
	texts := make([]string, len(sections))
	for i, c := range sections {
		texts[i] = c.text
		result.Notes = append(result.Notes, c.notes...)
	}
	result.Text = strings.Join(texts, sectionBreak)
	return result, nil
}

// sectionSlack is room for the notes that a section can gain when it shows more.
const sectionSlack = 200

// readSection returns as much of a file as fits the budget, or the reason why it cannot be read.
func (s *server) readSection(ctx context.Context, r request, path string, budget int) section {
	page, err := s.reader.FirstPage(ctx, r.box, path, budget)
	name := tool.OneLine(path)
	if err != nil {
		return section{text: fmt.Sprintf("%s: Error - %v", name, explain(err))}
	}
	c := section{text: name + ":\n" + page.Text + "\n", cut: page.More}
	if page.More {
		c.notes = append(c.notes, fmt.Sprintf("%s: more follows. To go on, use read_text_file with %s", name, page.NextArguments()))
	}
	if page.Invalid {
		c.notes = append(c.notes, name+": "+page.InvalidNote())
	}
	return c
}
