package httpd

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/stdio"
)

// serveSSE serves HTTP+SSE, which is one ordered stream each way, just as stdio is. So the stdio loop
// does the work. mcp-go's own server for it cannot ask the client anything, and sends progress after the result.
func (s *Server) serveSSE(ctx context.Context, x *exchange) *refusal {
	if x.request.Method == http.MethodHead { // The router takes it for a GET.
		return nil
	}
	messages, input := io.Pipe()
	defer messages.Close()
	if refused := s.openSession(x, input); refused != nil {
		return refused
	}
	defer s.releaseSession(x, true)
	// At the end of its input, the loop answers the calls in flight and returns.
	stop := context.AfterFunc(s.stopping, func() { _ = input.Close() })
	defer stop()

	x.startEvents()
	endpoint := s.site.prefix + messagePath + "?sessionId=" + x.session.id
	if err := x.sendEvent("endpoint", []byte(endpoint+"\n")); err == nil {
		_ = stdio.Serve(ctx, s.dispatcher, x.client.queue, messages, eventWriter{x.response}) // It fails only when the client has gone.
	}
	// The official Go client drops an answer if the stream ends right after it.
	select {
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
	return nil
}

// An eventWriter makes an event of each line that the stdio loop writes.
type eventWriter struct{ stream *response }

func (w eventWriter) Write(line []byte) (int, error) {
	return len(line), w.stream.sendEvent("message", line)
}

// serveMessage passes what a client posts to the stdio loop of its stream, where the answer will go.
func (s *Server) serveMessage(ctx context.Context, x *exchange) *refusal {
	if refused := s.useSession(x, x.request.URL.Query().Get("sessionId"), true); refused != nil {
		return refused
	}
	defer s.releaseSession(x, false)
	return s.withBody(ctx, x, func(posted *body) *refusal {
		for i, b := range posted.raw {
			if b == '\n' { // In valid JSON, a newline is only ever space.
				posted.raw[i] = ' '
			}
		}
		if _, err := x.session.input.Write(append(posted.raw, '\n')); err != nil {
			return &refusal{status: http.StatusNotFound, reason: "the session has ended; start a new one"}
		}
		x.WriteHeader(http.StatusAccepted)
		return nil
	})
}
