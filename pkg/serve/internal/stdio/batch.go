package stdio

import (
	"context"
	"errors"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

const maxBatch = 1000

// receiveBatch receives each message of a batch, and sends their answers on one line once the last is ready.
func (c *connection) receiveBatch(ctx context.Context, line []byte) {
	messages, err := wire.Split(line, maxBatch)
	if _, wrongSize := errors.AsType[wire.BatchSizeError](err); wrongSize {
		c.out.send(mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, "A batch holds 1 to 1,000 messages.", nil))
		return
	}
	if err != nil {
		c.out.send(wire.ParseError(err))
		return
	}
	var mu sync.Mutex
	var answers wire.Batch
	left := len(messages)
	collect := func(answer mcp.JSONRPCMessage) {
		c.out.waitUntilIdle() // Otherwise answers would pile up here for a client that does not read.
		mu.Lock()
		defer mu.Unlock()
		if answer != nil {
			answers = append(answers, answer)
		}
		left--
		if left == 0 && len(answers) > 0 {
			c.out.flushNotifications()
			c.out.send(answers)
		}
	}
	for _, message := range messages {
		c.receive(ctx, message, collect)
	}
}
