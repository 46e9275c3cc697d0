package wire

import (
	"bytes"
	"encoding/json/v2"
	"io"
	"log/slog"
	"sync"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
)

// pieceSize is how much of a long text is escaped at a time. It stays in the processor's
// cache, and the client reads one piece while the next is made.
const pieceSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// WriteLine writes an outgoing message as a line of JSON, in several writes if it holds a
// long text. An answer that cannot be encoded becomes an error with its id.
func WriteLine(w io.Writer, message mcp.JSONRPCMessage) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	e := encoder{out: (*buffer)[:0]}
	defer func() { *buffer = e.out }()

	e.message(message)
	if e.err != nil {
		response, _ := message.(mcp.JSONRPCResponse)
		slog.Error("cannot encode a message", "cause", e.err)
		return WriteLine(w, mcp.NewJSONRPCError(response.ID, mcp.INTERNAL_ERROR, "The answer could not be encoded; the server's log has the details.", nil))
	}
	e.raw("\n")
	return e.writeTo(w)
}

// WithoutNullID mends an encoded error whose id is not known. MCP has it left out where JSON-RPC has null.
func WithoutNullID(encoded []byte) []byte {
	const start, null = `{"jsonrpc":"2.0",`, `"id":null,`
	if rest, ok := bytes.CutPrefix(encoded, []byte(start+null)); ok {
		return append([]byte(start), rest...)
	}
	return encoded
}

type encoder struct {
	out []byte
	err error

	// longText is left out of out, where it belongs at longTextAt.
	longText   string
	longTextAt int
}

func (e *encoder) message(message mcp.JSONRPCMessage) {
	response, _ := message.(mcp.JSONRPCResponse)
	if result, ok := response.Result.(*mcp.CallToolResult); ok && !result.NeedsInput() {
		e.toolResponse(response.ID, result)
	} else if batch, ok := message.([]mcp.JSONRPCMessage); ok {
		separator := "["
		for _, answer := range batch {
			e.raw(separator)
			e.message(answer)
			separator = ","
		}
		e.raw("]")
	} else {
		e.value("", message)
	}
}

func (e *encoder) writeTo(w io.Writer) error {
	if e.longText != "" {
		after := bytes.Clone(e.out[e.longTextAt:])
		e.out = e.out[:e.longTextAt]
		text := e.longText
		for len(text) > pieceSize {
			end := pieceSize
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			e.out = rawjson.AppendEscaped(e.out, text[:end])
			if _, err := w.Write(e.out); err != nil {
				return err
			}
			e.out, text = e.out[:0], text[end:]
		}
		e.out = append(rawjson.AppendEscaped(e.out, text), after...)
	}
	_, err := w.Write(e.out)
	return err
}

// toolResponse writes a tool's text in one pass. mcp-go's MarshalJSON encodes it, then scans and copies it again, at six times the cost.
func (e *encoder) toolResponse(id mcp.RequestId, result *mcp.CallToolResult) {
	e.value(`{"jsonrpc":"2.0","id":`, id)
	e.raw(`,"result":{"content":[`)
	for i, content := range result.Content {
		if i > 0 {
			e.raw(",")
		}
		if text, ok := content.(mcp.TextContent); ok {
			e.text(text.Text)
		} else {
			e.value("", content)
		}
	}
	e.raw("]")
	if result.RawStructuredContent != nil {
		e.raw(`,"structuredContent":`)
		e.out = append(e.out, result.RawStructuredContent...)
	}
	if result.IsError {
		e.raw(`,"isError":true`)
	}
	if result.ResultType != "" {
		e.raw(`,"resultType":"` + string(result.ResultType) + `"`)
	}
	if result.Meta != nil {
		e.value(`,"_meta":`, result.Meta)
	}
	e.raw("}}")
}

func (e *encoder) text(text string) {
	e.raw(`{"type":"text","text":"`)
	if len(text) > pieceSize && e.longText == "" {
		e.longText, e.longTextAt = text, len(e.out)
	} else {
		e.out = rawjson.AppendEscaped(e.out, text)
	}
	e.raw(`"}`)
}

func (e *encoder) raw(text string) { e.out = append(e.out, text...) }

func (e *encoder) value(prefix string, value any) {
	encoded, err := json.Marshal(value, rawjson.MCPOptions)
	if err != nil {
		e.err = err
	}
	e.out = append(append(e.out, prefix...), WithoutNullID(encoded)...)
}
