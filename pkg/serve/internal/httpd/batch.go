package httpd

import (
	"context"
	"net/http"
	"slices"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// lastWithBatches is the revision that requires JSON-RPC batches, which mcp-go does not read.
const lastWithBatches = "2025-03-26"

// deliverBatch handles the messages in turn, and answers them on one event stream.
func (s *Server) deliverBatch(ctx context.Context, x *exchange, sessionID string, messages []wire.Message) {
	if slices.ContainsFunc(messages, func(m wire.Message) bool { return m.ID != nil && !m.IsResponse() }) {
		x.startEvents()
	} else {
		x.WriteHeader(http.StatusAccepted)
	}
	for i := range messages {
		s.deliver(ctx, x, &part{header: http.Header{}, stream: x.response}, sessionID, &messages[i])
	}
}

// A part takes mcp-go's response to a request that we made up, and passes its messages on to a stream.
type part struct {
	header http.Header
	stream *response
}

func (p *part) Header() http.Header { return p.header }
func (p *part) WriteHeader(int)     {}
func (p *part) CanStream() bool     { return true }
func (p *part) Flush()              { p.stream.Flush() }

func (p *part) Write(b []byte) (int, error) {
	switch p.header.Get("Content-Type") {
	case eventStream:
		return p.stream.Write(b)
	case "application/json":
		return len(b), p.stream.sendEvent("message", b)
	}
	return len(b), nil
}
