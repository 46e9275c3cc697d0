package change

import (
	"io"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A cursor reaches the items of a tree by handle. It keeps the folders of the last item open for the next.
type cursor struct {
	top     *sandbox.Dir
	topName string
	open    func(*sandbox.Dir, string) (*sandbox.Dir, error)
	names   []string // of the open folders, from the top down
	dirs    []*sandbox.Dir
}

// newCursor returns a cursor for reading the tree at a name.
func newCursor(dir *sandbox.Dir, name string) *cursor {
	return &cursor{top: dir, topName: name, open: (*sandbox.Dir).OpenDir}
}

// at returns the folder that holds an item, and its name there.
func (c *cursor) at(item history.Item) (*sandbox.Dir, string, error) {
	names := append([]string{c.topName}, item.Name.Split()...)
	folders := names[:len(names)-1]
	for len(c.names) > len(folders) || !slices.Equal(c.names, folders[:len(c.names)]) {
		c.pop()
	}
	dir := c.top
	for depth, name := range folders {
		if depth == len(c.dirs) {
			inner, err := c.open(dir, name)
			if err != nil {
				return nil, "", err
			}
			c.names = append(c.names, name)
			c.dirs = append(c.dirs, inner)
		}
		dir = c.dirs[depth]
	}
	return dir, names[len(folders)], nil
}

func (c *cursor) pop() {
	last := len(c.dirs) - 1
	_ = c.dirs[last].Close()
	c.names = c.names[:last]
	c.dirs = c.dirs[:last]
}

func (c *cursor) close() {
	for len(c.dirs) > 0 {
		c.pop()
	}
}

// content is a source that reads the tree's files.
func (c *cursor) content(item history.Item) (io.ReadCloser, error) {
	dir, name, err := c.at(item)
	if err != nil {
		return nil, err
	}
	return dir.Open(name)
}
