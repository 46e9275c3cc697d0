package e2e

import (
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// allPages follows the offsets that the notes give.
func allPages(c *client, tool string, arguments args) (pages []string) {
	for arguments = maps.Clone(arguments); ; {
		r := c.ok(tool, arguments)
		pages = append(pages, r.text)
		next := regexp.MustCompile(`repeat with offset=(\d+)`).FindStringSubmatch(r.notes)
		if next == nil {
			return pages
		}
		arguments["offset"] = next[1]
	}
}

func TestSearchPagesJoinUp(t *testing.T) {
	content := files{"big": strings.Repeat("hit\nmiss\n", 900)}
	for i := range 300 {
		content[fmt.Sprintf("d%d/file%d", i%7, i)] = strings.Repeat("hit\n", i%4)
	}
	dir := tree(t, content)
	small := connect(t, modern, command(t, "mcp-fs", dir, "--max-output", "1500"))
	large := connect(t, modern, command(t, "mcp-fs", dir, "--max-output", "1MiB"))
	for _, call := range []struct {
		tool string
		args
		lines int
	}{
		{"search_files", args{"path": ".", "pattern": "file"}, 300},
		{"grep_files", args{"pattern": "hit"}, 1350},
		{"grep_files", args{"pattern": "hit", "output": "files"}, 226},
		{"grep_files", args{"pattern": "hit", "output": "count"}, 226},
	} {
		whole, pages := large.ok(call.tool, call.args).text, allPages(small, call.tool, call.args)
		wantEqual(t, strings.Count(whole, "\n")+1, call.lines)
		wantEqual(t, len(pages) > 1, true)
		wantEqual(t, strings.Join(pages, "\n"), whole)
	}
}

func TestGrepPagesStayWithinTheLimit(t *testing.T) {
	wide := strings.Repeat(strings.Repeat("y", 400)+"\n", 20)
	dir := tree(t, files{"latin1": strings.Repeat("x"+strings.Repeat("\xe9 ", 30)+"\n", 100), "wide": wide + "hit\n" + wide + "hit\n"})
	c := connect(t, modern, command(t, "mcp-fs", dir, "--max-output", "3000"))
	pages := allPages(c, "grep_files", args{"pattern": "x"})
	for _, page := range pages {
		wantEqual(t, len(page) <= 3000, true)
	}
	wantEqual(t, strings.Count(strings.Join(pages, "\n"), "latin1:"), 100)

	call := args{"pattern": "hit", "context": 20}
	wantContains(t, strings.Join(allPages(c, "grep_files", call), "\n"), "wide-20-y", "wide:21:hit", "wide-22-y", "wide:42:hit")
	wantContains(t, c.ok("grep_files", call).notes, "context did not fit")
}

func TestLargeTreeIsShownFromTheTop(t *testing.T) {
	content := files{"z/deep/er/file": "", "line\nbreak": ""}
	if filepath.Separator != '/' {
		delete(content, "line\nbreak")
	}
	for i := range 200 {
		content[fmt.Sprintf("crowded/%d", i)] = ""
	}
	dir := tree(t, content)
	for _, budget := range []string{"700", "2000", "5000"} {
		c := connect(t, legacy, command(t, "mcp-fs", dir, "--max-output", budget))
		top, crowded := c.ok("directory_tree", args{"path": "."}), c.ok("directory_tree", args{"path": "crowded"})
		wantEqual(t, jsontext.Value(top.text).IsValid() && jsontext.Value(crowded.text).IsValid(), true)
		wantContains(t, top.text, `"crowded"`, `"z"`, `"truncated": true`)
		wantContains(t, top.notes, "without their content")
		wantContains(t, crowded.notes, "did not fit")
		wantEqual(t, strings.Contains(top.text, `"er"`), budget != "700")
	}
}

func TestGrepReadsFilesAsTheyAreSaved(t *testing.T) {
	c := connect(t, modern, command(t, "mcp-fs", tree(t, files{
		"binary":  "x=1\n\x00",
		"bom":     "\ufeffx=1",
		"crlf":    "a\r\nx=1\r\n",
		"gbk":     "gbk \xb2\xe2\n",
		"huge":    strings.Repeat("y", 3<<20) + "\n" + strings.Repeat("filler\n", 100_000) + "x=1\n",
		"latin1":  "x=\xe9\n",
		"utf16be": "\xfe\xff\x00x\x00=\x001",
		"utf16le": "\xff\xfe" + strings.Repeat("a\x00\r\x00\n\x00", 50_000) + "x\x00=\x00\xe9\x00",
	}), "--max-file-size", "1KiB"))
	r := c.ok("grep_files", args{"pattern": "^x=.$"})
	wantEqual(t, r.text, "bom:1:x=1\ncrlf:2:x=1\nhuge:100002:x=1\nlatin1:1:x=\ufffd\nutf16be:1:x=1\nutf16le:50001:x=é")
	wantContains(t, r.notes, "Skipped: 1 binary (binary).", "not valid UTF-8")
	r = c.ok("grep_files", args{"pattern": "y$"})
	wantEqual(t, r.text, "huge:1:…"+strings.Repeat("y", 500))
	wantContains(t, r.notes, "cut at")
	wantEqual(t, c.ok("grep_files", args{"pattern": "gbk"}).text, "gbk:1:gbk \ufffd\ufffd")
	wantContains(t, c.ok("grep_files", args{"pattern": `\r$`}).notes, "CRLF ends a line")
}

func TestReplaceInFiles(t *testing.T) {
	before := files{
		".gitignore": "out\n", "out": "get(1)", ".env": "get(1)", "binary": "get(1)\x00", "a.pdf": "%PDF-1.4\nget(1)",
		"a/crlf": "get(1) get(2)\r\nx\n", "latin1": "caf\xe9 get(3)", "utf16": "\xff\xfeg\x00e\x00t\x00(\x004\x00)\x00\r\x00\n\x00",
	}
	after := maps.Clone(before)
	maps.Copy(after, files{"a/crlf": "1$\r\n 2$\r\n\r\nx\n", "latin1": "caf\xe9 3$\n", "utf16": "\xff\xfe4\x00$\x00\r\x00\n\x00\r\x00\n\x00"})
	dir := tree(t, before)
	c := connect(t, modern, command(t, "mcp-fs", dir))
	wantFiles := func(want files) {
		t.Helper()
		for name, text := range want {
			wantEqual(t, contentOf(t, dir, name), text)
		}
	}
	call := args{"path": ".", "pattern": `get\((\d)\)`, "replacement": "$1$$\n", "dryRun": true}
	preview := c.ok("replace_in_files", call)
	wantContains(t, preview.text, "-get(1) get(2)", "+1$", "latin1", "utf16")
	wantContains(t, preview.notes, "Dry run", "Matches: 4. Files: 3.", "1 ignored", "1 hidden", "2 binary")
	wantFiles(before)

	call["dryRun"] = false
	wantEqual(t, c.ok("replace_in_files", call).text, preview.text)
	wantFiles(after)
	wantEqual(t, c.ok("replace_in_files", call).text, "No matches found")
	c.ok("undo", args{})
	wantFiles(before)

	// One file that cannot take the change stops it for all.
	c.fails("replace_in_files", args{"path": ".", "pattern": "get", "replacement": "é"}, "latin1", "not valid UTF-8", "all files or none")
	must(t, os.Chmod(filepath.Join(dir, "utf16"), 0o444))
	c.fails("replace_in_files", call, "utf16", "all files or none")
	wantFiles(before)

	c.ok("replace_in_files", args{"path": "a/crlf", "pattern": "get(", "replacement": "$& $1 $HOME(", "literal": true})
	wantEqual(t, contentOf(t, dir, "a/crlf"), "$& $1 $HOME(1) $& $1 $HOME(2)\r\nx\n")
}

func TestReplaceFindsWhatGrepDoesRoundStrayCRs(t *testing.T) {
	dir := tree(t, files{"twice": "a\r\r\nb\r\n", "last": "c\r"})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	wantEqual(t, c.ok("grep_files", args{"pattern": `a\s$|c$`}).text, "last:1:c\ntwice:1:a\r")
	c.ok("replace_in_files", args{"path": ".", "pattern": `a\s$|c$`, "replacement": "x"})
	wantEqual(t, contentOf(t, dir, "twice"), "x\r\nb\r\n")
	wantEqual(t, contentOf(t, dir, "last"), "x\r")
}

func TestReplaceRefusesTooManyFiles(t *testing.T) {
	content := files{}
	for i := range 5001 {
		content[fmt.Sprint(i)] = "old"
	}
	dir := tree(t, content)
	c := connect(t, modern, command(t, "mcp-fs", dir))
	c.fails("replace_in_files", args{"path": ".", "pattern": "old", "replacement": "new"}, "more than 5000 files", "Narrow")
	wantEqual(t, contentOf(t, dir, "0"), "old")
}

func TestReplaceInFilesKilledHalfWay(t *testing.T) {
	content := files{}
	for i := range 400 {
		content[fmt.Sprintf("%03d", i)] = "old\n"
	}
	dir := tree(t, content)
	killed := command(t, "mcp-fs", "call", "replace_in_files", "path=.", "pattern=old", "replacement=new", "--", dir)
	must(t, killed.Start())
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if first, _ := os.ReadFile(filepath.Join(dir, "000")); string(first) == "new\n" {
			break
		}
	}
	_, _ = killed.Process.Kill(), killed.Wait()

	next := command(t, "mcp-fs", dir)
	next.Env = killed.Env
	found := connect(t, modern, next).ok("grep_files", args{"pattern": "^(old|new)$"}).text
	// On a busy machine the change can finish before the signal arrives.
	if old, changed := strings.Count(found, ":old"), strings.Count(found, ":new"); old != len(content) && changed != len(content) {
		t.Errorf("%d files are old and %d are new", old, changed)
	} else {
		t.Logf("%d files are old", old)
	}
}
