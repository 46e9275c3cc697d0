package server

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/internal/fs/follow"
	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// Hosts fetch every page when they start, and a root may be a home folder or a slow share.
const (
	maxListed    = 5000
	resourcePage = 1000
	listingTime  = 5 * time.Second
)

// A listed is a file or folder near the top of a tree.
type listed struct {
	path  string // real
	rel   string // from the top, with slashes; "" for the top itself
	depth int
	isDir bool
}

// topOf returns a folder and, breadth first, what is below it and not ignored, up to maxListed in all.
func topOf(ctx context.Context, box *sandbox.Sandbox, dir string) []listed {
	ctx, cancel := context.WithTimeout(ctx, listingTime)
	defer cancel()
	all := []listed{{path: dir, isDir: true}}
	// What cannot be read, or not in time, is left out.
	_, _ = walk.Tree{Box: box, Path: dir}.BreadthFirst(ctx, func(f *walk.Folder) bool {
		f.Entries = slices.DeleteFunc(f.Entries, func(e sandbox.DirEntry) bool { return e.Type.IsDir() && follow.IsDependencies(f.Dir.Join(e.Name)) })
		for _, entry := range f.Entries {
			item, kind := listed{path: f.Dir.Join(entry.Name), rel: f.Join(entry.Name), depth: f.Depth + 1}, entry.Type
			if kind&fs.ModeSymlink != 0 {
				kind = kindOfTarget(box, item.path)
			}
			if item.isDir = kind.IsDir(); item.isDir || kind.IsRegular() {
				all = append(all, item)
			}
			if len(all) == maxListed {
				return false
			}
		}
		return true
	})
	return all
}

// kindOfTarget is irregular for a link that leads nowhere, or out of the policy.
func kindOfTarget(box *sandbox.Sandbox, link string) fs.FileMode {
	entry, err := box.Resolve(link, sandbox.Read)
	if err != nil {
		return fs.ModeIrregular
	}
	defer entry.Close()
	if !entry.Exists {
		return fs.ModeIrregular
	}
	return entry.Info.Mode.Type()
}

// listResources takes a place in the order as its cursor, not a count, so that a
// file made or removed between two pages causes no other to be repeated or skipped.
func (s *server) listResources(ctx context.Context, cursor string) (page []mcp.Resource, next string) {
	box, err := s.grants.Sandbox(ctx, nil)
	if err != nil {
		return nil, "" // list_changed follows when roots are known
	}
	type placed struct {
		listed
		place string
	}
	var all []placed
	seen, roots := map[string]bool{}, box.Roots()
	for _, root := range roots {
		for _, item := range topOf(ctx, box, root.Path) {
			if item.rel == "" || len(roots) > 1 {
				item.rel = path.Join(filepath.Base(root.Path), item.rel)
			}
			if !seen[item.path] { // roots may be nested
				seen[item.path] = true
				all = append(all, placed{item, fmt.Sprintf("%05d%s", item.depth, item.path)})
			}
		}
	}
	slices.SortFunc(all, func(a, b placed) int { return strings.Compare(a.place, b.place) })
	all = slices.DeleteFunc(all[:min(len(all), maxListed)], func(item placed) bool { return item.place <= cursor })
	if len(all) > resourcePage {
		all, next = all[:resourcePage], all[resourcePage-1].place
	}
	for _, item := range all {
		resource := mcp.Resource{URI: sandbox.URI(item.path), Name: tool.OneLine(item.rel), MIMEType: folderType}
		if !item.isDir {
			resource.MIMEType, _ = mediaTypeByName(item.path)
		}
		page = append(page, resource)
	}
	return page, next
}
