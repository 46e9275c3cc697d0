package server

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"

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
	destination := r.newPath(args.Source, args.Destination)
	err := s.engine.Move(ctx, r.change(), args.Source, destination)
	result := tool.Textf("Successfully moved %s to %s", args.Source, destination)
	noteNotConverted(&result, args.Source, destination)
	return result, err
}

// newPath returns the full new path of a move or a copy. A destination with a final slash is a folder to put the
// source into. As with mv and cp, a source that is a folder takes that name instead if no other folder has it.
func (r request) newPath(source, destination string) string {
	if _, name := filepath.Split(destination); name != "" || destination == "" {
		return destination
	}
	from, sourceErr := locate(r.box, source, sandbox.NoFollow)
	to, destinationErr := locate(r.box, destination, sandbox.Read)
	switch {
	case sourceErr != nil || destinationErr != nil: // The change itself reports a path that is refused.
		return destination
	case from.Info.Mode.IsDir() && (!to.Exists || foldPath(from.Path) == foldPath(to.Path)):
		return destination
	case strings.HasPrefix(destination, "file:/"):
		return destination + url.PathEscape(filepath.Base(from.Path))
	}
	return destination + filepath.Base(from.Path)
}
