// Command notes is an MCP server that keeps Markdown notes in a folder. Each note is a resource that a client can subscribe to.
package main

import (
	"context"
	"io/fs"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

func main() {
	serve.Main(serve.Definition{
		Name:         "notes",
		Summary:      "Keep notes in a folder",
		Example:      "notes call write_note name=todo text='Buy milk' -- ~/notes",
		TakesFolders: true,
		Open:         open,
	})
}

// A notebook reaches files only through its sandbox, so no name that a model sends can lead out of the folder.
type notebook struct {
	box     *sandbox.Sandbox
	watcher *watch.Watcher
}

func open(config serve.Config) (*serve.Service, error) {
	box, err := sandbox.New(config.Policy())
	if err != nil {
		return nil, err
	}
	n := &notebook{box: box, watcher: watch.New(box, watch.Options{})}
	list := tool.Spec{Name: "list_notes", Title: "List notes", Description: "List the notes' names.", Hints: tool.Reads}
	write := tool.Spec{Name: "write_note", Title: "Write a note", Description: "Create or replace a note.", Hints: tool.Hints{Destructive: true}}
	return &serve.Service{
		Tools:     []tool.Tool{tool.New(list, n.list), tool.New(write, n.write)},
		Templates: []server.ServerResourceTemplate{{Template: mcp.NewResourceTemplate("note:///{+name}", "note"), Handler: n.read}},
		Watch:     n.watch,
	}, nil
}

type listArgs struct {
	Offset int `json:"offset,omitempty" min:"0"`
}

func (n *notebook) list(_ context.Context, call *tool.Call, args listArgs) (tool.Result, error) {
	files, err := fs.Glob(n.box.FS(), "*.md")
	if err != nil {
		return tool.Result{}, err
	}
	page := call.Page(args.Offset)
	for _, file := range files {
		if !page.Add(tool.OneLine(strings.TrimSuffix(file, ".md"))) {
			break
		}
	}
	return page.Result(), nil
}

type writeArgs struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func (n *notebook) write(_ context.Context, _ *tool.Call, args writeArgs) (tool.Result, error) {
	if err := n.box.WriteFile(args.Name+".md", []byte(args.Text), 0o644); err != nil {
		return tool.Result{}, err
	}
	return tool.Textf("Saved note:///%s", url.PathEscape(args.Name)), nil
}

// fileOf returns the file that a URI such as note:///todo stands for.
func fileOf(uri string) (string, error) {
	name, err := url.PathUnescape(strings.TrimPrefix(uri, "note:///"))
	return name + ".md", err
}

func (n *notebook) read(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	uri := request.Params.URI
	file, err := fileOf(uri)
	if err != nil {
		return nil, serve.ResourceError(ctx, uri, err)
	}
	text, err := n.box.ReadFile(file)
	if err != nil {
		return nil, serve.ResourceError(ctx, uri, err)
	}
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: "text/markdown", Text: string(text)}}, nil
}

// watch reports every change to a note, whether this server or an editor makes it. The note need not exist yet.
func (n *notebook) watch(ctx context.Context, uri string, changed func(uri string)) (stop func(), err error) {
	file, err := fileOf(uri)
	if err != nil {
		return nil, err
	}
	w, err := n.watcher.Watch(ctx, file, nil)
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			// The subscription outlives its request's context. It ends when stop closes the watch.
			if _, err := w.Next(context.Background()); err != nil {
				return
			}
			changed(uri)
		}
	}()
	return w.Close, nil
}
