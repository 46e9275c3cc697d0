package change

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

const lockWait = 30 * time.Second

// lock serialises changes by locking the folder of each target. The folder is
// what stays put when a file is replaced, and every process that can change the
// file can reach it. Taking the locks in order rules out deadlock.
func (tx *transaction) lock() error {
	if tx.unlocks != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(tx.ctx, lockWait)
	defer cancel()
	for _, path := range slices.Sorted(maps.Keys(tx.folders)) {
		release, err := tx.engine.turns.take(ctx, path)
		if err == nil {
			tx.unlocks = append(tx.unlocks, release)
			err = tx.lockAcrossProcesses(ctx, tx.folders[path])
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("%s has been locked by another change for %v, so nothing was changed. Try again", path, lockWait)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (tx *transaction) lockAcrossProcesses(ctx context.Context, dir *sandbox.Dir) error {
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		unlock, err := dir.TryLock()
		switch {
		case err == nil:
			tx.unlocks = append(tx.unlocks, unlock)
			return nil
		case errors.Is(err, errors.ErrUnsupported): // the check before each rename is then the only guard
			return nil
		case !errors.Is(err, sandbox.ErrLocked):
			return err
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// turns queues this process's own changes to a folder, so that only the first of them polls for its lock.
type turns struct {
	mu     sync.Mutex
	queues map[string]*queue
}

type queue struct {
	turn    chan struct{}
	members int
}

func (t *turns) take(ctx context.Context, path string) (release func(), err error) {
	t.mu.Lock()
	if t.queues == nil {
		t.queues = map[string]*queue{}
	}
	q := t.queues[path]
	if q == nil {
		q = &queue{turn: make(chan struct{}, 1)}
		t.queues[path] = q
	}
	q.members++
	t.mu.Unlock()

	leave := func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if q.members--; q.members == 0 {
			delete(t.queues, path)
		}
	}
	select {
	case q.turn <- struct{}{}:
		return func() { <-q.turn; leave() }, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}
