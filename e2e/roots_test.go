package e2e

import (
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

//nolint:staticcheck // roots are deprecated, and hosts still send them
func TestClientRoots(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		a, b := tree(t, nil), tree(t, nil)
		withRoots := func(folders ...string) (*mcp.Client, *client) {
			host := newHost(nil)
			host.AddRoots(&mcp.Root{URI: sandbox.URI(b)})
			return host, connectHost(t, era, host, &mcp.CommandTransport{Command: command(t, "mcp-fs", folders...)})
		}

		_, ceiling := withRoots(a)
		wantEqual(t, ceiling.ok("list_allowed_directories", nil).text, "Allowed directories:\n"+a)

		host, c := withRoots()
		c.ok("write_file", args{"path": "file", "content": "in b"})
		wantEqual(t, contentOf(t, b, "file"), "in b")
		host.AddRoots(&mcp.Root{URI: sandbox.URI(a)})
		host.RemoveRoots(sandbox.URI(b))
		wantEqual(t, c.ok("list_allowed_directories", nil).text, "Allowed directories:\n"+a)
		host.RemoveRoots(sandbox.URI(a))
		c.fails("list_allowed_directories", nil, "No folders are allowed")
	})
}

//nolint:staticcheck // roots are deprecated, and hosts still send them
func TestResourcesAndPromptsAskForRoots(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		dir := tree(t, files{"a.txt": "text of a"})
		connect := func() *client {
			host := newHost(nil)
			host.AddRoots(&mcp.Root{URI: sandbox.URI(dir)})
			return connectHost(t, era, host, &mcp.CommandTransport{Command: command(t, "mcp-fs")})
		}
		contents, err := connect().resource(sandbox.URI(filepath.Join(dir, "a.txt")))
		must(t, err)
		wantEqual(t, contents.Text, "text of a")

		prompt, err := connect().GetPrompt(bounded(t), &mcp.GetPromptParams{Name: "explain_project"})
		must(t, err)
		wantContains(t, prompt.Messages[1].Content.(*mcp.TextContent).Text, "a.txt")
	})
}

func TestQuestionForRootsIsCancelledWithItsCall(t *testing.T) {
	p := startRaw(t, command(t, "mcp-fs"))
	p.send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + legacy + `","capabilities":{"roots":{}},"clientInfo":{"name":"e2e","version":"1"}}}`)
	p.next()
	p.send(callMessage(7, "list_allowed_directories", nil))
	wantContains(t, p.next(), `"id":1`, "roots/list")
	p.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`)
	wantContains(t, p.next(), "notifications/cancelled", `"requestId":1`)
	p.send(`{"jsonrpc":"2.0","id":8,"method":"ping"}`)
	wantContains(t, p.next(), `"id":8`) // the call gets no answer
}

func TestListenStartsOnceRootsAreKnown(t *testing.T) {
	dir := tree(t, files{"a.txt": ""})
	l := listen(t, modern, command(t, "mcp-fs"), &mcp.Root{URI: sandbox.URI(dir)}) //nolint:staticcheck // hosts still send roots
	uri := sandbox.URI(filepath.Join(dir, "a.txt"))
	l.subscribe(uri)
	l.ok("write_file", args{"path": "a.txt", "content": "new"})
	l.await(uri)
}
