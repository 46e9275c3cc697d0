package server

import (
	"context"
	"encoding/json/jsontext"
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

func directoryTree(ctx context.Context, r request, args directoryTreeArgs) (result tool.Result, err error) {
	tree := r.tree(args.Path, args.IncludeIgnored)
	if tree.Exclude, err = r.parseExcludes(args.Path, args.ExcludePatterns); err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()

	top := new(treeNode)
	closed := map[string]*treeNode{"": top} // folders that are shown without their content
	room, tooLarge := r.Budget()-len("[\n]"), 0
	skipped, err := tree.BreadthFirst(ctx, func(f *walk.Folder) bool {
		children, size := nodesWithin(f, room)
		if left := len(f.Entries) - len(children); left > 0 && f.Depth > 0 {
			f.Entries = nil // smaller folders may still fit
			tooLarge++
			return tooLarge < maxTooLarge
		} else if left > 0 {
			result.Notef("%d more entries of this folder did not fit; list_directory pages through them.", left)
		}
		node := closed[f.Path]
		delete(closed, f.Path)
		node.children, node.truncated, room = children, false, room-size
		for _, child := range children {
			if child.isDir {
				closed[f.Join(child.name)] = child
			}
		}
		if f.Entries = f.Entries[:len(children)]; f.Depth+1 == args.Depth {
			f.Entries = nil
		}
		return true
	})
	if len(closed) > 0 {
		result.Notef(`%d folders marked "truncated" are shown without their content; give one as path to see it.`, len(closed))
	}
	result.Text = string(appendNodes(nil, top.children, 0))
	return r.withSkipped(result, skipped, err)
}

type treeNode struct {
	name             string
	isDir, truncated bool
	children         []*treeNode
}

// nodesWithin returns as many of a folder's entries as fit the room, and their size.
func nodesWithin(f *walk.Folder, room int) (nodes []*treeNode, size int) {
	var text []byte
	for _, entry := range f.Entries {
		node := &treeNode{name: entry.Name, isDir: entry.Type.IsDir(), truncated: entry.Type.IsDir()}
		if text = node.appendTo(text[:0], f.Depth); len(nodes) == 0 {
			size = len(lineAt(2 * f.Depth)) // before the closing bracket
		}
		if size+len(text)+len(",") > room {
			break
		}
		nodes, size = append(nodes, node), size+len(text)+len(",")
	}
	return nodes, size
}

// appendNodes writes indented JSON piece by piece, so that each piece can be measured before it is taken.
func appendNodes(b []byte, nodes []*treeNode, depth int) []byte {
	if len(nodes) == 0 {
		return append(b, "[]"...)
	}
	b = append(b, '[')
	for _, node := range nodes {
		b = append(node.appendTo(b, depth), ',')
	}
	return append(b[:len(b)-1], lineAt(2*depth)+"]"...)
}

func (n *treeNode) appendTo(b []byte, depth int) []byte {
	outer, inner := lineAt(2*depth+1), lineAt(2*depth+2)
	b = append(b, outer+"{"+inner+`"name": `...)
	b, _ = jsontext.AppendQuote(b, n.name) // it puts U+FFFD for bytes that are not UTF-8
	if !n.isDir {
		return append(b, ","+inner+`"type": "file"`+outer+"}"...)
	}
	b = appendNodes(append(b, ","+inner+`"type": "directory",`+inner+`"children": `...), n.children, depth+1)
	if n.truncated {
		b = append(b, ","+inner+`"truncated": true`...)
	}
	return append(b, outer+"}"...)
}

func lineAt(indent int) string { return "\n" + strings.Repeat("  ", indent) }
