package httpd

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"mime"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/stdio"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

const maxBatch = 100

// A body is what was posted: one message, or a batch of them.
type body struct {
	raw      []byte
	messages []wire.Message
	release  func() // gives its bytes back to the client's allowance
}

func (b *body) isBatch() bool { return b.raw[0] == '[' }

// readBody waits while the client has too many bytes on their way, in or out. Unless it refuses, release must follow.
func (x *exchange) readBody(ctx context.Context) (*body, *refusal) {
	// A form, which any web page may post, cannot have this type.
	if mediaType, _, _ := mime.ParseMediaType(x.request.Header.Get("Content-Type")); mediaType != "application/json" {
		return nil, &refusal{status: http.StatusUnsupportedMediaType, reason: `send the header "Content-Type: application/json"`}
	}
	size := x.request.ContentLength
	if size > stdio.MaxMessage {
		return nil, tooLarge()
	}
	if size < 0 {
		size = stdio.MaxMessage // until it is known
	}
	if err := x.client.bodies.Acquire(ctx, size); err != nil {
		return nil, &refusal{status: http.StatusServiceUnavailable, reason: err.Error()}
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(x.request.ContentLength, 0), 1<<20)+bytes.MinRead))
	_, err := buffer.ReadFrom(http.MaxBytesReader(nil, x.request.Body, size))
	x.client.bodies.Release(size - int64(buffer.Len()))
	b := &body{
		raw:     bytes.TrimSpace(bytes.TrimPrefix(buffer.Bytes(), []byte("\ufeff"))),
		release: func() { x.client.bodies.Release(int64(buffer.Len())) },
	}
	if err == nil {
		err = b.parse()
	}
	if err != nil {
		b.release()
		if _, over := errors.AsType[*http.MaxBytesError](err); over {
			return nil, tooLarge()
		}
		return nil, &refusal{status: http.StatusBadRequest, code: mcp.PARSE_ERROR, reason: fmt.Sprintf("the body is not a JSON-RPC message (%v)", err)}
	}
	for range len(b.messages) - 1 { // a batch is no way round the rate limit
		x.client.limiter.Reserve()
	}
	if err := x.client.unsent.Acquire(ctx, 1); err != nil {
		b.release()
		return nil, &refusal{status: http.StatusServiceUnavailable, reason: err.Error()}
	}
	x.client.unsent.Release(1)
	return b, nil
}

func tooLarge() *refusal {
	return &refusal{status: http.StatusRequestEntityTooLarge, reason: fmt.Sprintf("a message is at most %d MiB; send the content in smaller parts", stdio.MaxMessage>>20)}
}

func (b *body) parse() error {
	add := func(_ string, raw jsontext.Value) error {
		message, err := wire.Parse(raw)
		if b.messages = append(b.messages, message); len(b.messages) > maxBatch {
			return fmt.Errorf("a batch holds at most %d", maxBatch)
		}
		return err
	}
	if len(b.raw) == 0 || !b.isBatch() {
		return add("", b.raw)
	}
	if err := rawjson.Members(b.raw, add); err != nil || len(b.messages) > 0 {
		return err
	}
	return errors.New("the batch is empty")
}
