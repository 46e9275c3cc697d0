package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestReadResource(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	dir := tree(t, files{
		"in/a.ts": "let a\r\n", "in/Makefile": "all:", "in/empty": "", "in/utf16.md": "\xff\xfeh\x00i\x00", "in/latin1.txt": "caf\xe9",
		"in/picture.txt": png, "in/doc.pdf": "%PDF-1.4\n", "in/d/e/f": "", "in/d/.env": "", "in/big": strings.Repeat("x", 7<<20+1),
		"in/d/日本 語, [1] & 100%.json": "{}", "in/d/a#b.txt": "hash", "out": "secret",
	})
	in := uriOf(dir, "in")
	eachEra(t, func(t *testing.T, era string) {
		c := connect(t, era, command(t, "mcp-fs", filepath.Join(dir, "in")))
		for uri, want := range map[string]string{
			in + "/a.ts":        "text/x-typescript text let a\r\n",
			in + "/Makefile":    "text/plain text all:",
			in + "/empty":       "text/plain text ",
			in + "/utf16.md":    "text/markdown text hi",
			in + "/latin1.txt":  "text/plain blob caf\xe9",
			in + "/picture.txt": "image/png blob " + png,
			in + "/doc.pdf":     "application/pdf blob %PDF-1.4\n",
			in + "/d/e/":        "text/plain text [FILE] f",
			in + "/d/a%23b.txt": "text/plain text hash",

			uriOf(dir, "in/d/日本 語, [1] & 100%.json"):                            "application/json text {}",
			in + "/d/日本 語, [1] & 100%.json":                                     "application/json text {}",
			strings.Replace(in, "file://", "file://localhost", 1) + "/Makefile": "text/plain text all:",
			strings.Replace(in, "file://", "file:", 1) + "/Makefile":            "text/plain text all:",
		} {
			switch read, err := c.resource(uri); {
			case err != nil:
				t.Errorf("%s: %v", uri, err)
			case read.Blob != nil:
				wantEqual(t, read.MIMEType+" blob "+string(read.Blob), want)
			default:
				wantEqual(t, read.MIMEType+" text "+read.Text, want)
			}
		}
		for uri, want := range map[string]string{
			in + "/missing": "no such file", in + "/../out": "outside allowed", in + "/%2E%2E/out": "outside allowed", in + "/d/.env": "--allow", in + "/big": "read_text_file",
			in + strings.Repeat("/a b", 1<<18): "is longer than",
		} {
			_, err := c.resource(uri)
			refusal, ok := errors.AsType[*jsonrpc.Error](err)
			if !ok {
				t.Fatalf("%s: got %v", uri, err)
			}
			wantEqual(t, refusal.Code, map[string]int64{legacy: -32002, modern: -32602}[era])
			wantContains(t, refusal.Message, want)
		}
	})
}

func TestTextThatEscapesPastTheMessageLimitIsABlob(t *testing.T) {
	content := strings.Repeat("<>", 1<<20)
	dir := tree(t, files{"a.xml": content})
	read, err := connect(t, modern, command(t, "mcp-fs", dir)).resource(uriOf(dir, "a.xml"))
	must(t, err)
	wantEqual(t, read.MIMEType, "application/xml")
	wantEqual(t, string(read.Blob) == content, true)
}

func TestListResources(t *testing.T) {
	content := files{".gitignore": "ignored\n", "ignored/f": "", "node_modules/f": "", ".env": "", "a/b/deep.go": "", "z.md": ""}
	for i := range 5100 {
		content[fmt.Sprintf("many/%04d", i)] = ""
	}
	dir := tree(t, content)
	eachEra(t, func(t *testing.T, era string) {
		c := connect(t, era, command(t, "mcp-fs", dir))
		var names []string
		seen := map[string]bool{}
		for resource, err := range c.Resources(bounded(t), nil) {
			if must(t, err); len(names) == 10 { // between the first page and the second
				save(t, dir, "early", "")
				defer os.Remove(filepath.Join(dir, "early"))
			}
			names, seen[resource.URI] = append(names, strings.TrimSpace(resource.Name+" "+resource.MIMEType)), true
		}
		wantEqual(t, strings.Join(names[1:7], ", "), ".gitignore, a inode/directory, many inode/directory, z.md text/markdown, a/b inode/directory, many/0000")
		wantEqual(t, len(names), 4999) // the new file came before the cursor, and pushed the last one out
		wantEqual(t, len(seen), len(names))
	})
}

func TestCompletePaths(t *testing.T) {
	dir := tree(t, files{"src/main.go": "", "src/Makefile": "", "src/other": "", ".env": "", ".editorconfig": ""})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	root := strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/"
	template, prompt := &mcp.CompleteReference{Type: "ref/resource", URI: "file:///{+path}"}, &mcp.CompleteReference{Type: "ref/prompt", Name: "review_code"}
	for _, test := range []struct {
		ref         *mcp.CompleteReference
		typed, want string
	}{
		{template, "", root},
		{template, root[:2], root},
		{template, root + "s", root + "src/"},
		{template, "src/o", root + "src/other"},
		{prompt, "src/ma", "src/Makefile src/main.go"},
		{prompt, ".e", ".editorconfig"},
		{prompt, "../", ""},
	} {
		result, err := c.Complete(bounded(t), &mcp.CompleteParams{Ref: test.ref, Argument: mcp.CompleteParamsArgument{Name: "path", Value: test.typed}})
		must(t, err)
		wantEqual(t, strings.Join(result.Completion.Values, " "), test.want)
	}
}

func TestFilePrompts(t *testing.T) {
	const budget = 8000
	dir := tree(t, files{
		"README.md": "# Shop", "go.mod": "module shop", "go.sum": "sums", "cart/cart.go": "package cart", "logo.png": "\x89PNG\x00\xff",
		"long/a.go": strings.Repeat("// a line\n", 2000), ".env": "TOKEN=1", ".gitignore": "out\n", "out/main.go": "generated", "old.c": "caf\xe9",
	})
	c := connect(t, modern, command(t, "mcp-fs", "--max-output", fmt.Sprint(budget), dir))
	get := func(name, path string) (text string, embedded files) {
		result, err := c.GetPrompt(bounded(t), &mcp.GetPromptParams{Name: name, Arguments: map[string]string{"path": path}})
		if err != nil {
			return err.Error(), nil
		}
		size, embedded := 0, files{}
		for _, message := range result.Messages {
			if file, ok := message.Content.(*mcp.EmbeddedResource); ok {
				embedded[strings.TrimPrefix(file.Resource.URI, uriOf(dir)+"/")], size = file.Resource.Text, size+len(file.Resource.Text)
			} else {
				text += message.Content.(*mcp.TextContent).Text
			}
		}
		if size+len(text) > budget {
			t.Errorf("%s of %q has %d bytes", name, path, size+len(text))
		}
		return text, embedded
	}

	text, embedded := get("explain_project", "")
	wantContains(t, text, "Explain the project", "\ncart/cart.go\n")
	wantEqual(t, fmt.Sprint(embedded), "map[README.md:# Shop go.mod:module shop]")
	_, embedded = get("review_code", "cart/cart.go")
	wantEqual(t, fmt.Sprint(embedded), "map[cart/cart.go:package cart]")
	text, _ = get("review_code", "long/a.go")
	wantContains(t, text, "only the start", "offset=")
	text, _ = get("review_code", "old.c")
	wantContains(t, text, "not valid UTF-8")
	_, embedded = get("review_code", ".")
	wantEqual(t, embedded["cart/cart.go"]+embedded["go.sum"]+embedded["logo.png"]+embedded[".env"]+embedded["out/main.go"], "package cart")

	for path, want := range map[string]string{"": "path is required", ".env": "Access denied", "..": "outside allowed", "nowhere": "no such file", "logo.png": "binary"} {
		text, _ = get("review_code", path)
		wantContains(t, text, want)
	}
}

func TestMadeUpCursorsAndReferencesAreInvalid(t *testing.T) {
	check := func(t *testing.T, c *client) {
		var errs []error
		offered := c.InitializeResult().Capabilities
		for _, cursor := range []string{"made up", "bWFkZSB1cCBjdXJzb3I=", "AAAA"} {
			_, err := c.ListTools(bounded(t), &mcp.ListToolsParams{Cursor: cursor})
			errs = append(errs, err)
			if offered.Resources != nil {
				_, errResources := c.ListResources(bounded(t), &mcp.ListResourcesParams{Cursor: cursor})
				_, errTemplates := c.ListResourceTemplates(bounded(t), &mcp.ListResourceTemplatesParams{Cursor: cursor})
				errs = append(errs, errResources, errTemplates)
			}
			if offered.Prompts != nil {
				_, err := c.ListPrompts(bounded(t), &mcp.ListPromptsParams{Cursor: cursor})
				errs = append(errs, err)
			}
		}
		if offered.Completions != nil {
			for _, ref := range []*mcp.CompleteReference{{Type: "ref/prompt", Name: "nothing"}, {Type: "ref/resource", URI: "nothing://{path}"}} {
				_, err := c.Complete(bounded(t), &mcp.CompleteParams{Ref: ref, Argument: mcp.CompleteParamsArgument{Name: "path"}})
				errs = append(errs, err)
			}
		}
		for i, err := range errs {
			if failure, ok := errors.AsType[*jsonrpc.Error](err); !ok || failure.Code != jsonrpc.CodeInvalidParams {
				t.Errorf("request %d: got %v", i, err)
			}
		}
	}
	dir := tree(t, nil)
	eachEra(t, func(t *testing.T, era string) {
		check(t, connect(t, era, command(t, "mcp-fs", dir)))
		check(t, connect(t, era, command(t, "mcp-shell", dir, "--confine", "none")))
		check(t, connect(t, era, command(t, "mcp-time")))
	})
	s := serveHTTP(t, command(t, "mcp-fs", dir, tokenFlag(t, "alice")))
	eachWay(t, func(t *testing.T, w way) { check(t, w.connect(t, s.url, "alice")) })
}
