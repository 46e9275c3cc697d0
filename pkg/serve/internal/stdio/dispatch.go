package stdio

import (
	"context"
	"encoding/json/jsontext"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// A request is a message that is owed an answer.
type request struct {
	wire.Message
	cancel    context.CancelFunc
	withdrawn atomic.Bool // the client cancelled it, and wants no answer
}

// A replyFunc is called once for each message, with nil if it gets no answer.
// afterNotifications holds the answer back until earlier notifications are out.
type replyFunc func(answer mcp.JSONRPCMessage, afterNotifications bool)

// receive does what must be done before the next line is read, and returns the rest of the work, if any.
func (c *connection) receive(ctx context.Context, line []byte) (serve func()) {
	if line[0] == '[' {
		c.receiveBatch(ctx, line)
		return nil
	}
	return c.dispatch(ctx, line, c.out.send)
}

// receiveBatch serves a JSON-RPC batch, which revision 2025-03-26 requires.
func (c *connection) receiveBatch(ctx context.Context, line []byte) {
	const maxBatch = 1000
	var messages [][]byte
	err := rawjson.Members(line, func(_ string, message jsontext.Value) error {
		messages = append(messages, message)
		return nil
	})
	if err != nil {
		c.out.send(wire.ParseError(err), false)
		return
	} else if len(messages) == 0 || len(messages) > maxBatch {
		c.out.send(mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, "A batch holds 1 to 1,000 messages.", nil), false)
		return
	}
	var mu sync.Mutex
	var answers []mcp.JSONRPCMessage
	left := len(messages)
	for _, message := range messages {
		serve := c.dispatch(ctx, message, func(answer mcp.JSONRPCMessage, _ bool) {
			c.out.wait() // or answers would pile up for a client that does not read
			mu.Lock()
			defer mu.Unlock()
			if answer != nil {
				answers = append(answers, answer)
			}
			if left--; left == 0 && len(answers) > 0 {
				c.out.send(answers, true)
			}
		})
		if serve != nil {
			go serve()
		}
	}
}

func (c *connection) dispatch(ctx context.Context, raw []byte, reply replyFunc) (serve func()) {
	message, err := wire.Parse(raw)
	switch {
	case err != nil:
		reply(wire.ParseError(err), false)
	case message.IsResponse():
		c.session.deliver(message)
		reply(nil, false)
	case message.Method == mcp.MethodNotificationCancelled:
		c.withdraw(message.CancelledID)
		reply(nil, false)
	case message.ID == nil || message.Method == mcp.MethodInitialize: // later messages depend on these
		reply(c.handle(ctx, &message), false)
	default:
		return c.admit(ctx, &request{Message: message}, reply)
	}
	return nil
}

// admit registers a request, so that a cancellation right behind it finds it.
func (c *connection) admit(ctx context.Context, r *request, reply replyFunc) (serve func()) {
	weight := int64(len(r.Raw) + requestOverhead)
	if c.queued.Acquire(ctx, weight) != nil {
		return nil
	}
	key := wire.Key(r.ID)
	ctx, r.cancel = context.WithCancel(ctx)
	c.mu.Lock()
	_, duplicate := c.inFlight[key]
	if !duplicate {
		c.inFlight[key] = r
	}
	c.mu.Unlock()
	if duplicate { // an answer under this id would be taken for the other request's
		r.cancel()
		c.queued.Release(weight)
		reply(mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, "Request ID "+string(r.ID)+" is already in use", nil), false)
		return nil
	}
	ctx, turn := r.Enqueue(ctx, c.runtime, c.queue)
	return func() {
		defer c.queued.Release(weight)
		defer turn.End()
		defer r.cancel() // after the answer, since a subscription holds its events back until then

		schedule.Wait(ctx)                                                           // first, or later requests could take every place and wait for this one
		if r.Method != mcp.MethodPing && r.Method != mcp.MethodSubscriptionsListen { // one must not wait; the other does nothing else
			c.running <- struct{}{}
			defer func() { <-c.running }()
		}
		answer := c.handle(ctx, &r.Message)
		c.mu.Lock()
		delete(c.inFlight, key)
		c.mu.Unlock()
		if r.withdrawn.Load() {
			answer = nil
		}
		if turn.Large() { // it cannot wait for the rest of a batch, which may be waiting for its memory
			c.out.send(answer, r.WantsProgress)
			answer = nil
		}
		reply(answer, r.Method != mcp.MethodToolsCall || r.WantsProgress)
	}
}

func (c *connection) handle(ctx context.Context, message *wire.Message) (answer mcp.JSONRPCMessage) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("request panicked", "method", message.Method, "cause", cause, "stack", string(debug.Stack()))
			if message.ID != nil {
				answer = mcp.NewJSONRPCError(message.RequestID(), mcp.INTERNAL_ERROR, "The request failed because of a bug in the server; its log has the details.", nil)
			}
		}
	}()
	if refusal := message.Refusal(c.runtime); refusal != nil {
		return refusal
	}
	ctx, slim := message.Slim(c.runtime.Prepare(ctx, message.Method))
	return c.runtime.MCP.HandleMessage(ctx, slim)
}

func (c *connection) withdraw(id jsontext.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.inFlight[wire.Key(id)]; r != nil {
		r.withdrawn.Store(true)
		r.cancel()
	}
}

// endListens ends the only requests that would otherwise outlast the client.
func (c *connection) endListens() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.inFlight {
		if r.Method == mcp.MethodSubscriptionsListen {
			r.cancel()
		}
	}
}
