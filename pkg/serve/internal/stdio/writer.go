package stdio

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// A writer puts messages on the output, each as a line in a single Write. Any goroutine may send, and waits
// for as long as the client does not read. Notifications come through a channel, because that is what
// mcp-go asks of a session; a goroutine forwards them until the writer is closed.
type writer struct {
	notifications chan mcp.JSONRPCNotification
	flushes       chan chan struct{}
	closed        chan struct{}
	onFailure     func()
	failure       atomic.Value // holds an error

	mu  sync.Mutex
	out io.Writer
}

func newWriter(out io.Writer, onFailure func()) *writer {
	w := &writer{
		notifications: make(chan mcp.JSONRPCNotification, 256),
		flushes:       make(chan chan struct{}),
		closed:        make(chan struct{}),
		onFailure:     onFailure,
		out:           out,
	}
	go w.forwardNotifications()
	return w
}

// send writes a message, unless it is nil.
func (w *writer) send(message mcp.JSONRPCMessage) {
	if message == nil {
		return
	}
	// Encoding under the lock keeps the answers that wait from taking twice their memory.
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := wire.WriteLine(w.out, message); err != nil {
		w.failure.CompareAndSwap(nil, fmt.Errorf("the client stopped listening: %w", err))
		w.onFailure()
	}
}

func (w *writer) forwardNotifications() {
	for {
		select {
		case notification := <-w.notifications:
			w.send(notification)
		case flushed := <-w.flushes:
			for range len(w.notifications) {
				w.send(<-w.notifications)
			}
			close(flushed)
		case <-w.closed:
			return
		}
	}
}

// flushNotifications returns once the notifications that are in the channel now have been written.
func (w *writer) flushNotifications() {
	flushed := make(chan struct{})
	select {
	case w.flushes <- flushed:
		<-flushed
	case <-w.closed:
	}
}

// waitUntilIdle returns once no message is being written.
func (w *writer) waitUntilIdle() {
	w.mu.Lock()
	defer w.mu.Unlock()
}

// err returns the first error in writing, if there was one. It does not wait for a write that is under way.
func (w *writer) err() error {
	err, _ := w.failure.Load().(error)
	return err
}

func (w *writer) close() { close(w.closed) }
