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

// An Engine changes files and keeps their history. A server makes one with [NewEngine], calls
// [Engine.Recover] for each sandbox that it will use, and ends it with [Engine.Close].
// It is safe for concurrent use, also beside other processes that share its store.
type Engine struct {
	store *history.Store // nil if the machine has no state folder
	// keep is false under --no-history: records then serve recovery alone, and are skipped if they cannot be written.
	keep bool
	// process marks this process's records, so that an undo with no id picks only those.
	process string
	// folderLocks has a semaphore for each folder that has been changed, by path. See lockFolder.
	folderLocks sync.Map
	undoing     sync.Mutex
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

// A changedError says that another program got there first. Nothing has been lost, and the work can be retried.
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

// retryTimeout is how long a change is retried while another program keeps changing its target.
const retryTimeout = 3 * time.Second

// transact runs attempt in a new transaction until it succeeds or fails for a lasting reason.
func (e *Engine) transact(ctx context.Context, request Request, attempt func(*transaction) error) error {
	inPlace := map[string]bool{}
	var deadline time.Time
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := e.runOnce(ctx, request, inPlace, attempt)
		if _, retry := errors.AsType[changedError](err); !retry {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(retryTimeout)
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
	cause  error
	advice string // how to go ahead, if the operation has a way of its own
}

func (e historyError) Error() string {
	return fmt.Sprintf("nothing was changed, because the change could not be kept in history: %v. %s", e.cause, cmp.Or(e.advice, "The user can start the server with --no-history"))
}

// withAdvice gives a historyError the advice that suits one operation.
func withAdvice(err error, advice string) error {
	if failure, ok := errors.AsType[historyError](err); ok {
		return historyError{failure.cause, advice}
	}
	return err
}
