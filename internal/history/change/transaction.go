package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A transaction is one attempt at a change.
type transaction struct {
	ctx    context.Context
	engine *Engine
	Request
	// inPlace holds the paths that earlier attempts found cannot be replaced by a rename.
	inPlace map[string]bool

	change history.Change
	record *history.Record // nil until begun, and under --no-history if it cannot be written
	steps  []*step

	folders map[string]*sandbox.Dir // the steps' parents, one handle each
	entries []*sandbox.Entry        // which own those handles
	unlocks []func()
	syncs   errgroup.Group

	copied, toCopy int64
	outcome        outcome
	lackedRoom     bool         // for rolling back
	rolledBack     map[int]bool // the targets that a rollback has left as they were before
}

type outcome int

const (
	untouched outcome = iota
	finished
	stuck // partly made, and rolling back failed
)

// A step is the work on one target.
type step struct {
	history.Step
	path string
	dir  *sandbox.Dir
	name string
	// seen is the target when Before was read, and exists says whether it was there.
	seen   sandbox.Info
	exists bool
	// old and new give the content of Before's and After's files, where it is at hand.
	old, new source
	// appends is set if whatever else has been added to the file meanwhile is fine.
	appends bool
	// namesFolder is set if the path was typed with a final slash.
	namesFolder bool
	// respelled is set on a move's destination that is only another spelling of its source.
	respelled bool
}

// A source opens the content of a file's item.
type source func(history.Item) (io.ReadCloser, error)

func (s *step) active() bool { return len(s.Before)+len(s.After) > 0 }

func (s *step) errNamesFolder(fileName string) error {
	return fmt.Errorf("%s was given with a final slash, but would be a file. Give the file's full path, such as %s", s.path, filepath.Join(s.path, fileName))
}

func (tx *transaction) temp(s *step) string { return tempName(tx.change.ID, s.Target) }

func (tx *transaction) run(attempt func(*transaction) error) error {
	tx.syncs.SetLimit(16)
	tx.folders, tx.rolledBack = map[string]*sandbox.Dir{}, map[int]bool{}
	defer tx.close()
	return attempt(tx)
}

// add resolves a target. With makeParents, its missing folders are created.
func (tx *transaction) add(path string, intent sandbox.Intent, makeParents bool) (*step, error) {
	entry, err := tx.Box.Resolve(path, intent|sandbox.Write)
	if err != nil {
		return nil, err
	}
	if makeParents {
		var made []string
		made, err = entry.MakeParents()
		for _, folder := range made {
			tx.change.MadeFolders = append(tx.change.MadeFolders, history.Name(folder))
		}
	}
	dir, missing := entry.Parent()
	if err == nil {
		err = missing
	}
	if err != nil {
		_ = entry.Close()
		return nil, err
	}
	s := &step{Target: len(tx.steps), path: entry.Path, name: entry.Name(), seen: entry.Info, exists: entry.Exists}
	s.namesFolder = path != "" && os.IsPathSeparator(path[len(path)-1])
	if s.dir = tx.folders[dir.Path()]; s.dir != nil {
		_ = entry.Close()
	} else {
		s.dir, tx.folders[dir.Path()], tx.entries = dir, dir, append(tx.entries, entry)
	}
	tx.steps = append(tx.steps, s)
	tx.change.Targets = append(tx.change.Targets, history.Target{Path: history.Name(s.path), Kind: history.KindOf(s.seen.Mode)})
	return s, nil
}

// addRecorded is add for a path out of a record, which must still lead to the same place.
func (tx *transaction) addRecorded(target history.Target, makeParents bool) (*step, error) {
	s, err := tx.add(string(target.Path), sandbox.NoFollow|sandbox.Exact, makeParents)
	if err != nil {
		return nil, err
	}
	if len(tx.steps) == 2 && tx.change.Move {
		tx.respell(tx.steps[0], s, filepath.Base(string(target.Path)))
	}
	if s.path != string(target.Path) {
		return nil, fmt.Errorf("%s now leads to %s, so it was left alone", target.Path, s.path)
	}
	tx.change.Targets[s.Target].Kind = target.Kind
	return s, nil
}

// begin writes the record's first line, if that has not been done. All targets must have been added.
func (tx *transaction) begin() error {
	if tx.change.ID != "" {
		return nil
	}
	e := tx.engine
	tx.change.ID, tx.change.Time = history.NewID(), time.Now().UTC()
	tx.change.Tool, tx.change.Client, tx.change.Process = tx.Tool, tx.Client, e.process
	tx.change.Permanent = tx.change.Permanent || !e.keep
	err := errors.New("there is no state folder (set XDG_STATE_HOME)")
	if e.store != nil {
		tx.record, err = e.store.Begin(tx.change)
	}
	if err != nil && !tx.change.Permanent {
		return historyError{cause: err}
	}
	if err == nil {
		tx.syncs.Go(func() error { tx.record.SyncName(); return nil })
	}
	return nil
}

// checkRoom refuses content that is more than one record may hold.
func (tx *transaction) checkRoom(size int64) error {
	if limit := tx.engine.store.MaxChange(); tx.record.Size()+size > limit {
		return historyError{cause: fmt.Errorf("history keeps %s of one change, and this needs %s", humanize.IBytes(uint64(limit)), humanize.IBytes(uint64(tx.record.Size()+size)))}
	}
	return nil
}

// seal makes the record and everything that has been staged durable.
func (tx *transaction) seal() error {
	var sealErr error
	if tx.record != nil {
		var steps []history.Step
		for _, s := range tx.steps {
			if s.active() {
				steps = append(steps, s.Step)
			}
		}
		if err := tx.record.Seal(steps); err != nil && !tx.change.Permanent {
			sealErr = historyError{cause: err}
		}
	}
	if err := tx.syncs.Wait(); err != nil {
		return err
	}
	return sealErr
}

// syncFolders makes the renames durable.
func (tx *transaction) syncFolders() error {
	if len(tx.folders) == 1 {
		return tx.steps[0].dir.Sync()
	}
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
		if clean || tx.outcome == stuck { // or else it stays pending, and the next start tries again
			tx.settleRecord()
		}
		tx.record.Close()
	}
	for _, unlock := range slices.Backward(tx.unlocks) {
		unlock()
	}
	for _, entry := range tx.entries {
		_ = entry.Close()
	}
}

func (tx *transaction) settleRecord() {
	var err error
	switch {
	case tx.lackedRoom:
		slog.Warn("a change cannot be rolled back on a full disk; make room, and the next start will do it", "path", tx.change.Targets[0].Path)
	case tx.outcome == stuck:
		err = tx.setAside()
		slog.Warn("a change could be neither finished nor rolled back", "first path", tx.change.Targets[0].Path, "old content", tx.record.Path())
	case tx.outcome == finished && (tx.engine.keep || !tx.change.Permanent):
		if err = tx.record.Finish(); err != nil {
			tx.engine.unlisted.Store(&tx.change.ID)
		}
	default:
		tx.record.Discard()
	}
	if err != nil {
		slog.Warn("a history record is left for the next start", "cause", err)
	}
}

func (tx *transaction) removeTemps() (all bool) {
	all = true
	for _, s := range tx.steps {
		if _, err := s.dir.Stat(tx.temp(s)); err != nil {
			continue
		}
		if err := removeTree(s.dir, tx.temp(s), nil); err != nil {
			slog.Warn("cannot remove a temporary file", "cause", err)
			all = false
		}
	}
	return all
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
