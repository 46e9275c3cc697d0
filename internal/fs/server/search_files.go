package server

import (
	"context"

	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type searchFilesArgs struct {
	Path            string   `json:"path"`
	Pattern         string   `json:"pattern" doc:"A glob (*.go at any depth, src/**/*.ts) or part of a name"`
	ExcludePatterns []string `json:"excludePatterns,omitempty"`
	IncludeIgnored  bool     `json:"includeIgnored,omitempty"`
	Offset          int      `json:"offset,omitempty" min:"0"`
}

func (s *server) searchFilesTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "search_files",
		Title:       "Find files by name",
		Description: "Find files and folders by name. Honours .gitignore.",
		Hints:       tool.Reads,
	}, searchFiles)
}

func searchFiles(ctx context.Context, r request, args searchFilesArgs) (result tool.Result, err error) {
	tree, err := r.tree(args.Path, args.IncludeIgnored, args.ExcludePatterns)
	if err != nil {
		return result, err
	}
	tree.Only, err = walk.ParseSearch(r.globBelow(args.Path, args.Pattern))
	if err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()

	page := r.Page(args.Offset)
	skipped, err := tree.Parallel(ctx, func(f *walk.Folder, entry sandbox.DirEntry) walk.Report {
		if !tree.Only.Match(f.Path, entry.Name, entry.Type.IsDir()) {
			return nil
		}
		line := tool.OneLine(f.Dir.Join(entry.Name))
		return func(*walk.Skipped) bool { return page.Add(line) }
	})
	return r.withSkipped(searchResult(page, false), skipped, err)
}
