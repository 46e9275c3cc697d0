// Package stdio serves one client over a pair of streams, a JSON message a line.
//
// mcp-go handles each message. This loop replaces only mcp-go's own, which
// refuses calls when its queue is full, sends progress after the result,
// answers cancelled calls, and cancels those in flight when input ends.
package stdio

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
)

const (
	// MaxMessage is the size of the largest message that is accepted.
	MaxMessage = 32 << 20
	// maxRunning bounds the requests that work at once. More wait their turn.
	maxRunning = 128
	// maxQueued bounds the memory of requests not yet answered. Past it, input is
	// left unread. It is generous because a cancellation may be behind them.
	maxQueued = 4 * MaxMessage
	// requestOverhead is about what a waiting request costs besides its message.
	requestOverhead = 16 << 10
	// stopWait is how long cancelled requests get to clean up when the server is told to stop.
	stopWait = 5 * time.Second
)

// A connection is the state of one run of [Serve].
type connection struct {
	runtime *dispatch.Server
	session *session
	out     *writer
	queue   *schedule.Queue

	running chan struct{}
	queued  *semaphore.Weighted

	mu       sync.Mutex
	inFlight map[string]*request
}

// Serve answers messages from in until it ends and all are answered,
// or until ctx ends or out fails, which cancel the calls in flight.
// queue is the client's, who may have other connections.
func Serve(ctx context.Context, runtime *dispatch.Server, queue *schedule.Queue, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	c := &connection{
		runtime:  runtime,
		queue:    queue,
		out:      newWriter(out, stop),
		running:  make(chan struct{}, maxRunning),
		queued:   semaphore.NewWeighted(maxQueued),
		inFlight: map[string]*request{},
	}
	defer c.out.close()
	c.session = newSession(c.out)
	if err := runtime.MCP.RegisterSession(ctx, c.session); err != nil {
		return err
	}
	defer runtime.MCP.UnregisterSession(ctx, c.session.SessionID())

	// A read cannot be interrupted, so nothing waits for this goroutine once ctx has ended.
	inputEnded := make(chan error, 1)
	lines, reader := newLineReader(in), new(relay)
	reader.takeOver = func() { c.read(runtime.MCP.WithContext(ctx, c.session), lines, reader, inputEnded) }
	go reader.takeOver()
	var err error
	select {
	case err = <-inputEnded:
	case <-ctx.Done():
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	c.session.close()
	c.endListens()

	patience, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopWait, giveUp) })()
	_ = c.queued.Acquire(patience, maxQueued) // all of it is free once every request is answered
	return errors.Join(err, c.out.failure())
}

// read reads messages until input ends or another goroutine takes over.
func (c *connection) read(ctx context.Context, lines *lineReader, relay *relay, ended chan<- error) {
	for ctx.Err() == nil {
		line, err := lines.next()
		var serve func()
		switch tooLong, isTooLong := errors.AsType[*tooLongError](err); {
		case isTooLong:
			c.out.send(tooLong.response(), false)
		case len(line) > 0:
			serve = c.receive(ctx, line)
		case err != nil:
			ended <- err
			return
		}
		switch {
		case serve == nil:
		case lines.hasMore():
			go serve()
		case !relay.serve(serve):
			return
		}
	}
	ended <- nil
}
