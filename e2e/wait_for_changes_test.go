package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func cursorOf(r reply) string {
	return r.text[strings.LastIndex(r.text, "\ncursor: ")+len("\ncursor: "):]
}

// changesUntil follows cursors until a line has come, and returns the lines and the last cursor.
func changesUntil(c *client, path, cursor, last string) (lines []string, _ string) {
	c.t.Helper()
	for !slices.Contains(lines, last) {
		r := c.ok("wait_for_changes", args{"path": path, "cursor": cursor})
		if r.IsError || strings.HasPrefix(r.text, "No changes.") {
			c.t.Fatalf("got %q after %q, while waiting for %q", r.text, lines, last)
		}
		page := strings.Split(r.text, "\n")
		lines, cursor = append(lines, page[:len(page)-1]...), cursorOf(r)
	}
	return lines, cursor
}

func TestWaitForChanges(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		dir := tree(t, files{"edited": "a", "doomed/f": ""})
		c := connect(t, era, command(t, "mcp-fs", dir))
		start := cursorOf(c.ok("wait_for_changes", args{"path": "."}))
		wantEqual(t, c.ok("wait_for_changes", args{"path": ".", "cursor": start, "waitSeconds": 0}).text, "No changes.\ncursor: "+start)

		go c.ok("write_file", args{"path": "edited", "content": "b"})
		_, cursor := changesUntil(c, ".", start, "changed: edited")
		save(t, dir, ".env", "")
		save(t, dir, "brief", "")
		_, cursor = changesUntil(c, ".", cursor, "created: brief")
		must(t, os.Remove(filepath.Join(dir, "brief")))
		must(t, os.RemoveAll(filepath.Join(dir, "doomed")))
		_, cursor = changesUntil(c, dir, cursor, "removed: doomed/")
		save(t, dir, "new/f", "")
		changesUntil(c, ".", cursor, "created: new/f")

		// A cursor can be used again, and gives the net effect.
		lines, _ := changesUntil(c, ".", start, "created: new/f")
		slices.Sort(lines)
		wantEqual(t, strings.Join(lines, ", "), "changed: edited, created: new/, created: new/f, removed: doomed/, removed: doomed/f")

		c.fails("wait_for_changes", args{"path": "new", "cursor": start}, "this cursor is for "+dir)
		c.fails("wait_for_changes", args{"path": ".env"}, "Access denied")
		replica := connect(t, era, command(t, "mcp-fs", dir))
		replica.ok("wait_for_changes", args{"path": "."})
		fresh := cursorOf(replica.fails("wait_for_changes", args{"path": ".", "cursor": start}, "too old", "may have been missed"))
		must(t, os.Mkdir(filepath.Join(dir, "after"), 0o755))
		changesUntil(replica, ".", fresh, "created: after/")
	})
}

func TestWaitForChangesComesInPages(t *testing.T) {
	dir := tree(t, nil)
	c := connect(t, modern, command(t, "mcp-fs", "--max-output", "1000", dir))
	cursor := cursorOf(c.ok("wait_for_changes", args{"path": "."}))
	for i := range 200 {
		must(t, os.Mkdir(filepath.Join(dir, fmt.Sprintf("folder%03d", i)), 0o755))
	}
	lines, _ := changesUntil(c, ".", cursor, "created: folder199/")
	wantEqual(t, len(lines), 200)
	first := c.ok("wait_for_changes", args{"path": ".", "cursor": cursor})
	wantContains(t, first.notes, "More changes follow", cursorOf(first))
}

func TestWaitForChangesInAnIgnoredFolder(t *testing.T) {
	dir := tree(t, files{".gitignore": "dist/\n", "dist/assets/app.js": "a", "src/a": "", ".git/HEAD": ""})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	start := cursorOf(c.ok("wait_for_changes", args{"path": "."}))
	since := func(cursor string) reply {
		return c.ok("wait_for_changes", args{"path": ".", "cursor": cursor, "waitSeconds": 0})
	}
	save(t, dir, ".git/HEAD", "moved")
	wantContains(t, since(start).text, "No changes.")

	save(t, dir, "dist/assets/app.js", "longer")
	first := since(start)
	wantEqual(t, first.text, "ignored files changed: dist/\ncursor: "+cursorOf(first))
	wantEqual(t, since(start).text, first.text)
	wantContains(t, since(cursorOf(first)).text, "No changes.")

	must(t, os.RemoveAll(filepath.Join(dir, "dist")))
	_, cursor := changesUntil(c, ".", cursorOf(first), "removed: dist/")
	save(t, dir, "dist/index.html", "")
	changesUntil(c, ".", cursor, "ignored files changed: dist/")
}
