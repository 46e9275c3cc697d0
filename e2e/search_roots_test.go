package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestGrepSearchesEveryAllowedFolderOnce(t *testing.T) {
	hits := strings.Repeat("hit\n", 40)
	dir := tree(t, files{
		"a/first/x": hits, "a/y": hits,
		"b/.gitignore": "ignored\n", "b/ignored/x": hits, "b/inner/x": hits, "b/x": hits, "b/binary": "\x00",
	})
	roots := []string{"--max-output", "2000"}
	for _, name := range []string{"a/first", "b", "b/inner", "b/ignored", "a"} {
		roots = append(roots, filepath.Join(dir, name))
	}
	c := connect(t, modern, command(t, "mcp-fs", roots...))
	top := filepath.ToSlash(dir)
	found := c.ok("grep_files", args{"pattern": "hit", "output": "files"})
	wantEqual(t, strings.ReplaceAll(found.text, top, ""), "x\n/b/inner/x\n/b/x\n/b/ignored/x\n/a/y")
	wantContains(t, found.notes, "1 binary")
	for path := range strings.SplitSeq(found.text, "\n") {
		wantContains(t, c.ok("read_text_file", args{"path": path}).text, "hit")
	}
	pages := allPages(c, "grep_files", args{"pattern": "hit", "offset": 0})
	wantEqual(t, len(pages) > 1, true)
	wantEqual(t, len(strings.Split(strings.Join(pages, "\n"), "\n")), 5*40)
	wantEqual(t, len(linesByPlace(strings.ReplaceAll(strings.Join(pages, "\n"), top, ""))), 5*40)

	wantEqual(t, c.ok("grep_files", args{"pattern": "hit", "output": "files", "path": "."}).text, "x")
	wantEqual(t, c.ok("grep_files", args{"pattern": "hit", "output": "files", "glob": "inner/*"}).text, top+"/b/inner/x")
	wantEqual(t, strings.Contains(c.ok("grep_files", args{"pattern": "hit", "output": "files", "glob": "!inner"}).text, "inner"), false)
	wantContains(t, c.ok("grep_files", args{"pattern": "hit", "glob": "*.none"}).notes, "No file was searched")
}
