package httpd

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	eventStream = "text/event-stream"
	eventStart  = "event: message\ndata: "
)

var errRevoked = errors.New("the token was withdrawn while the request ran; ask the server's operator for a new one")

// A response gives up on a client that does not read or whose token is gone and, once it
// has become an event stream, sends heartbeats. Any goroutine may write whole events to it.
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

// begin starts the heartbeat, which asks each time whether the request is still allowed. finish must follow.
func (r *response) begin(allowed func() bool) {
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
	r.started, r.streaming = true, r.Header().Get("Content-Type") == eventStream
	if r.streaming {
		r.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	}
	r.w.WriteHeader(status)
}

func (r *response) Write(p []byte) (int, error) {
	// While the client leaves too much unread, this waits, and its new requests wait behind it.
	if size := int64(min(len(p), allowance)); size >= longText {
		if err := r.unsent.Acquire(r.ctx, size); err != nil {
			return 0, err
		}
		defer r.unsent.Release(size)
	}
	return len(p), r.withDeadline(func(*http.ResponseController) error {
		_, err := r.w.Write(p)
		return err
	})
}

func (r *response) Flush() { _ = r.withDeadline((*http.ResponseController).Flush) }

func (r *response) withDeadline(write func(*http.ResponseController) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return http.ErrAbortHandler
	}
	controller := http.NewResponseController(r.w)
	_ = controller.SetWriteDeadline(time.Now().Add(r.limits.write)) // on a closed connection, the write fails too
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
		for _, piece := range [][]byte{[]byte("event: " + name + "\ndata: "), line, []byte("\n")} {
			if _, err := r.w.Write(piece); err != nil {
				return err
			}
		}
		return controller.Flush()
	})
}

// beat sends a comment, which every client ignores and which, unlike a ping, both eras allow.
func (r *response) beat() {
	_ = r.withDeadline(func(controller *http.ResponseController) error {
		if r.heartbeat.Reset(r.limits.heartbeat); !r.streaming {
			return nil
		}
		_, _ = r.w.Write([]byte(": heartbeat\n\n")) // if it fails, so does the flush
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
