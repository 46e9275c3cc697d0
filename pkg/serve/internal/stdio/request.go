package stdio

import (
	"context"
	"encoding/json/jsontext"
	"log/slog"
	"runtime/debug"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// A request is a message that is owed an answer. It is in flight from [connection.start] until the answer is ready.
type request struct {
	*wire.Message
	reply     replyFunc
	cancel    context.CancelFunc
	cancelled bool // by the client, which then wants no answer; guarded by connection.mu
}

// start serves a request in another goroutine. It first registers the request and gives it its place in the
// queue, so that a cancellation on the next line finds it, and a conflicting request on the next line waits for it.
func (c *connection) start(ctx context.Context, message *wire.Message, reply replyFunc) {
	size := int64(len(message.Raw) + requestOverhead)
	if err := c.queued.Acquire(ctx, size); err != nil {
		return // The server is stopping.
	}
	ctx, cancel := context.WithCancel(ctx)
	r := &request{Message: message, reply: reply, cancel: cancel}
	if !c.register(r) {
		cancel()
		c.queued.Release(size)
		// The error has no id, or the client would take it for the answer to the other request.
		reply(mcp.NewJSONRPCError(mcp.RequestId{}, mcp.INVALID_REQUEST, "Request ID "+string(r.ID)+" is already in use", nil))
		return
	}
	ctx, turn := r.Enqueue(ctx, c.dispatcher, c.queue)
	c.workers.run(func() {
		c.serve(ctx, r, turn)
		cancel() // A new subscription holds its events back until now, so that they follow the answer.
		turn.End()
		c.queued.Release(size)
	})
}

// serve waits until a request may run, handles it and sends the answer.
func (c *connection) serve(ctx context.Context, r *request, turn *schedule.Turn) {
	// The wait comes first, or later requests could take every place among the running and wait there for this one.
	schedule.Wait(ctx)
	// A ping must be answered however busy the server is, and a listen would keep its place for ever.
	if r.Method != mcp.MethodPing && r.Method != mcp.MethodSubscriptionsListen {
		c.running <- struct{}{}
		defer func() { <-c.running }()
	}
	answer := c.handle(ctx, r.Message)
	if cancelled := c.unregister(r); cancelled {
		r.reply(nil)
		return
	}
	// A request's own notifications go out before its answer. A tool call has none but progress.
	if r.Method != mcp.MethodToolsCall || r.WantsProgress {
		c.out.flushNotifications()
	}
	// A large answer cannot wait for the rest of its batch, which may be waiting for the memory that it holds.
	if turn.Large() {
		c.out.send(answer)
		answer = nil
	}
	r.reply(answer)
}

// handle has mcp-go act on a message, and returns the answer, which is nil for a notification. A panic fails only this message.
func (c *connection) handle(ctx context.Context, message *wire.Message) (answer mcp.JSONRPCMessage) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("request panicked", "method", message.Method, "cause", cause, "stack", string(debug.Stack()))
			if message.IsRequest() {
				answer = mcp.NewJSONRPCError(message.RequestID(), mcp.INTERNAL_ERROR, "The request failed because of a bug in the server; its log has the details.", nil)
			}
		}
	}()
	if refusal := message.VersionError(); refusal != nil {
		return refusal
	}
	if refusal := message.ParamsError(c.dispatcher); refusal != nil {
		return refusal
	}
	ctx = c.dispatcher.Prepare(ctx, message.Method)
	ctx, raw := message.DetachArguments(ctx)
	return c.dispatcher.MCP.HandleMessage(ctx, raw)
}

// register adds a request to those in flight, unless one of them has its id.
func (c *connection) register(r *request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := wire.Key(r.ID)
	if c.inFlight[key] != nil {
		return false
	}
	c.inFlight[key] = r
	return true
}

// unregister frees a request's id, and reports whether the client has cancelled the request.
func (c *connection) unregister(r *request) (cancelled bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.inFlight, wire.Key(r.ID))
	return r.cancelled
}

// cancelRequest acts on the client's cancellation. One that comes after the answer does nothing.
func (c *connection) cancelRequest(id jsontext.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.inFlight[wire.Key(id)]; r != nil {
		r.cancelled = true
		r.cancel()
	}
}

// cancelListens ends the subscriptions/listen requests, the only ones that never end by themselves.
func (c *connection) cancelListens() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.inFlight {
		if r.Method == mcp.MethodSubscriptionsListen {
			r.cancel()
		}
	}
}
