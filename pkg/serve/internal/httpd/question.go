package httpd

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// A questionWriter notes the question that mcp-go asks during a legacy call.
// mcp-go would wait for the answer for ever, and never tells the client that it has stopped waiting.
type questionWriter struct {
	server.HTTPResponseWriter
	server    *Server
	sessionID string
	ctx       context.Context // the request's

	id      []byte // of the question, until it is settled
	timeout *time.Timer
}

func (w *questionWriter) Write(event []byte) (int, error) {
	data, isEvent := bytes.CutPrefix(event, []byte(eventStart))
	if !isEvent || w.id == nil && !bytes.Contains(data, []byte(mcp.MethodElicitationCreate)) {
		return w.HTTPResponseWriter.Write(event)
	}
	message, _ := wire.Parse(data) // mcp-go wrote it
	switch {
	case message.Method == mcp.MethodElicitationCreate:
		w.settle()
		id := bytes.Clone(message.ID)
		w.id, w.timeout = id, time.AfterFunc(wire.QuestionTimeout, func() { w.expire(id) })
	case message.Result != nil:
		w.settle()
	case message.Error != nil:
		var cancellation bytes.Buffer
		_ = wire.WriteLine(&cancellation, wire.Cancellation(w.id))
		_, _ = w.HTTPResponseWriter.Write(fmt.Appendf(nil, "%s%s\n", eventStart, &cancellation)) // if it fails, so does the next write
		w.settle()
	}
	return w.HTTPResponseWriter.Write(event)
}

func (w *questionWriter) settle() {
	if w.id != nil {
		w.id = nil
		w.timeout.Stop()
	}
}

// expire answers in the client's place, which fails the call. mcp-go ignores it if the client has answered.
func (w *questionWriter) expire(id []byte) {
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(server.HeaderKeySessionID, w.sessionID)
	answer := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"the question was not answered in time"}}`, id, mcp.INTERNAL_ERROR)
	w.server.forward(w.ctx, &part{header: http.Header{}}, http.MethodPost, header, &ticket{sessionID: w.sessionID}, answer)
}

// close cancels the question on the session's other streams, if the client hung up on this one.
func (w *questionWriter) close() {
	if w.id != nil {
		cancellation := wire.Cancellation(w.id)
		_ = w.server.runtime.MCP.SendNotificationToSpecificClient(w.sessionID, cancellation.Method, cancellation.Params.AdditionalFields) // the session may have ended
		w.settle()
	}
}
