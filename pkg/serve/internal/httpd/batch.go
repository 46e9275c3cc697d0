package httpd

import (
	"context"
	"net/http"
	"slices"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// deliverBatch handles the messages in turn, and answers them on one event stream.
func (s *Server) deliverBatch(ctx context.Context, x *exchange, sessionID string, messages []*wire.Message) {
	if slices.ContainsFunc(messages, (*wire.Message).IsRequest) {
		x.startEvents()
	} else {
		x.WriteHeader(http.StatusAccepted)
	}
	for _, message := range messages {
		s.deliver(ctx, x, &innerResponse{header: http.Header{}, stream: x.response}, sessionID, message)
	}
}

// An innerResponse takes mcp-go's response to a request that has no HTTP response of its own, such as one message
// of a batch. It drops the status and the header, and sends the messages as events. stream may be nil if there will be none.
type innerResponse struct {
	header http.Header
	stream *response
}

func (r *innerResponse) Header() http.Header { return r.header }
func (r *innerResponse) WriteHeader(int)     {}
func (r *innerResponse) CanStream() bool     { return true }
func (r *innerResponse) Flush()              { r.stream.Flush() }

func (r *innerResponse) Write(b []byte) (int, error) {
	switch r.header.Get("Content-Type") {
	case eventStream:
		return r.stream.Write(b)
	case "application/json":
		return len(b), r.stream.sendEvent("message", wire.WithoutNullID(b))
	}
	return len(b), nil
}
