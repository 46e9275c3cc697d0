package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type listDirectoryArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" min:"0" doc:"First entry"`
}

func (s *server) listDirectoryTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "list_directory",
		Title:       "List a folder",
		Description: "List a folder's entries, each marked [FILE] or [DIR].",
		Hints:       tool.Reads,
	}, listDirectory)
}

func listDirectory(_ context.Context, r request, args listDirectoryArgs) (tool.Result, error) {
	dir, err := r.box.OpenDir(args.Path)
	if err != nil {
		return tool.Result{}, err
	}
	defer dir.Close()
	listing, err := r.listings.List(r.box, dir)
	if err != nil {
		return tool.Result{}, err
	}
	return listingPage(listing, args.Offset, r.Budget(), func(i int) (string, string) {
		return entryTag(listing.Entries[i]), tool.OneLine(listing.Entries[i].Name)
	})
}

func entryTag(entry sandbox.DirEntry) string {
	if entry.Type.IsDir() {
		return "[DIR] "
	}
	return "[FILE] "
}

// listingPage returns the rows from offset on that fit the budget. A row comes in two parts, which spares joining them.
func listingPage(listing sandbox.Listing, offset, budget int, row func(i int) (tag, rest string)) (tool.Result, error) {
	first, total := max(offset, 1)-1, len(listing.Entries)
	if first > 0 && first >= total {
		return tool.Result{}, fmt.Errorf("offset %d is past the end: the folder has %d entries", offset, total)
	}
	var result tool.Result
	var rows strings.Builder
	rows.Grow(max(min(budget, 32*(total-first)), 0))
	for i := first; i < total; i++ {
		tag, rest := row(i)
		if i > first {
			if rows.Len()+1+len(tag)+len(rest) > budget {
				result.Notef("Entries %d to %d of %d. To go on, use offset=%d", first+1, i, total, i+1)
				break
			}
			rows.WriteByte('\n')
		}
		rows.WriteString(tag)
		rows.WriteString(rest)
	}
	if len(listing.Hidden) > 0 {
		result.Notef("Entries hidden by the server's policy: %d.", len(listing.Hidden))
	}
	result.Text = rows.String()
	return result, nil
}
