// Package wire reads and writes JSON-RPC messages at the edge of a transport.
// It looks only as far into a message as routing needs; mcp-go validates the rest.
package wire

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
)

// QuestionTimeout is how long a client has to answer a request of the server's.
const QuestionTimeout = 10 * time.Minute

// A Message is an incoming message. Its values are slices of Raw, and nil where absent.
type Message struct {
	Raw           []byte
	Method        mcp.MCPMethod
	ID            jsontext.Value
	Result, Error jsontext.Value // of a response
	CancelledID   jsontext.Value // of a cancellation
	Name          string         // of a tool or prompt
	WantsProgress bool

	arguments, meta jsontext.Value
}

// Parse fails only if raw is not a JSON object or array.
func Parse(raw []byte) (Message, error) {
	m := Message{Raw: raw}
	err := rawjson.NestedMembers(raw, m.parseMember, "params", m.parseParam)
	return m, err
}

func (m *Message) parseMember(name string, value jsontext.Value) error {
	switch name {
	case "method":
		method, _ := jsontext.AppendUnquote(nil, value) // mcp-go refuses one that is not a string
		m.Method = mcp.MCPMethod(method)
	case "id":
		m.ID = value
	case "result":
		m.Result = value
	case "error":
		m.Error = value
	}
	return nil
}

func (m *Message) parseParam(name string, value jsontext.Value) error {
	switch name {
	case "arguments":
		m.arguments = value
	case "name":
		name, _ := jsontext.AppendUnquote(nil, value)
		m.Name = string(name)
	case "requestId":
		m.CancelledID = value
	case "_meta":
		m.meta = value
		m.WantsProgress = bytes.Contains(value, []byte(`"progressToken"`))
	}
	return nil
}

// IsResponse reports whether the message answers a request of the server's.
func (m *Message) IsResponse() bool { return m.Method == "" && (m.Result != nil || m.Error != nil) }

// RequestID returns the id to answer with, which is nil if the message has no valid one.
func (m *Message) RequestID() mcp.RequestId {
	var id mcp.RequestId
	_ = id.UnmarshalJSON(m.ID)
	return id
}

// Enqueue gives the message its place among the client's requests.
func (m *Message) Enqueue(ctx context.Context, runtime *dispatch.Server, queue *schedule.Queue) (context.Context, *schedule.Turn) {
	return queue.Add(ctx, runtime.Access(m.Method, m.Name, m.arguments))
}

// Refusal returns the answer to an invalid request that mcp-go would serve, or nil.
func (m *Message) Refusal(runtime *dispatch.Server) mcp.JSONRPCMessage {
	if m.ID == nil {
		return nil
	}
	if version := m.version(); version != "" && !mcp.IsValidProtocolVersion(version) {
		answer := mcp.UnsupportedProtocolVersionError{Version: version, Supported: mcp.ValidProtocolVersions}.JSONRPCError()
		answer.ID = m.RequestID()
		return answer
	}
	if err := runtime.CheckParams(m.Method, m.Raw); err != nil {
		return mcp.NewJSONRPCError(m.RequestID(), mcp.INVALID_PARAMS, err.Error(), nil)
	}
	return nil
}

// version returns the protocol version that _meta names, if it does.
func (m *Message) version() string {
	if m.meta == nil {
		return ""
	}
	var version []byte
	_ = rawjson.Members(m.meta, func(name string, value jsontext.Value) (err error) { // mcp-go reports values of the wrong type
		if name == mcp.MetaKeyProtocolVersion {
			version, err = jsontext.AppendUnquote(nil, value)
		}
		return err
	})
	return string(version)
}

// Slim returns the context and the message to give mcp-go. A tool's arguments move from the one to the other.
func (m *Message) Slim(ctx context.Context) (context.Context, []byte) {
	if m.Method != mcp.MethodToolsCall || m.arguments == nil {
		return ctx, m.Raw
	}
	start := cap(m.Raw) - cap(m.arguments) // the two slices end in the same array
	return dispatch.WithArguments(ctx, m.arguments), slices.Concat(m.Raw[:start], []byte("null"), m.Raw[start+len(m.arguments):])
}

// Key returns one string for all the ways to write an id.
func Key(id jsontext.Value) string {
	if id.Kind() == '"' && bytes.IndexByte(id, '\\') >= 0 {
		id = id.Clone()
		_ = id.Canonicalize() // if it fails, the id is left as it was written
	}
	return string(id)
}

// ParseError returns the answer to a message that [Parse] refused.
func ParseError(err error) mcp.JSONRPCError {
	return mcp.NewJSONRPCError(mcp.RequestId{}, mcp.PARSE_ERROR, "Parse error: send one JSON object a line ("+err.Error()+")", nil)
}

// Cancellation tells a client that the server no longer waits for the answer to a request.
func Cancellation(id jsontext.Value) mcp.JSONRPCNotification {
	params := mcp.NotificationParams{AdditionalFields: map[string]any{"requestId": id}}
	return mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Method: string(mcp.MethodNotificationCancelled), Params: params}
}
