package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A briefing gathers a prompt's messages within --max-output.
type briefing struct {
	ctx      context.Context
	server   *server
	box      *sandbox.Sandbox
	room     int
	messages []mcp.PromptMessage
}

func (s *server) promptHandler(defaultPath string, fill func(*briefing, *sandbox.Entry) error) mcpserver.PromptHandlerFunc {
	return func(ctx context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		b := &briefing{ctx: ctx, server: s, room: s.live.maxOutput}
		if err := b.fill(cmp.Or(request.Params.Arguments["path"], defaultPath), fill); err != nil {
			return nil, serve.PromptError(explain(err))
		}
		return &mcp.GetPromptResult{Messages: b.messages}, nil
	}
}

func (b *briefing) fill(path string, fill func(*briefing, *sandbox.Entry) error) (err error) {
	if path == "" {
		return errors.New("the argument path is required: name a file or folder")
	}
	if b.box, err = b.server.grants.Sandbox(b.ctx, nil); err != nil {
		return err
	}
	target, err := b.box.Resolve(path, sandbox.Read)
	if err != nil {
		return err
	}
	defer target.Close()
	return fill(b, target)
}

func (b *briefing) say(format string, args ...any) {
	if text := tool.Cut(fmt.Sprintf(format, args...), b.room); text != "" {
		b.add(mcp.NewTextContent(text), len(text))
	}
}

func (b *briefing) add(content mcp.Content, size int) {
	b.messages, b.room = append(b.messages, mcp.NewPromptMessage(mcp.RoleUser, content)), b.room-size
}

// remarkRoom is kept for the words, besides a path, that say what was cut or left out.
const remarkRoom = 400

// embed adds a file as a resource, or as much of its start as fits the share.
func (b *briefing) embed(path string, share int) error {
	uri := sandbox.URI(path)
	page, err := b.server.firstPage(b.ctx, b.box, path, max(min(share, b.room)-2*len(uri)-remarkRoom, 0))
	if err != nil {
		return err
	}
	b.add(mcp.NewEmbeddedResource(textResource(uri, path, page.Text)), len(uri)+len(page.Text))
	if page.More {
		b.say("That is only the start of %s. For the rest, use read_text_file with %s", tool.OneLine(path), page.onward())
	}
	if page.Invalid {
		b.say("%s That is an argument of read_text_file.", page.invalidNote())
	}
	return nil
}

// embedAll adds files in order until the room is used up, with at most share for each.
func (b *briefing) embedAll(files []listed, share int) {
	const leastUseful = 1 << 10
	for i, file := range files {
		if b.room < leastUseful || b.ctx.Err() != nil {
			b.say("%d more files did not fit. Read those that matter with read_text_file.", len(files)-i)
			return
		}
		_ = b.embed(file.path, share) // binary and unreadable files are passed over
	}
}
