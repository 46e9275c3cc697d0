// Package change makes every change to files, so that none is ever half made or lost.
//
// Each operation is one transaction with the same course:
//
//  1. Write a record that names the targets, and save their old content in it.
//  2. Build each new state beside its target, under a temporary name, and sync.
//  3. Lock the targets' folders, check that nobody has changed the targets, and rename.
//
// Whatever fails before step 3 has touched nothing. After a failure or a crash
// during it, the record says how to roll back. Once finished, it serves undo.
package change

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// An Engine changes files and keeps their history.
type Engine struct {
	store *history.Store // nil if the machine has no state folder
	// keep is false under --no-history: records then serve recovery alone, and are skipped if they cannot be written.
	keep    bool
	process string
	turns   turns
	undoing sync.Mutex
	// unlisted is the id of the latest change that was made but could not be listed, as on a full disk.
	unlisted atomic.Pointer[string]
}

// NewEngine returns an engine. keep says whether changes can be undone.
func NewEngine(store *history.Store, keep bool) *Engine {
	return &Engine{store: store, keep: keep, process: rand.Text()[:10]}
}

// Close waits for the store's housekeeping.
func (e *Engine) Close() {
	if e.store != nil {
		e.store.Close()
	}
}

// A Request says on whose behalf a change is made.
type Request struct {
	Box    *sandbox.Sandbox
	Tool   string
	Client string // the token's name; empty on stdio
	// Progress, if set, is told how many bytes have been copied, out of how many.
	Progress func(done, total int64)
}

// A changedError says that another program got there first. Nothing has been lost, and the work can be redone.
type changedError struct{ path string }

func (e changedError) Error() string {
	return e.path + " is being changed by another program, so it was left alone. Read it again and retry once that has stopped"
}

// changedIfGone turns a failure to find what was there a moment ago into a changedError.
func changedIfGone(err error, path string) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, sandbox.ErrNotDir) || errors.Is(err, sandbox.ErrNotRegular) {
		return changedError{path}
	}
	return err
}

// redoFor is how long a change is redone while another program keeps changing its target.
const redoFor = 3 * time.Second

// transact runs attempt in a new transaction until it succeeds or fails for a lasting reason.
func (e *Engine) transact(ctx context.Context, request Request, attempt func(*transaction) error) error {
	inPlace := map[string]bool{}
	var deadline time.Time
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		tx := &transaction{ctx: ctx, engine: e, Request: request, inPlace: inPlace}
		err := tx.run(attempt)
		if _, redo := errors.AsType[changedError](err); !redo {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(redoFor)
		}
		if time.Now().After(deadline) || sleep(ctx, pause) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A historyError says that the old content cannot be kept, which stops a change.
type historyError struct {
	cause error
	way   string // to go ahead, if the operation has one of its own
}

func (e historyError) Error() string {
	return fmt.Sprintf("nothing was changed, because the change could not be kept in history: %v. %s", e.cause, cmp.Or(e.way, "The user can start the server with --no-history"))
}

func withWay(err error, way string) error {
	if failure, ok := errors.AsType[historyError](err); ok {
		return historyError{failure.cause, way}
	}
	return err
}
