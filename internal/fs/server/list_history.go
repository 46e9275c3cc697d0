package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/internal/history/change"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type listHistoryArgs struct {
	Path   string `json:"path,omitempty"`
	Before string `json:"before,omitempty" doc:"An id, to go on from"`
}

func (s *server) listHistoryTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "list_history",
		Title:       "List changes",
		Description: "List changes, newest first, with ids for undo.",
		Hints:       tool.Reads,
		Group:       "history",
	}, s.listHistory)
}

// maxListedChanges keeps a listing short, since it is nearly always a recent change that is wanted.
const maxListedChanges = 50

func (s *server) listHistory(ctx context.Context, r request, args listHistoryArgs) (result tool.Result, err error) {
	concerns := func(history.Target) bool { return true }
	if args.Path != "" {
		entry, err := locate(r.box, args.Path, sandbox.Read)
		if err != nil {
			return result, err
		}
		concerns = func(t history.Target) bool {
			return sandbox.Contains(entry.Path, string(t.Path)) || t.Kind == history.Folder && sandbox.Contains(string(t.Path), entry.Path)
		}
	}
	page := tool.Page{Budget: r.Budget(), Limit: maxListedChanges}
	lastID := ""
	err = s.engine.History(r.change(), func(listed change.Listed) bool {
		if args.Before != "" && listed.ID >= args.Before || !slices.ContainsFunc(listed.Targets, concerns) {
			return ctx.Err() == nil
		}
		if !page.Add(describeChange(listed)) {
			result.Notef("There are older changes: go on with before=%s.", lastID)
			return false
		}
		lastID = listed.ID
		return true
	})
	result.Text = cmp.Or(page.Text(), "No changes found")
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return result, err
	}
	interruptions, err := s.engine.Interruptions(r.box)
	interruptions = slices.DeleteFunc(interruptions, func(i change.Interruption) bool {
		return i.Client != r.Caller.Name || !slices.ContainsFunc(i.Targets, concerns)
	})
	noteInterruptions(&result, interruptions)
	return result, err
}

// describeChange returns a change's line in the history.
func describeChange(c change.Listed) string {
	var paths []string
	for _, target := range c.Targets {
		paths = append(paths, string(target.Path))
	}
	separator := ", "
	if c.Move {
		separator = " -> "
	}
	line := fmt.Sprintf("%s %s %s %s", c.ID, c.Time.Format(time.RFC3339), c.Tool, namePaths(paths, separator))
	if c.Interrupted {
		line += " (interrupted)"
	}
	if c.Undoes != "" {
		line += " (of " + c.Undoes + ")"
	}
	if c.UndoneBy != "" {
		line += " (undone by " + c.UndoneBy + ")"
	}
	if c.Permanent {
		line += " (permanent)"
	}
	return line
}
