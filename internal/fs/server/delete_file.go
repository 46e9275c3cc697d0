package server

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type deleteFileArgs struct {
	Path      string `json:"path"`
	Recursive bool   `json:"recursive,omitempty"`
	Permanent bool   `json:"permanent,omitempty"`
}

func (a deleteFileArgs) targets() []target {
	return []target{{path: a.Path, intent: sandbox.NoFollow, permanent: a.Permanent}}
}

func (s *server) deleteFileTool() tool.Tool {
	description := "Delete a file or folder. It can be undone unless permanent."
	if s.noHistory {
		description = "Delete a file or folder for good."
	}
	return newChangeTool(s, tool.Spec{
		Name:        "delete_file",
		Title:       "Delete",
		Description: description,
		Hints:       tool.Hints{Destructive: true, Idempotent: true},
	}, s.deleteFile)
}

func (s *server) deleteFile(ctx context.Context, r request, args deleteFileArgs) (tool.Result, error) {
	err := s.engine.Delete(ctx, r.change(), args.Path, args.Recursive, args.Permanent)
	return tool.Textf("Successfully deleted %s", args.Path), err
}
