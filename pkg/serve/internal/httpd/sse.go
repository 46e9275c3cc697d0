package httpd

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/stdio"
)

// serveSSE serves HTTP+SSE, which is one ordered stream each way, just as stdio is. So the stdio loop
// does the work. mcp-go's own server for it cannot ask the client anything, and sends progress after the result.
func (s *Server) serveSSE(ctx context.Context, x *exchange) *refusal {
	if x.request.Method == http.MethodHead { // the router takes it for a GET
		return nil
	}
	messages, input := io.Pipe()
	defer messages.Close()
	opened, refused := s.openSession(x, input)
	if refused != nil {
		return refused
	}
	defer s.releaseSession(x, opened, true)
	// At the end of its input, the loop answers the calls in flight and returns.
	defer context.AfterFunc(s.stopping, func() { _ = input.Close() })()

	x.startEvents()
	if x.sendEvent("endpoint", []byte(s.site.prefix+messagePath+"?sessionId="+opened.id+"\n")) == nil {
		_ = stdio.Serve(ctx, s.runtime, x.client.queue, messages, &events{response: x.response}) // it fails only when the client has gone
	}
	select { // the official Go client drops an answer that the end of the stream follows at once
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
	return nil
}

// events makes an event of each line. It sends one whole, or a heartbeat could land inside it.
type events struct {
	*response
	line []byte
}

func (e *events) Write(piece []byte) (_ int, err error) {
	if e.line = append(e.line, piece...); bytes.HasSuffix(piece, []byte("\n")) {
		err, e.line = e.sendEvent("message", e.line), nil
	}
	return len(piece), err
}

func (s *Server) serveMessage(ctx context.Context, x *exchange) *refusal {
	used, refused := s.useSession(x, x.request.URL.Query().Get("sessionId"), true)
	if refused != nil {
		return refused
	}
	defer s.releaseSession(x, used, false)
	posted, refused := x.readBody(ctx)
	if refused != nil {
		return refused
	}
	defer posted.release()
	if refused := s.checkScope(x, posted); refused != nil {
		return refused
	}
	for i, b := range posted.raw {
		if b == '\n' { // in valid JSON, it is only ever space
			posted.raw[i] = ' '
		}
	}
	if _, err := used.input.Write(append(posted.raw, '\n')); err != nil {
		return &refusal{status: http.StatusNotFound, reason: "the session has ended; start a new one"}
	}
	x.WriteHeader(http.StatusAccepted)
	return nil
}
