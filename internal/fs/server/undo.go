package server

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

type undoArgs struct {
	ID    string `json:"id,omitempty"`
	Force bool   `json:"force,omitempty"`
}

func (undoArgs) targets() []target { return nil }

func (s *server) undoTool() tool.Tool {
	return newChangeTool(s, tool.Spec{
		Name:        "undo",
		Title:       "Undo a change",
		Description: "Undo your latest change, or the one with this id from list_history. Refuses if the file has changed since, unless force is set.",
		Hints:       tool.Hints{Destructive: true},
		Group:       "history",
	}, s.undo)
}

func (s *server) undo(ctx context.Context, r request, args undoArgs) (tool.Result, error) {
	undone, id, err := s.engine.Undo(ctx, r.change(), args.ID, args.Force)
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Textf("Undid %s\nTo redo it, undo id %s", describeChange(undone), id), nil
}
