package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// numberedLines returns about size bytes of source-like text, in which every line is different.
func numberedLines(size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, "\tvalue%06d := compute(\"item\", %d)\n", i, i)
	}
	return text.String()
}

func measureChanges(b *bench) {
	dir := b.folder()
	ours, official, other := b.start(b.ours("mcp-fs", dir)), b.start(b.official(dir)), b.start(b.other(dir))
	each := func(work string, rounds int, target float64, with func(c *client, path string) contender) {
		of := func(c *client, name string) contender {
			if c == nil {
				return nil
			}
			return with(c, filepath.Join(dir, name))
		}
		b.compare(work, rounds, of(ours, "ours"), peer{"official", of(official, "official"), target}, peer{"other", of(other, "other"), 0})
	}
	each("Edit a 64 KiB file (ours synced, with history)", 300, 1.25, editing(64<<10, 1))
	each("Edit a 640 KiB file", 50, 0, editing(640<<10, 1))
	each("1,000 edits in one call, 640 KiB", 3, 0, editing(640<<10, 1000))
	each("Write 4 KiB", 200, 0, writing(4<<10))
	each("Write 2 MB", 10, 0, writing(2e6))
	b.compare("Write 20 MB", 5, writing(20e6)(ours, filepath.Join(dir, "ours"))) // past the official server's message limit
	each("Move a file", 200, 0, moving)
	each("Create a folder", 200, 0, creating)
	// ext4 without a journal is slow to make files for a minute after many were deleted, so all copying comes first.
	trees := []*copiedTree{measureCopying(b, ours, dir, 200), measureCopying(b, ours, dir, 2000)}
	for _, tree := range trees {
		tree.measureDeleting(b, ours)
	}
	b.compare("List history", 20, ours.calling("list_history", args{}, contains("delete_file")))
}

// verified runs a call and then checks its effect on disk.
func verified(c *client, tool string, arguments args, path, want string) float64 {
	_, elapsed := c.call(tool, arguments)
	if string(must(os.ReadFile(path))) != want {
		panic(fmt.Sprintf("%s: %s left the wrong content in %s", c.cmd.Path, tool, path))
	}
	return elapsed
}

func editing(size, count int) func(*client, string) contender {
	return func(c *client, path string) contender {
		var edits [2][]args
		var swaps []string
		for i := range count {
			was, is := fmt.Sprintf("value%06d :=", 900+i*13), fmt.Sprintf("other%06d :=", 900+i*13)
			edits[0] = append(edits[0], args{"oldText": was, "newText": is})
			edits[1] = append(edits[1], args{"oldText": is, "newText": was})
			swaps = append(swaps, was, is)
		}
		original := numberedLines(size)
		results := [2]string{strings.NewReplacer(swaps...).Replace(original), original}
		turn := 1
		check(os.WriteFile(path, []byte(original), 0o644))
		return func() float64 {
			turn = 1 - turn
			return verified(c, "edit_file", args{"path": path, "edits": edits[turn]}, path, results[turn])
		}
	}
}

func writing(size int) func(*client, string) contender {
	return func(c *client, path string) contender {
		text, turn := numberedLines(size), 0
		return func() float64 {
			turn++
			content := fmt.Sprint(turn, text)
			return verified(c, "write_file", args{"path": path, "content": content}, path, content)
		}
	}
}

func moving(c *client, path string) contender {
	from, to := path+".a", path+".b"
	check(os.WriteFile(from, []byte("moved"), 0o644))
	return func() float64 {
		defer func() { from, to = to, from }()
		return verified(c, "move_file", args{"source": from, "destination": to}, to, "moved")
	}
}

func creating(c *client, path string) contender {
	return func() float64 {
		_, elapsed := c.call("create_directory", args{"path": path + ".dir"})
		check(os.Remove(path + ".dir"))
		return elapsed
	}
}

// A copiedTree is a tree of small files that has been copied to several places.
type copiedTree struct {
	files   int
	content string // of every file
	copies  []string
}

func measureCopying(b *bench, c *client, dir string, files int) *copiedTree {
	tree, source := &copiedTree{files: files, content: numberedLines(4 << 10)}, must(os.MkdirTemp(dir, ""))
	for i := range files {
		fileIn(source, fmt.Sprintf("%d/%d", i/20, i), []byte(tree.content))
	}
	b.compare(fmt.Sprintf("Copy a tree of %d files", files), 3, func() float64 {
		path := fmt.Sprint(source, "-copy", len(tree.copies))
		tree.copies = append(tree.copies, path)
		return verified(c, "copy_file", args{"source": source, "destination": path}, filepath.Join(path, "0", "0"), tree.content)
	})
	return tree
}

func (t *copiedTree) measureDeleting(b *bench, c *client) {
	deleted := 0
	b.compare(fmt.Sprintf("Delete a tree of %d files", t.files), 3, func() float64 {
		path := t.copies[deleted]
		deleted++
		return c.calling("delete_file", args{"path": path, "recursive": true}, func(string) bool {
			_, err := os.Stat(path)
			return err != nil
		})()
	})
	b.compare(fmt.Sprintf("Undo the deletion of %d files", t.files), 3, func() float64 {
		deleted--
		return verified(c, "undo", args{}, filepath.Join(t.copies[deleted], "0", "0"), t.content)
	})
}
