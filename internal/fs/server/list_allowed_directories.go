package server

import (
	"context"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

func (s *server) listAllowedDirectoriesTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "list_allowed_directories",
		Title:       "List allowed folders",
		Description: "List the folders that may be used.",
		Hints:       tool.Reads,
	}, listAllowedDirectories)
}

func listAllowedDirectories(_ context.Context, r request, _ struct{}) (tool.Result, error) {
	var all, readOnly []string
	for _, root := range r.box.Roots() {
		all = append(all, tool.OneLine(root.Path))
		if root.ReadOnly {
			readOnly = append(readOnly, tool.OneLine(root.Path))
		}
	}
	result := tool.Textf("Allowed directories:\n%s", strings.Join(all, "\n"))
	if readOnly != nil {
		result.Notef("Read-only: %s", strings.Join(readOnly, ", "))
	}
	return result, nil
}
