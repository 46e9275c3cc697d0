package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// followNotes follows each reply's note, as a model would, and returns the pages.
func followNotes(t *testing.T, c *client, tool string, arguments args, maxOutput int) (pages []string) {
	t.Helper()
	for range 2000 {
		r := c.ok(tool, arguments)
		if pages = append(pages, r.text); len(r.text)+len(r.notes) > maxOutput {
			t.Fatalf("a reply has %d bytes", len(r.text)+len(r.notes))
		}
		_, onward, more := strings.Cut(r.notes, "To go on")
		if !more {
			return pages
		}
		for _, match := range regexp.MustCompile(`(\w+)=(\d+)`).FindAllStringSubmatch(onward, -1) {
			arguments[match[1]] = match[2]
		}
	}
	t.Fatal("the pages never end")
	return nil
}

func TestReadText(t *testing.T) {
	c := connect(t, modern, command(t, "mcp-fs", tree(t, files{
		"one": "a\n", "crlf": "a\r\nb\r\nc\r\n", "empty": "", "latin": "caf\xe9\n", "bom": "\xef\xbb\xbfa,b\r\n",
		"wide": "\xff\xfea\x00\n\x00b\x00", "binary": "\x89PNG\x00", "emptied.log": strings.Repeat("\x00", 20_000) + "\nlast\n", ".env": "secret",
	})))
	for _, read := range []struct {
		arguments  args
		text, note string
	}{
		{args{"path": "one", "tail": 1}, "a", ""},
		{args{"path": "empty"}, "", ""},
		{args{"path": "empty", "tail": 3, "lineNumbers": true}, "", ""},
		{args{"path": "crlf"}, "a\r\nb\r\nc\r\n", ""},
		{args{"path": "crlf", "head": 2}, "a\r\nb\r", ""},
		{args{"path": "crlf", "tail": 2, "lineNumbers": true}, "2\tb\n3\tc", ""},
		{args{"path": "crlf", "offset": 2, "limit": 1}, "b\r\n", "offset=3"},
		{args{"path": "latin"}, "caf\ufffd\n", "not valid UTF-8"},
		{args{"path": "latin", "encoding": "latin1"}, "café\n", ""},
		{args{"path": "bom"}, "a,b\r\n", ""},
		{args{"path": "wide", "tail": 1}, "b", ""},
		{args{"path": "emptied.log", "tail": 1}, "last", ""},
	} {
		r := c.ok("read_file", read.arguments)
		if r.text != read.text || !strings.Contains(r.notes, read.note) || read.note == "" && r.notes != "" {
			t.Errorf("%v: got %q with the note %q", read.arguments, r.text, r.notes)
		}
	}
	c.fails("read_text_file", args{"path": "binary"}, "binary", "read_media_file")
	c.fails("read_text_file", args{"path": "crlf", "offset": 4}, "there are 3 lines")
	c.fails("read_text_file", args{"path": "crlf", "skipBytes": 5}, "only 2 bytes")
	c.fails("read_text_file", args{"path": "crlf", "head": 1, "tail": 1}, "both head and tail")
	c.fails("read_text_file", args{"path": "."}, "list_directory")
	c.fails("get_file_info", args{"path": ".env"}, "Access denied")
	c.fails("get_file_info", args{"path": "gone"}, "ENOENT")
	wantContains(t, c.ok("get_file_info", args{"path": "crlf"}).text, "size: 9\ncreated: ", "\nisDirectory: false\nisFile: true\n")
}

func TestLongAnswersComeInPages(t *testing.T) {
	long := strings.Repeat("a line\n", 3000) + strings.Repeat("é\xff", 5000) + "\nend"
	content, rows := files{"long": long, "small": "s", "many/.env": ""}, []string{}
	for i := range 500 {
		content[fmt.Sprintf("many/%03d", i)], rows = "", append(rows, fmt.Sprintf("[FILE] %03d", i))
	}
	c := connect(t, legacy, command(t, "mcp-fs", "--max-output", "2000", tree(t, content)))
	wantEqual(t, strings.Join(followNotes(t, c, "read_text_file", args{"path": "long"}, 2000), ""), string([]rune(long)))
	wantEqual(t, strings.Join(followNotes(t, c, "read_text_file", args{"path": "long", "head": 900}, 2000), "")+"\n", long[:900*7])
	wantEqual(t, strings.Join(followNotes(t, c, "list_directory", args{"path": "many"}, 2000), "\n"), strings.Join(rows, "\n"))
	sized := strings.Join(followNotes(t, c, "list_directory_with_sizes", args{"path": "many", "sortBy": "size"}, 2000), "\n")
	wantEqual(t, strings.Count(sized, "[FILE]"), 500)
	wantEqual(t, c.ok("list_directory", args{"path": "many", "offset": 500}).notes, "Entries hidden by the server's policy: 1.")
	wantContains(t, c.ok("read_text_file", args{"path": "long", "tail": 3}).notes, "offset=3000 limit=2")

	r := c.ok("read_multiple_files", args{"paths": []string{"long", "gone", "small"}})
	wantContains(t, r.text, "long:\na line\n", "\n---\ngone: Error - ENOENT", "\n---\nsmall:\ns\n")
	wantContains(t, r.notes, fmt.Sprintf("offset=%d", strings.Count(r.text, "a line\n")+1))
}

func TestReadingOnInAnotherEncoding(t *testing.T) {
	var lines strings.Builder
	for i := range 150_000 {
		fmt.Fprintf(&lines, "%d caf\xe9\xe9\n", i+1)
	}
	c := connect(t, modern, command(t, "mcp-fs", tree(t, files{"log": lines.String()})))
	for i, read := range []struct{ encoding, word string }{{"latin1", "caféé"}, {"latin1", "caféé"}, {"utf-8", "caf\ufffd\ufffd"}, {"koi8-r", "cafИИ"}} {
		line := 120_000 + i
		wantEqual(t, c.ok("read_text_file", args{"path": "log", "offset": line, "limit": 1, "encoding": read.encoding}).text, fmt.Sprintf("%d %s\n", line, read.word))
	}
}

func TestMediaGoesByContent(t *testing.T) {
	c := connect(t, modern, command(t, "mcp-fs", tree(t, files{"sound": "RIFF\x24\x00\x00\x00WAVEfmt ", "page.png": "<html></html>", "cut": "\x89PNG\r\n\x1a\n"})))
	result, err := c.CallTool(bounded(t), &mcp.CallToolParams{Name: "read_media_file", Arguments: args{"path": "sound"}})
	must(t, err)
	wantEqual(t, result.Content[0].(*mcp.AudioContent).MIMEType, "audio/wav")
	c.fails("read_media_file", args{"path": "page.png"}, "text/html", "read_text_file")
	c.fails("read_media_file", args{"path": "cut"}, "as an image")
}

func TestDocumentsOutlastAnUpgrade(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can run a program whose file is gone")
	}
	server := command(t, "mcp-fs", tree(t, files{"a.pdf": "%PDF-1.4\n"}))
	installed := filepath.Join(t.TempDir(), "mcp-fs")
	must(t, os.Link(server.Path, installed))
	server.Path = installed
	c := connect(t, modern, server)
	must(t, os.Remove(installed))
	c.fails("read_text_file", args{"path": "a.pdf"}, "corrupt") // which only the converter can tell
}

func TestUnreadableFormatsAreNamed(t *testing.T) {
	const compoundFile = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00"
	c := connect(t, modern, command(t, "mcp-fs", tree(t, files{
		"mail.msg": compoundFile, "OLD.XLS": compoundFile, "backup": "\x1f\x8b\x08\x00", "wide.txt": "a\x00b\x00",
	})))
	for path, format := range map[string]string{"mail.msg": "Outlook", "OLD.XLS": "Excel 97-2003", "backup": "gzip"} {
		if r := c.fails("read_text_file", args{"path": path}, format); strings.Contains(r.text, "utf-16") {
			t.Errorf("%s: an encoding cannot help: %s", path, r.text)
		}
	}
	c.fails("read_text_file", args{"path": "wide.txt"}, "utf-16le")
}

func TestListOfGlobsGetsAHintThatWorks(t *testing.T) {
	c := connect(t, modern, command(t, "mcp-fs", tree(t, files{"a.c": "x", "src/b.tsx": "x", "c.md": "x"})))
	c.fails("grep_files", args{"pattern": "x", "glob": []string{"*.c", "*.tsx"}}, "braces", "{*.c,*.tsx}")
	wantEqual(t, c.ok("grep_files", args{"pattern": "x", "glob": "{*.c,*.tsx}", "output": "files"}).text, "a.c\nsrc/b.tsx")
}
