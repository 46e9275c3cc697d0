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

// A questionWriter watches the events of one legacy call for a question to the user. It gives the question a time-out,
// and tells the client when the server stops waiting for it. mcp-go does neither. close must follow the call.
type questionWriter struct {
	server.HTTPResponseWriter
	server    *Server
	sessionID string
	ctx       context.Context // the request's

	id      []byte // of the open question, or nil
	timeout *time.Timer
}

func (w *questionWriter) Write(event []byte) (int, error) {
	data, isEvent := bytes.CutPrefix(event, []byte(eventStart))
	if !isEvent || w.id == nil && !bytes.Contains(data, []byte(mcp.MethodElicitationCreate)) {
		return w.HTTPResponseWriter.Write(event)
	}
	message, _ := wire.Parse(data) // mcp-go wrote it, so it is valid.
	switch {
	case message.Method == mcp.MethodElicitationCreate:
		w.forget()
		id := bytes.Clone(message.ID)
		w.id = id
		w.timeout = time.AfterFunc(wire.QuestionTimeout, func() { w.expire(id) })
	case message.Result != nil:
		w.forget()
	case message.Error != nil:
		var cancellation bytes.Buffer
		_ = wire.WriteLine(&cancellation, wire.Cancellation(w.id))
		_, _ = w.HTTPResponseWriter.Write(fmt.Appendf(nil, "%s%s\n", eventStart, &cancellation)) // If it fails, so does the next write.
		w.forget()
	}
	return w.HTTPResponseWriter.Write(event)
}

// forget stops watching the open question, if there is one.
func (w *questionWriter) forget() {
	if w.id != nil {
		w.id = nil
		w.timeout.Stop()
	}
}

// expire answers in the client's place, which fails the call. mcp-go ignores it if the client has answered.
func (w *questionWriter) expire(id []byte) {
	answer := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"the question was not answered in time"}}`, id, mcp.INTERNAL_ERROR)
	w.server.sendAsClient(w.ctx, http.MethodPost, w.sessionID, answer)
}

// close cancels the question on the session's other streams, if the client hung up on this one.
func (w *questionWriter) close() {
	if w.id != nil {
		cancellation := wire.Cancellation(w.id)
		_ = w.server.dispatcher.MCP.SendNotificationToSpecificClient(w.sessionID, cancellation.Method, cancellation.Params.AdditionalFields) // The session may have ended.
		w.forget()
	}
}
