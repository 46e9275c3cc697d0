package change

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

const lockTimeout = 30 * time.Second

// lock serialises changes by locking the folder of each target. The folder is
// what stays put when a file is replaced, and every process that can change the
// file can reach it. Taking the locks in order rules out deadlock.
func (tx *transaction) lock() error {
	if tx.locked {
		return nil
	}
	tx.locked = true
	ctx, cancel := context.WithTimeout(tx.ctx, lockTimeout)
	defer cancel()
	for _, path := range slices.Sorted(maps.Keys(tx.folders)) {
		err := tx.lockFolder(ctx, tx.folders[path])
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("%s has been locked by another change for %v, so nothing was changed. Try again", path, lockTimeout)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// lockFolder holds a folder until the transaction is closed. This process's own changes
// queue on a semaphore, so that only the first of them polls for the lock between processes.
func (tx *transaction) lockFolder(ctx context.Context, dir *sandbox.Dir) error {
	stored, _ := tx.engine.folderLocks.LoadOrStore(dir.Path(), semaphore.NewWeighted(1))
	queue := stored.(*semaphore.Weighted)
	if err := queue.Acquire(ctx, 1); err != nil {
		return err
	}
	tx.onClose(func() { queue.Release(1) })
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		unlock, err := dir.TryLock()
		switch {
		case err == nil:
			tx.onClose(unlock)
			return nil
		case errors.Is(err, errors.ErrUnsupported): // the check before each rename must then be enough
			return nil
		case !errors.Is(err, sandbox.ErrLocked):
			return err
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}
