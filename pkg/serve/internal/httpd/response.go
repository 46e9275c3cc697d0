package httpd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

const (
	eventStream = "text/event-stream"
	eventStart  = "event: message\ndata: "
	// minCounted is the size from which a message counts as unread. Smaller ones fit the buffers, and never wait for larger.
	minCounted = 4 << 10
)

var errRevoked = errors.New("the token was withdrawn while the request ran; ask the server's operator for a new one")

// A response wraps the ResponseWriter of one request. It cancels the request if the client does not read or its token
// is revoked, and it sends heartbeats once it has become an event stream. Any goroutine may write
// whole events to it, from startHeartbeat until finish; later writes fail.
type response struct {
	w      http.ResponseWriter
	limits *limits
	unsent *semaphore.Weighted // its client's

	ctx   context.Context // the request's
	abort context.CancelCauseFunc

	mu                           sync.Mutex
	heartbeat                    *time.Timer
	started, streaming, finished bool
}

// startHeartbeat starts the timer that checks, at each beat, whether the request is still allowed. finish must follow.
func (r *response) startHeartbeat(allowed func() bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heartbeat = time.AfterFunc(r.limits.heartbeat, func() {
		if allowed() {
			r.beat()
		} else {
			r.abort(errRevoked)
		}
	})
}

func (r *response) Header() http.Header { return r.w.Header() }

func (r *response) CanStream() bool { return true }

func (r *response) WriteHeader(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return
	}
	r.started = true
	r.streaming = r.Header().Get("Content-Type") == eventStream
	if r.streaming {
		r.Header().Set("X-Accel-Buffering", "no") // Otherwise nginx holds events back.
	}
	r.w.WriteHeader(status)
}

// Write sends one whole message or event.
func (r *response) Write(p []byte) (int, error) {
	// While the client leaves too much unread, this waits, and its new requests wait behind it.
	if size := int64(min(len(p), maxBuffered)); size >= minCounted {
		if err := r.unsent.Acquire(r.ctx, size); err != nil {
			return 0, err
		}
		defer r.unsent.Release(size)
	}
	return len(p), r.withDeadline(func(*http.ResponseController) error {
		_, err := r.w.Write(wire.WithoutNullID(p))
		return err
	})
}

func (r *response) Flush() { _ = r.withDeadline((*http.ResponseController).Flush) }

// withDeadline runs one write at a time, and cancels the request if that fails or takes too long.
func (r *response) withDeadline(write func(*http.ResponseController) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return http.ErrAbortHandler
	}
	controller := http.NewResponseController(r.w)
	_ = controller.SetWriteDeadline(time.Now().Add(r.limits.write)) // On a closed connection, the write fails too.
	err := write(controller)
	if err != nil {
		r.abort(err)
	}
	return err
}

// startEvents makes the response an event stream.
func (r *response) startEvents() {
	r.Header().Set("Content-Type", eventStream)
	r.Header().Set("Cache-Control", "no-cache")
	r.WriteHeader(http.StatusOK)
}

// sendEvent sends one line of data, which ends in its newline.
func (r *response) sendEvent(name string, line []byte) error {
	return r.withDeadline(func(controller *http.ResponseController) error {
		if _, err := fmt.Fprintf(r.w, "event: %s\ndata: %s\n", name, line); err != nil {
			return err
		}
		return controller.Flush()
	})
}

// beat sends a comment, which every client ignores and which, unlike a ping, both eras allow.
func (r *response) beat() {
	_ = r.withDeadline(func(controller *http.ResponseController) error {
		r.heartbeat.Reset(r.limits.heartbeat)
		if !r.streaming {
			return nil
		}
		_, _ = r.w.Write([]byte(": heartbeat\n\n")) // If it fails, so does the flush.
		return controller.Flush()
	})
}

// finish stops all writing, which net/http forbids once the handler has returned.
func (r *response) finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
	r.heartbeat.Stop()
}
