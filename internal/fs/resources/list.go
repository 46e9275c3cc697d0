package resources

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
	"github.com/mcptrio/mcptrio/internal/fs/reading"
	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// Hosts fetch every page when they start, and a root may be a home folder or a slow share.
const (
	maxListed   = 5000
	pageSize    = 1000
	listTimeout = 5 * time.Second
)

// An item is a file or folder near the top of a tree.
type item struct {
	path  string // real
	rel   string // from the top, with slashes; "" for the top itself
	depth int
	isDir bool
	key   string // orders the list of resources, and is its cursor
}

// List returns a page of the topmost files and folders of every root. The cursor is the last item's key,
// not a count, so that a file made or removed between two pages causes no other to be repeated or skipped.
func (p *Provider) List(ctx context.Context, cursor string) (page []mcp.Resource, next string) {
	box, err := p.Grants.Sandbox(ctx, nil)
	if err != nil {
		return nil, "" // The client gets list_changed once its roots are known.
	}
	var all []item
	seen := map[string]bool{} // Roots may be nested.
	roots := box.Roots()
	for _, root := range roots {
		for _, found := range topItems(ctx, box, root.Path) {
			if found.rel == "" || len(roots) > 1 {
				found.rel = path.Join(filepath.Base(root.Path), found.rel)
			}
			if !seen[found.path] {
				seen[found.path] = true
				found.key = fmt.Sprintf("%05d%s", found.depth, found.path)
				all = append(all, found)
			}
		}
	}
	slices.SortFunc(all, func(a, b item) int { return strings.Compare(a.key, b.key) })
	all = all[:min(len(all), maxListed)]
	all = slices.DeleteFunc(all, func(found item) bool { return found.key <= cursor })
	if len(all) > pageSize {
		all = all[:pageSize]
		next = all[pageSize-1].key
	}
	for _, found := range all {
		resource := mcp.Resource{URI: sandbox.URI(found.path), Name: tool.OneLine(found.rel), MIMEType: "inode/directory"}
		if !found.isDir {
			resource.MIMEType, _ = reading.MediaTypeByName(found.path)
		}
		page = append(page, resource)
	}
	return page, next
}

// topItems returns a folder and, breadth first, what is below it and not ignored, up to maxListed in all.
// It leaves out what cannot be read, or not in time.
func topItems(ctx context.Context, box *sandbox.Sandbox, dir string) []item {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	all := []item{{path: dir, isDir: true}}
	_, _ = walk.Tree{Box: box, Path: dir}.BreadthFirst(ctx, func(f *walk.Folder) bool {
		f.Entries = slices.DeleteFunc(f.Entries, func(e sandbox.DirEntry) bool { return e.Type.IsDir() && follow.IsDependencies(f.Dir.Join(e.Name)) })
		for _, entry := range f.Entries {
			kind := entry.Type
			if kind&fs.ModeSymlink != 0 {
				kind = stat(box, f.Dir.Join(entry.Name)).Mode
			}
			if kind.IsDir() || kind.IsRegular() {
				all = append(all, item{path: f.Dir.Join(entry.Name), rel: f.Join(entry.Name), depth: f.Depth + 1, isDir: kind.IsDir()})
			}
			if len(all) == maxListed {
				return false
			}
		}
		return true
	})
	return all
}

// stat describes what a path leads to. The mode is irregular if that is missing or out of the policy.
func stat(box *sandbox.Sandbox, path string) sandbox.Info {
	entry, err := box.Resolve(path, sandbox.Read)
	if err == nil {
		_ = entry.Close()
	}
	if err != nil || !entry.Exists {
		return sandbox.Info{Mode: fs.ModeIrregular}
	}
	return entry.Info
}
