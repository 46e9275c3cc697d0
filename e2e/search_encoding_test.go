package e2e

import (
	"strings"
	"testing"
)

func TestReplaceKnowsAccentedWords(t *testing.T) {
	dir := tree(t, files{"a.py": "r = load()  # résumé, für\n", "b.py": "# résumé\n"})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	wantEqual(t, c.ok("grep_files", args{"pattern": `\br\b`, "output": "files"}).text, "a.py")
	c.ok("replace_in_files", args{"path": ".", "pattern": `\br\b`, "replacement": "row"})
	wantEqual(t, contentOf(t, dir, "a.py"), "row = load()  # résumé, für\n")
}

func TestSearchNamesFilesInAnotherEncoding(t *testing.T) {
	legacy := strings.Repeat("folder/", 12) + "old.csv"
	dir := tree(t, files{"new.csv": "Müller\n", "mac.csv": "Mu\u0308ller\n", legacy: "M\xfcller\r\n", "other.csv": "caf\xe9\n"})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	found := c.ok("grep_files", args{"pattern": "Müller", "output": "files"})
	wantEqual(t, found.text, "mac.csv\nnew.csv")
	wantContains(t, found.notes, "1 not UTF-8", legacy, "encoding=")

	call := args{"path": ".", "pattern": "Müller", "replacement": "Möller"}
	c.fails("replace_in_files", call, "nothing was changed", legacy, "encoding")
	wantEqual(t, contentOf(t, dir, "new.csv"), "Müller\n")
	call["encoding"] = "klingon"
	c.fails("replace_in_files", call, "unknown encoding")
	call["encoding"] = "windows-1252"
	wantContains(t, c.ok("replace_in_files", call).notes, "Files: 3.")
	wantEqual(t, contentOf(t, dir, "new.csv"), "Möller\n")
	wantEqual(t, contentOf(t, dir, legacy), "M\xf6ller\r\n")
}

func TestSearchNamesUTF16WithNoMark(t *testing.T) {
	dir := tree(t, files{"wide": "o\x00l\x00d\x00\n\x00", "narrow": "old\n", "binary": "o\x00l\x00d\x00\x01\x00"})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	wantContains(t, c.ok("grep_files", args{"pattern": "old"}).notes, "1 binary (binary)", "utf-16le (wide)")
	call := args{"path": ".", "pattern": "old", "replacement": "new"}
	c.fails("replace_in_files", call, "(wide)", "encoding")
	call["encoding"] = "utf-16le"
	wantContains(t, c.ok("replace_in_files", call).notes, "Files: 2.")
	wantEqual(t, contentOf(t, dir, "wide"), "n\x00e\x00w\x00\n\x00")
}

func TestAMatchInAnotherEncodingIsNotAlsoSkipped(t *testing.T) {
	dir := tree(t, files{"a.txt": "TODO plain\n", "old.txt": "TODO caf\xe9\n"})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	for _, output := range []string{"content", "files", "count"} {
		found := c.ok("grep_files", args{"pattern": "TODO.*", "output": output})
		if !strings.Contains(found.text, "old.txt") || strings.Contains(found.notes, "Skipped") {
			t.Errorf("%s: got %q with the notes %q", output, found.text, found.notes)
		}
	}
	c.fails("replace_in_files", args{"path": ".", "pattern": "TODO.*", "replacement": "done"}, "old.txt", "Pass encoding")
	wantEqual(t, contentOf(t, dir, "a.txt"), "TODO plain\n")
}
