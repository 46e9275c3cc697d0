package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"log/slog"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
)

// encodeOptions leave <, > and & as they are, which would otherwise take six bytes each.
var encodeOptions = json.JoinOptions(rawjson.MCPOptions, jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// WriteLine writes an outgoing message as one line of JSON, in a single Write.
func WriteLine(w io.Writer, message mcp.JSONRPCMessage) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if batch, ok := message.(Batch); ok {
		batch.encode(buffer)
	} else {
		encode(buffer, message)
	}
	buffer.WriteByte('\n')
	_, err := w.Write(buffer.Bytes())
	return err
}

// encode adds a message to the buffer. An answer that cannot be encoded becomes an error with the same id.
func encode(buffer *bytes.Buffer, message mcp.JSONRPCMessage) {
	response, _ := message.(mcp.JSONRPCResponse)
	if result, ok := response.Result.(*mcp.CallToolResult); ok && !result.NeedsInput() {
		response.Result = toolResult{result.Content, result.RawStructuredContent, result.IsError, result.ResultType, result.Meta}
		message = response
	}
	start := buffer.Len()
	err := json.MarshalWrite(buffer, message, encodeOptions)
	encoded := buffer.Bytes()[start:]
	if err != nil {
		slog.Error("cannot encode a message", "cause", err)
		buffer.Truncate(start)
		encode(buffer, mcp.NewJSONRPCError(response.ID, mcp.INTERNAL_ERROR, "The answer could not be encoded; the server's log has the details.", nil))
	} else if mended := WithoutNullID(encoded); len(mended) != len(encoded) {
		buffer.Truncate(start)
		buffer.Write(mended)
	}
}

// A toolResult is an [mcp.CallToolResult] without its MarshalJSON method, and so is encoded in one pass.
// The output of such a method is scanned and copied again, which is most of the cost of reading a large file.
type toolResult struct {
	Content           []mcp.Content  `json:"content"`
	StructuredContent jsontext.Value `json:"structuredContent,omitzero"`
	IsError           bool           `json:"isError,omitzero"`
	ResultType        mcp.ResultType `json:"resultType,omitzero"`
	Meta              *mcp.Meta      `json:"_meta,omitzero"`
}

// WithoutNullID removes the null id from an encoded error. Where JSON-RPC has null for an unknown id, MCP has no id.
func WithoutNullID(encoded []byte) []byte {
	const start, null = `{"jsonrpc":"2.0",`, `"id":null,`
	if rest, ok := bytes.CutPrefix(encoded, []byte(start+null)); ok {
		return append([]byte(start), rest...)
	}
	return encoded
}

// ParseError returns the answer to input that [Parse] or [Split] could not read.
func ParseError(err error) mcp.JSONRPCError {
	return mcp.NewJSONRPCError(mcp.RequestId{}, mcp.PARSE_ERROR, "Parse error: send one JSON object a line ("+err.Error()+")", nil)
}

// Cancellation tells a client that the server no longer waits for the answer to a request.
func Cancellation(id jsontext.Value) mcp.JSONRPCNotification {
	params := mcp.NotificationParams{AdditionalFields: map[string]any{"requestId": id}}
	return mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Method: string(mcp.MethodNotificationCancelled), Params: params}
}
