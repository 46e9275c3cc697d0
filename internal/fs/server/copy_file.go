package server

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

type copyFileArgs struct {
	Source      string `json:"source"`
	Destination string `json:"destination"`
}

func (a copyFileArgs) targets() []target { return []target{folderOf(a.Destination)} }

func (s *server) copyFileTool() tool.Tool {
	return newChangeTool(s, tool.Spec{
		Name:        "copy_file",
		Title:       "Copy",
		Description: "Copy a file or folder to its full new path. Never overwrites.",
		Hints:       tool.Adds,
	}, s.copyFile)
}

func (s *server) copyFile(ctx context.Context, r request, args copyFileArgs) (tool.Result, error) {
	destination := r.newPath(args.Source, args.Destination)
	skipped, err := s.engine.Copy(ctx, r.change(), args.Source, destination)
	result := tool.Textf("Successfully copied %s to %s", args.Source, destination)
	noteNotConverted(&result, args.Source, destination)
	if skipped.Hidden > 0 {
		result.Notef("Not copied: entries that the policy hides (%d); see --allow, --deny and --types.", skipped.Hidden)
	}
	if skipped.Special > 0 {
		result.Notef("Not copied: pipes, sockets and devices (%d).", skipped.Special)
	}
	return result, err
}
