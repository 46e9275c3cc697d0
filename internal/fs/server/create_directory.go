package server

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

type createDirectoryArgs struct {
	Path string `json:"path"`
}

func (a createDirectoryArgs) targets() []target { return []target{{path: a.Path}} }

func (s *server) createDirectoryTool() tool.Tool {
	return newChangeTool(s, tool.Spec{
		Name:        "create_directory",
		Title:       "Create a folder",
		Description: "Create a folder and its parents.",
		Hints:       tool.Hints{Idempotent: true},
	}, s.createDirectory)
}

func (s *server) createDirectory(ctx context.Context, r request, args createDirectoryArgs) (tool.Result, error) {
	err := s.engine.MakeFolder(ctx, r.change(), args.Path)
	return tool.Textf("Successfully created directory %s", args.Path), err
}
