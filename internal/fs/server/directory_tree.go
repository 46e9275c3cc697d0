package server

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type directoryTreeArgs struct {
	Path            string   `json:"path"`
	ExcludePatterns []string `json:"excludePatterns,omitempty"`
	Depth           int      `json:"depth,omitempty" min:"0"`
	IncludeIgnored  bool     `json:"includeIgnored,omitempty"`
}

func (s *server) directoryTreeTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "directory_tree",
		Title:       "Show a folder tree",
		Description: "Show a folder's tree as JSON, top levels first. Honours .gitignore.",
		Hints:       tool.Reads,
	}, directoryTree)
}

// maxTooLarge is how many folders may fail to fit before the reply counts as full.
const maxTooLarge = 50

// A treeNode is a file or folder in the answer.
type treeNode struct {
	Name      string      `json:"name"`
	Type      string      `json:"type"`
	Children  []*treeNode `json:"children,omitzero"` // nil only for a file
	Truncated bool        `json:"truncated,omitzero"`
}

// directoryTree fills the reply level by level, so that a large tree loses its deepest parts first.
func directoryTree(ctx context.Context, r request, args directoryTreeArgs) (result tool.Result, err error) {
	tree, err := r.tree(args.Path, args.IncludeIgnored, args.ExcludePatterns)
	if err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()

	top := new(treeNode)
	truncated := map[string]*treeNode{"": top} // the folders that are shown without their content so far
	room := r.Budget() - len("[\n]")
	tooLarge := 0
	skipped, err := tree.BreadthFirst(ctx, func(f *walk.Folder) bool {
		children, size := nodesWithin(f, room)
		left := len(f.Entries) - len(children)
		if left > 0 && f.Depth > 0 {
			f.Entries = nil // Smaller folders may still fit.
			tooLarge++
			return tooLarge < maxTooLarge
		}
		if left > 0 {
			result.Notef("%d more entries of this folder did not fit; list_directory pages through them.", left)
		}
		room -= size
		truncated[f.Path].Children = children
		truncated[f.Path].Truncated = false
		delete(truncated, f.Path)
		for _, child := range children {
			if child.Truncated {
				truncated[f.Join(child.Name)] = child
			}
		}
		f.Entries = f.Entries[:len(children)] // The walk enters only the folders that are left here.
		if f.Depth+1 == args.Depth {
			f.Entries = nil
		}
		return true
	})
	if len(truncated) > 0 {
		result.Notef(`%d folders marked "truncated" are shown without their content; give one as path to see it.`, len(truncated))
	}
	result.Text = indentedJSON(top.Children, "")
	return r.withSkipped(result, skipped, err)
}

// nodesWithin returns as many of a folder's entries as fit the room, and the bytes that they add to the answer.
func nodesWithin(f *walk.Folder, room int) (nodes []*treeNode, size int) {
	nodes = []*treeNode{}
	indent := strings.Repeat("  ", 2*f.Depth+1) // Each level is an object in a list.
	for _, entry := range f.Entries {
		node := &treeNode{Name: entry.Name, Type: "file"}
		if entry.Type.IsDir() {
			node = &treeNode{Name: entry.Name, Type: "directory", Children: []*treeNode{}, Truncated: true}
		}
		added := len("\n" + indent + indentedJSON(node, indent) + ",")
		if len(nodes) == 0 { // The list's closing bracket moves to a line of its own.
			added += len("\n"+indent) - len("  ")
		}
		if size+added > room {
			break
		}
		nodes = append(nodes, node)
		size += added
	}
	return nodes, size
}

// indentedJSON encodes nodes, with prefix before each line but the first. Bytes that are not UTF-8 become U+FFFD.
func indentedJSON(nodes any, prefix string) string {
	text, _ := json.Marshal(nodes, jsontext.WithIndent("  "), jsontext.WithIndentPrefix(prefix), jsontext.AllowInvalidUTF8(true))
	return string(text)
}
