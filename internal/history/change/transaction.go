package change

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A transaction is one attempt at a change. [Engine.runOnce] makes and closes it. In between, one
// goroutine adds its targets, stages their steps and commits; only the syncs run in the background.
type transaction struct {
	ctx    context.Context
	engine *Engine
	Request
	// inPlace holds the paths that earlier attempts found cannot be replaced by a rename.
	inPlace map[string]bool

	change history.Change
	record *history.Record // nil until begun, and under --no-history if it cannot be written
	steps  []*step

	folders  map[string]*sandbox.Dir // the steps' parents, one handle each
	locked   bool
	releases []func() // of handles and locks
	syncs    errgroup.Group

	copied, toCopy int64 // bytes, for Progress
	outcome        outcome
	diskFull       bool         // a rollback failed for lack of room
	rolledBack     map[int]bool // the targets that a rollback has left as they were before
}

// An outcome says what a transaction has done to its targets, and so what becomes of its record.
type outcome int

const (
	untouched outcome = iota
	finished
	interrupted // partly made, and rolling back failed
)

// runOnce runs attempt in a new transaction, which it then closes.
func (e *Engine) runOnce(ctx context.Context, request Request, inPlace map[string]bool, attempt func(*transaction) error) error {
	tx := &transaction{ctx: ctx, engine: e, Request: request, inPlace: inPlace, folders: map[string]*sandbox.Dir{}, rolledBack: map[int]bool{}}
	tx.syncs.SetLimit(16)
	defer tx.close()
	return attempt(tx)
}

func (tx *transaction) onClose(release func()) { tx.releases = append(tx.releases, release) }

// begin writes the record's first line, if that has not been done. All targets must have been added.
func (tx *transaction) begin() error {
	if tx.change.ID != "" {
		return nil
	}
	e := tx.engine
	tx.change.ID = history.NewID()
	tx.change.Time = time.Now().UTC()
	tx.change.Tool, tx.change.Client, tx.change.Process = tx.Tool, tx.Client, e.process
	tx.change.Permanent = tx.change.Permanent || !e.keep
	err := errors.New("there is no state folder (set XDG_STATE_HOME)")
	if e.store != nil {
		tx.record, err = e.store.Begin(tx.change)
	}
	if err == nil {
		tx.syncs.Go(func() error {
			tx.record.SyncName()
			return nil
		})
	} else if !tx.change.Permanent { // a permanent change can do without a record
		return historyError{cause: err}
	}
	return nil
}

// seal makes the record and everything that has been staged durable.
func (tx *transaction) seal() error {
	if tx.record != nil {
		var steps []history.Step
		for _, s := range tx.activeSteps() {
			steps = append(steps, s.Step)
		}
		if err := tx.record.Seal(steps); err != nil && !tx.change.Permanent {
			return cmp.Or[error](tx.syncs.Wait(), historyError{cause: err})
		}
	}
	return tx.syncs.Wait()
}

func (tx *transaction) activeSteps() []*step {
	return slices.DeleteFunc(slices.Clone(tx.steps), func(s *step) bool { return !s.active() })
}

// syncFolders makes the renames durable.
func (tx *transaction) syncFolders() error {
	for _, dir := range tx.folders {
		tx.syncs.Go(dir.Sync)
	}
	return tx.syncs.Wait()
}

// close clears up after any outcome. The record goes last, so that a crash on the way leaves it to recovery.
func (tx *transaction) close() {
	_ = tx.syncs.Wait() // seal has reported any error that matters
	clean := true
	if tx.outcome != finished {
		clean = tx.removeTemps()
		removeEmptyFolders(tx.Box, tx.change.MadeFolders)
	}
	if tx.record != nil {
		if clean || tx.outcome == interrupted { // or else it stays pending, and the next start tries again
			tx.settleRecord()
		}
		tx.record.Close()
	}
	for _, release := range slices.Backward(tx.releases) {
		release()
	}
}

// settleRecord takes the record out of "pending", to where its outcome belongs.
func (tx *transaction) settleRecord() {
	var err error
	switch {
	case tx.diskFull:
		slog.Warn("a change cannot be rolled back on a full disk; make room, and the next start will do it", "path", tx.change.Targets[0].Path)
	case tx.outcome == interrupted:
		err = tx.setAside()
		slog.Warn("a change could be neither finished nor rolled back", "first path", tx.change.Targets[0].Path, "old content", tx.record.Path())
	case tx.outcome == finished && (tx.engine.keep || !tx.change.Permanent):
		err = tx.record.Finish()
		if err != nil {
			tx.engine.unlisted.Store(&tx.change.ID)
		}
	default:
		tx.record.Discard()
	}
	if err != nil {
		slog.Warn("a history record is left for the next start", "cause", err)
	}
}

// removeEmptyFolders removes those of the folders that nobody has put anything in.
func removeEmptyFolders(box *sandbox.Sandbox, folders []history.Name) {
	for _, folder := range slices.Backward(folders) {
		entry, err := box.Resolve(string(folder), sandbox.Write|sandbox.NoFollow|sandbox.Exact)
		if err != nil {
			continue
		}
		if parent, err := entry.Parent(); err == nil && entry.Info.Mode.IsDir() && filepath.Dir(string(folder)) == parent.Path() {
			_ = parent.Remove(entry.Name()) // it fails if the folder is in use, as it should
		}
		_ = entry.Close()
	}
}
