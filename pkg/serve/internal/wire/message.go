// Package wire reads and writes JSON-RPC messages for the transports.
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

const (
	// MaxMessage is the size of the largest message that is accepted.
	MaxMessage = 32 << 20
	// QuestionTimeout is how long a client has to answer a request of the server's.
	QuestionTimeout = 10 * time.Minute
)

// A Message is an incoming request, notification or response. [Parse] makes it, and from then on it is only read.
// Its JSON values are slices of Raw, and are nil where the message lacks them.
type Message struct {
	Raw           []byte
	Method        mcp.MCPMethod
	ID            jsontext.Value
	Result, Error jsontext.Value // of a response
	CancelledID   jsontext.Value // of a cancellation
	Name          string         // of a tool or prompt
	WantsProgress bool

	arguments jsontext.Value
	version   string // the protocol version in _meta, which requests have from revision 2026-07-28
}

// Trim returns a line or a request body without its byte order mark and the space around it.
func Trim(input []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(input, []byte("\ufeff"))) }

// Parse reads one message. It fails only if raw is not a JSON object or array.
func Parse(raw []byte) (*Message, error) {
	m := &Message{Raw: raw}
	return m, rawjson.Members(raw, m.parseMember)
}

func (m *Message) parseMember(name string, value jsontext.Value) error {
	switch name {
	case "method":
		m.Method = mcp.MCPMethod(unquote(value))
	case "id":
		m.ID = value
	case "result":
		m.Result = value
	case "error":
		m.Error = value
	case "params":
		_ = rawjson.Members(value, m.parseParam) // mcp-go reports values of the wrong type.
	}
	return nil
}

func (m *Message) parseParam(name string, value jsontext.Value) error {
	switch name {
	case "arguments":
		m.arguments = value
	case "name":
		m.Name = unquote(value)
	case "requestId":
		m.CancelledID = value
	case "_meta":
		_ = rawjson.Members(value, m.parseMeta)
	}
	return nil
}

func (m *Message) parseMeta(name string, value jsontext.Value) error {
	switch name {
	case "progressToken":
		m.WantsProgress = true
	case mcp.MetaKeyProtocolVersion:
		m.version = unquote(value)
	}
	return nil
}

// unquote returns the text of a JSON string, or "" for any other value.
func unquote(value jsontext.Value) string {
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

// IsResponse reports whether the message answers a request of the server's.
func (m *Message) IsResponse() bool { return m.Method == "" && (m.Result != nil || m.Error != nil) }

// IsRequest reports whether the message is owed an answer.
func (m *Message) IsRequest() bool { return m.ID != nil && !m.IsResponse() }

// RequestID returns the id to answer with, which is nil if the message has no valid one.
func (m *Message) RequestID() mcp.RequestId {
	var id mcp.RequestId
	_ = id.UnmarshalJSON(m.ID)
	return id
}

// Enqueue gives the message its place among the client's requests, as [schedule.Queue.Add] does.
func (m *Message) Enqueue(ctx context.Context, dispatcher *dispatch.Server, queue *schedule.Queue) (context.Context, *schedule.Turn) {
	return queue.Add(ctx, dispatcher.Access(m.Method, m.Name, m.arguments))
}

// VersionError returns the answer to a request for a revision that does not exist, which mcp-go would serve. Otherwise it returns nil.
func (m *Message) VersionError() mcp.JSONRPCMessage {
	if m.ID == nil || m.version == "" || mcp.IsValidProtocolVersion(m.version) {
		return nil
	}
	answer := mcp.UnsupportedProtocolVersionError{Version: m.version, Supported: mcp.ValidProtocolVersions}.JSONRPCError()
	answer.ID = m.RequestID()
	return answer
}

// ParamsError returns the answer to a request that fails [dispatch.Server.CheckParams]. Otherwise it returns nil.
func (m *Message) ParamsError(dispatcher *dispatch.Server) mcp.JSONRPCMessage {
	if err := dispatcher.CheckParams(m.Method, m.Raw); err != nil && m.ID != nil {
		return mcp.NewJSONRPCError(m.RequestID(), mcp.INVALID_PARAMS, err.Error(), nil)
	}
	return nil
}

// DetachArguments returns the context and the message to give mcp-go. A tool's arguments
// move from the message to the context; [dispatch.WithArguments] says why.
func (m *Message) DetachArguments(ctx context.Context) (context.Context, []byte) {
	if m.Method != mcp.MethodToolsCall || m.arguments == nil {
		return ctx, m.Raw
	}
	start := cap(m.Raw) - cap(m.arguments) // The two slices share an array, so their capacities end at the same byte.
	end := start + len(m.arguments)
	return dispatch.WithArguments(ctx, m.arguments), slices.Concat(m.Raw[:start], []byte("null"), m.Raw[end:])
}

// Key returns a map key for an id, which is the same however a string's characters are escaped.
func Key(id jsontext.Value) string {
	if id.Kind() == '"' {
		id = id.Clone()
		_ = id.Canonicalize() // If it fails, the id is left as it was written.
	}
	return string(id)
}
