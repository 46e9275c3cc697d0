package server

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type moveFileArgs struct {
	Source      string `json:"source"`
	Destination string `json:"destination"`
}

func (a moveFileArgs) targets() []target {
	return []target{{path: a.Source, intent: sandbox.NoFollow}, folderOf(a.Destination)}
}

func (s *server) moveFileTool() tool.Tool {
	return newChangeTool(s, tool.Spec{
		Name:        "move_file",
		Title:       "Move or rename",
		Description: "Move or rename a file or folder to its full new path. Never overwrites.",
		Hints:       tool.Hints{Destructive: true},
	}, s.moveFile)
}

func (s *server) moveFile(ctx context.Context, r request, args moveFileArgs) (tool.Result, error) {
	result := tool.Textf("Successfully moved %s to %s", args.Source, args.Destination)
	noteNotConverted(&result, args.Source, args.Destination)
	return result, s.changing.engine.Move(ctx, r.change(), args.Source, args.Destination)
}
