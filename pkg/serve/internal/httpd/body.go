package httpd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

const maxBatch = 100

// A body is what was posted: one message, or a batch of them. It holds at least one.
type body struct {
	raw      []byte
	messages []*wire.Message
}

// withBody reads and checks a request's body, and calls use with it. It waits while the client has too many
// bytes on their way, in or out. The body counts against the client until use returns.
func (s *Server) withBody(ctx context.Context, x *exchange, use func(*body) *refusal) *refusal {
	// Any web page may post a form, but a form cannot have this type.
	if mediaType, _, _ := mime.ParseMediaType(x.request.Header.Get("Content-Type")); mediaType != "application/json" {
		return &refusal{status: http.StatusUnsupportedMediaType, reason: `send the header "Content-Type: application/json"`}
	}
	size := x.request.ContentLength
	if size > wire.MaxMessage {
		return tooLarge()
	}
	if size < 0 { // The size is unknown until the body has been read.
		size = wire.MaxMessage
	}
	if err := x.client.bodies.Acquire(ctx, size); err != nil {
		return &refusal{status: http.StatusServiceUnavailable, reason: err.Error()}
	}
	raw, err := io.ReadAll(http.MaxBytesReader(nil, x.request.Body, size))
	x.client.bodies.Release(size - int64(len(raw)))
	defer x.client.bodies.Release(int64(len(raw)))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge()
	}
	posted := &body{raw: wire.Trim(raw)}
	if err == nil {
		err = posted.parse()
	}
	if err != nil {
		return &refusal{status: http.StatusBadRequest, code: mcp.PARSE_ERROR, reason: fmt.Sprintf("the body is not a JSON-RPC message (%v)", err)}
	}
	for range len(posted.messages) - 1 { // Each message of a batch counts towards the rate limit.
		x.client.limiter.Reserve()
	}
	// Taking a byte and giving it back puts this request behind the answers that wait to be read.
	if err := x.client.unsent.Acquire(ctx, 1); err != nil {
		return &refusal{status: http.StatusServiceUnavailable, reason: err.Error()}
	}
	x.client.unsent.Release(1)
	if refused := s.checkScope(x, posted); refused != nil {
		return refused
	}
	return use(posted)
}

func tooLarge() *refusal {
	return &refusal{status: http.StatusRequestEntityTooLarge, reason: fmt.Sprintf("a message is at most %d MiB; send the content in smaller parts", wire.MaxMessage>>20)}
}

func (b *body) parse() error {
	messages, err := wire.Split(b.raw, maxBatch)
	if err != nil {
		return err
	}
	for _, raw := range messages {
		message, err := wire.Parse(raw)
		if err != nil {
			return err
		}
		b.messages = append(b.messages, message)
	}
	return nil
}
