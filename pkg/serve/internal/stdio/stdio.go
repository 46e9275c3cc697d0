// Package stdio serves one client over a pair of streams, with one JSON-RPC message on each line.
//
// The client sends three kinds of message. A request has an id, and is owed an answer with that id. A notification
// has none, and gets no answer. A response answers a question that the server asked. One goroutine reads them all,
// in order. Each request is then served in another goroutine, so that a slow one holds up no other and can be
// cancelled. mcp-go's HandleMessage finds the tool, prompt or resource, and makes the answer.
//
// This loop takes the place of mcp-go's own, which refuses calls when its queue is full, sends
// progress after the result, answers cancelled calls, and cancels those in flight when input ends.
package stdio

import (
	"bufio"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

const (
	// maxRunning is how many requests may work at once. Others wait their turn.
	maxRunning = 128
	// maxQueued bounds the memory of the requests that have no answer yet. Past it, input is
	// left unread. It is generous because a cancellation may be behind those requests.
	maxQueued = 4 * wire.MaxMessage
	// requestOverhead is about what a waiting request costs in memory besides its message.
	requestOverhead = 16 << 10
	// stopTimeout is how long cancelled requests get to clean up when the server is told to stop.
	stopTimeout = 5 * time.Second
)

// A connection is the state of one run of [Serve]. The reading goroutine shares it with those of the requests.
type connection struct {
	dispatcher *dispatch.Server
	queue      *schedule.Queue
	session    *session
	out        *writer
	workers    workerPool

	running chan struct{}       // holds an element for each request that is working
	queued  *semaphore.Weighted // counts the memory of the requests in flight

	mu       sync.Mutex
	inFlight map[string]*request // by [wire.Key] of the id
}

// Serve answers the messages from in until it ends and all are answered. If ctx ends or a write to out fails,
// it cancels the requests in flight and returns. queue is the client's, who may have other connections.
func Serve(ctx context.Context, dispatcher *dispatch.Server, queue *schedule.Queue, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	writer := newWriter(out, stop)
	defer writer.close()
	c := &connection{
		dispatcher: dispatcher,
		queue:      queue,
		session:    newSession(writer),
		out:        writer,
		running:    make(chan struct{}, maxRunning),
		queued:     semaphore.NewWeighted(maxQueued),
		inFlight:   map[string]*request{},
	}
	if err := dispatcher.MCP.RegisterSession(ctx, c.session); err != nil {
		return err
	}
	defer dispatcher.MCP.UnregisterSession(ctx, c.session.SessionID())

	// A read cannot be interrupted, so nothing waits for this goroutine once ctx has ended.
	inputEnded := make(chan error, 1)
	go func() { inputEnded <- c.read(dispatcher.MCP.WithContext(ctx, c.session), in) }()
	var err error
	select {
	case err = <-inputEnded:
	case <-ctx.Done():
	}
	c.session.close()
	c.cancelListens()
	c.waitForAnswers(ctx)
	return errors.Join(err, writer.err())
}

// read receives each line of the input, until that or ctx ends.
func (c *connection) read(ctx context.Context, in io.Reader) error {
	c.workers = startWorkers()
	defer close(c.workers)
	lines := bufio.NewReaderSize(in, 64<<10)
	for ctx.Err() == nil {
		if lines.Buffered() == 0 {
			// The read will block this thread. A request that has just started should run here first, not wait for another to wake.
			runtime.Gosched()
		}
		line, err := readLine(lines)
		tooLong, isTooLong := errors.AsType[*tooLongError](err)
		switch {
		case isTooLong:
			c.out.send(tooLong.answer())
		case wire.IsBatch(line):
			c.receiveBatch(ctx, line)
		case len(line) > 0:
			c.receive(ctx, line, c.out.send)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
	return nil
}

// A replyFunc is called once for each message: with its answer, or with nil if it gets none.
type replyFunc func(answer mcp.JSONRPCMessage)

// receive acts on one message. Whatever later messages depend on is done by the time it returns.
func (c *connection) receive(ctx context.Context, raw []byte, reply replyFunc) {
	message, err := wire.Parse(raw)
	switch {
	case err != nil:
		reply(wire.ParseError(err))
	case message.IsResponse():
		c.session.deliver(message)
		reply(nil)
	case message.Method == mcp.MethodNotificationCancelled:
		c.cancelRequest(message.CancelledID)
		reply(nil)
	case message.IsRequest() && message.Method != mcp.MethodInitialize:
		c.start(ctx, message, reply)
	default:
		reply(c.handle(ctx, message))
	}
}

// waitForAnswers returns once every request has been answered, or stopTimeout after ctx has ended.
func (c *connection) waitForAnswers(ctx context.Context) {
	waiting, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(stopTimeout, giveUp) })
	defer stop()
	_ = c.queued.Acquire(waiting, maxQueued) // All of it is free only when no request is left.
}
