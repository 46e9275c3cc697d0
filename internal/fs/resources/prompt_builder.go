package resources

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/internal/fs/reading"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A promptBuilder collects the messages of one prompt, within --max-output. It lasts for one request.
type promptBuilder struct {
	ctx      context.Context
	reader   *reading.Reader
	box      *sandbox.Sandbox
	room     int // bytes that are left
	messages []mcp.PromptMessage
}

// promptHandler returns a handler that resolves the path argument, and has build write the prompt about it.
func (p *Provider) promptHandler(defaultPath string, build func(*promptBuilder, *sandbox.Entry) error) mcpserver.PromptHandlerFunc {
	return func(ctx context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		path := cmp.Or(request.Params.Arguments["path"], defaultPath)
		if path == "" {
			return nil, serve.PromptError(errors.New("the argument path is required: name a file or folder"))
		}
		box, err := p.Grants.Sandbox(ctx, nil)
		if err != nil {
			return nil, serve.PromptError(p.Explain(err))
		}
		target, err := box.Resolve(path, sandbox.Read)
		if err != nil {
			return nil, serve.PromptError(p.Explain(err))
		}
		defer target.Close()
		b := &promptBuilder{ctx: ctx, reader: p.Reader, box: box, room: p.MaxOutput}
		if err := build(b, target); err != nil {
			return nil, serve.PromptError(p.Explain(err))
		}
		return &mcp.GetPromptResult{Messages: b.messages}, nil
	}
}

// textf adds a message, cut to the room that is left.
func (b *promptBuilder) textf(format string, args ...any) {
	if text := tool.Cut(fmt.Sprintf(format, args...), b.room); text != "" {
		b.add(mcp.NewTextContent(text), len(text))
	}
}

func (b *promptBuilder) add(content mcp.Content, size int) {
	b.messages = append(b.messages, mcp.NewPromptMessage(mcp.RoleUser, content))
	b.room -= size
}

// noteRoom is kept for the words, besides a path, that say what was cut or left out.
const noteRoom = 400

// embed adds a file as a resource, or as much of its start as fits in limit bytes.
func (b *promptBuilder) embed(path string, limit int) error {
	uri := sandbox.URI(path)
	page, err := b.reader.FirstPage(b.ctx, b.box, path, min(limit, b.room)-2*len(uri)-noteRoom)
	if err != nil {
		return err
	}
	b.add(mcp.NewEmbeddedResource(textResource(uri, path, page.Text)), len(uri)+len(page.Text))
	if page.More {
		b.textf("That is only the start of %s. For the rest, use read_text_file with %s", tool.OneLine(path), page.NextArguments())
	}
	if page.Invalid {
		b.textf("%s That is an argument of read_text_file.", page.InvalidNote())
	}
	return nil
}

// embedAll adds files in order until the room is used up. No file gets more than half of it.
func (b *promptBuilder) embedAll(files []item) {
	const minUsefulRoom = 1 << 10
	limit := b.room / 2
	for i, file := range files {
		if b.room < minUsefulRoom || b.ctx.Err() != nil {
			b.textf("%d more files did not fit. Read those that matter with read_text_file.", len(files)-i)
			return
		}
		_ = b.embed(file.path, limit) // Binary and unreadable files are passed over.
	}
}
