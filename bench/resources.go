package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// measureResources times each row at two sizes, to show how its cost grows. No peer offers these.
func measureResources(b *bench) {
	for _, scale := range []int{1, 10} {
		dir, files := b.folder(), 100*scale
		src := filepath.Join(dir, "src")
		fileIn(dir, "README.md", []byte("# The project"))
		writeAll := func(content string) {
			for i := range files {
				fileIn(src, fmt.Sprintf("file-%04d.go", i), []byte(content))
			}
		}
		writeAll(strings.Repeat(sourceLine, 16))
		large := fileIn(dir, "large.txt", []byte(strings.Repeat(sourceLine, 1600*scale)+"the end"))

		c := b.start(b.ours("mcp-fs", dir))
		b.compare(fmt.Sprintf("resources/read, %d KiB", 100*scale), 100, c.requesting("resources/read", args{"uri": sandbox.URI(large)}, "the end"))
		b.compare(fmt.Sprintf("review_code, %d files", files), 30, c.requesting("prompts/get", args{"name": "review_code", "arguments": args{"path": "src"}}, "a line of a program"))
		b.compare(fmt.Sprintf("explain_project, %d files", files), 30, c.requesting("prompts/get", args{"name": "explain_project"}, "# The project"))
		b.compare(fmt.Sprintf("Complete a path among %d", files), 100, c.requesting("completion/complete",
			args{"ref": args{"type": "ref/prompt", "name": "review_code"}, "argument": args{"name": "path", "value": "src/file-004"}}, "src/file-0049.go"))

		edition := 0
		b.compare(fmt.Sprintf("wait_for_changes, from the last of %d writes (50 ms is its wait for more)", files), 5, func() float64 {
			text, _ := c.call("wait_for_changes", args{"path": "src"})
			edition++
			writeAll(fmt.Sprint("edition ", edition))
			return c.awaitChanges("src", text, files)
		})
		c.close()
	}
}

// awaitChanges follows the cursor in a reply until that many files have been named.
func (c *client) awaitChanges(path, reply string, files int) (elapsed float64) {
	named := map[string]bool{}
	for len(named) < files {
		_, cursor, _ := strings.Cut(reply, "cursor: ")
		var took float64
		reply, took = c.call("wait_for_changes", args{"path": path, "cursor": cursor, "waitSeconds": 5})
		if !strings.HasPrefix(reply, "changed: ") {
			panic("wait_for_changes missed some: " + reply)
		}
		for line := range strings.Lines(reply) {
			if strings.HasPrefix(line, "changed: ") {
				named[line] = true
			}
		}
		elapsed += took
	}
	return elapsed
}
