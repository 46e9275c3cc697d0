package server

import (
	"context"
	"fmt"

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

// listFolder is list_directory outside a tool call, for a folder that is read as a resource.
func listFolder(box *sandbox.Sandbox, path string, maxOutput int) (tool.Result, error) {
	return listDirectory(context.Background(), request{Call: &tool.Call{MaxOutput: maxOutput}, box: box}, listDirectoryArgs{Path: path})
}

func entryTag(entry sandbox.DirEntry) string {
	if entry.Type.IsDir() {
		return "[DIR] "
	}
	return "[FILE] "
}

// listingPage returns the rows that fit the budget, from offset on, which counts from 1.
func listingPage(listing sandbox.Listing, offset, budget int, row func(i int) (tag, rest string)) (tool.Result, error) {
	first := max(offset, 1) - 1
	total := len(listing.Entries)
	if first > 0 && first >= total {
		return tool.Result{}, fmt.Errorf("offset %d is past the end: the folder has %d entries", offset, total)
	}
	var result tool.Result
	page := tool.Page{Budget: budget}
	for i := first; i < total; i++ {
		if !page.Add(row(i)) {
			result.Notef("Entries %d to %d of %d. To go on, use offset=%d", first+1, i, total, i+1)
			break
		}
	}
	if len(listing.Hidden) > 0 {
		result.Notef("Entries hidden by the server's policy: %d.", len(listing.Hidden))
	}
	result.Text = page.Text()
	return result, nil
}
