package httpd

import (
	"bytes"
	"context"
	"crypto/rand"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// longText is the size from which a text costs more than the request round it.
const longText = 4 << 10

// placeholder is random and never sent, so nothing else in a message can equal it.
var placeholder = sync.OnceValue(rand.Text)

// holdLongText carries a tool's text past mcp-go, which would encode it twice and
// scan it twice more. mcp-go gets a placeholder, and a longTextWriter puts the text back.
func holdLongText(ctx context.Context, _ any, _ *mcp.CallToolRequest, result any) {
	t, _ := ctx.Value(ticketKey{}).(*ticket) // there is none on /sse
	answer, _ := result.(*mcp.CallToolResult)
	if t == nil || answer == nil || len(answer.Content) == 0 {
		return
	}
	if block, _ := answer.Content[0].(mcp.TextContent); len(block.Text) >= longText {
		t.longText.Store(new(block.Text))
		block.Text = placeholder()
		answer.Content[0] = block
	}
}

type longTextWriter struct {
	server.HTTPResponseWriter
	ticket *ticket
}

// Write relies on mcp-go writing each message whole.
func (w longTextWriter) Write(message []byte) (int, error) {
	whole := wire.WithoutNullID(message)
	if text := w.ticket.longText.Load(); text != nil {
		if before, after, found := bytes.Cut(message, []byte(`"`+placeholder()+`"`)); found {
			whole = append(make([]byte, 0, len(message)+len(*text)*9/8), before...) // with room for escapes
			whole = append(rawjson.AppendString(whole, *text), after...)
		}
	}
	_, err := w.HTTPResponseWriter.Write(whole)
	return len(message), err
}
