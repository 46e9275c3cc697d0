package server

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type listDirectoryWithSizesArgs struct {
	listDirectoryArgs
	SortBy string `json:"sortBy,omitempty" enum:"name,size" default:"name"`
}

func (s *server) listDirectoryWithSizesTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "list_directory_with_sizes",
		Title:       "List a folder with sizes",
		Description: "List a folder's entries with their sizes and totals.",
		Hints:       tool.Reads,
	}, listDirectoryWithSizes)
}

type sizedEntry struct {
	sandbox.DirEntry
	size    int64
	nameKey []byte // sorts as the name does in a dictionary
}

func listDirectoryWithSizes(ctx context.Context, r request, args listDirectoryWithSizesArgs) (tool.Result, error) {
	dir, err := r.box.OpenDir(args.Path)
	if err != nil {
		return tool.Result{}, err
	}
	defer dir.Close()
	listing, err := r.listings.List(r.box, dir)
	if err != nil {
		return tool.Result{}, err
	}
	entries := make([]sizedEntry, len(listing.Entries))
	var files int
	var combined int64
	for i, entry := range listing.Entries {
		if err := ctx.Err(); err != nil {
			return tool.Result{}, err
		}
		entries[i] = sizedEntry{DirEntry: entry, size: entrySize(r.box, dir, entry.Name)}
		if !entry.Type.IsDir() {
			files++
			combined += entries[i].size
		}
	}
	sortEntries(entries, args.SortBy)

	totals := fmt.Sprintf("\nTotal: %d files, %d directories\nCombined size: %s", files, len(entries)-files, formatSize(combined))
	result, err := listingPage(listing, args.Offset, r.Budget()-len(totals)-1, func(i int) (string, string) {
		entry := &entries[i]
		size := ""
		if !entry.Type.IsDir() {
			size = fmt.Sprintf("%10s", formatSize(entry.size))
		}
		return entryTag(entry.DirEntry), fmt.Sprintf("%-30s %s", tool.OneLine(entry.Name), size)
	})
	if len(entries) > 0 {
		result.Text += "\n"
	}
	result.Text += totals
	return result, err
}

// entrySize follows a link as far as the policy allows. What is out of reach, or gone by now, counts as empty.
func entrySize(box *sandbox.Sandbox, dir *sandbox.Dir, name string) int64 {
	info, _ := dir.Stat(name)
	if !info.IsLink() {
		return info.Size
	}
	target, err := locate(box, dir.Join(name), sandbox.Read)
	if err != nil {
		return 0
	}
	return target.Info.Size
}

// sortEntries puts the largest first, or names in a dictionary's order. Ties are in byte order, so that pages agree.
func sortEntries(entries []sizedEntry, by string) {
	if by == "size" {
		slices.SortFunc(entries, func(a, b sizedEntry) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.Name, b.Name)) })
		return
	}
	collator := collate.New(language.Und)
	var keys collate.Buffer
	for i := range entries {
		entries[i].nameKey = collator.KeyFromString(&keys, entries[i].Name)
	}
	slices.SortFunc(entries, func(a, b sizedEntry) int {
		return cmp.Or(bytes.Compare(a.nameKey, b.nameKey), cmp.Compare(a.Name, b.Name))
	})
}

// formatSize writes a size as the official server does: in units of 1024, with halves rounded up.
func formatSize(size int64) string {
	if size < 1024 {
		return fmt.Sprintf("%d B", size)
	}
	value := float64(size) / 1024
	units := "KMGT"
	for value >= 1024 && len(units) > 1 {
		value /= 1024
		units = units[1:]
	}
	return fmt.Sprintf("%.2f %cB", math.Round(value*100)/100, units[0])
}
