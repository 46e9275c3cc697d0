package history

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A record is one file, named by its id. The folder that it is in is its state,
// so that each transition is one rename and processes need no other coordination.
const (
	pending     = "pending"     // under way, if its process holds the lock; else left by a dead one
	done        = "done"        // listed, and can be undone
	interrupted = "interrupted" // could be neither finished nor rolled back; kept for its old content
)

// reported is the folder that has an empty file for each interrupted change of which a client has been told.
const reported = "reported"

// Limits bound a store. The oldest records go first.
type Limits struct {
	Bytes   int64
	Records int
	Age     time.Duration
}

// DefaultLimits are the servers' limits.
var DefaultLimits = Limits{Bytes: 1 << 30, Records: 10_000, Age: 30 * 24 * time.Hour}

// A Store is a folder of records, which several processes may share. Make one with [NewStore].
// It is safe for concurrent use, prunes itself in the background, and is ended by [Store.Close].
type Store struct {
	dir    string
	limits Limits

	mu      sync.Mutex
	changes map[string]Change // a cache, by id
	// These count what has been added since the last pruning.
	newBytes   int64
	newRecords int
	pruning    sync.WaitGroup
}

// NewStore returns the store in a folder. It touches nothing until it is used.
func NewStore(dir string, limits Limits) *Store {
	return &Store{dir: dir, limits: limits, newRecords: limits.Records} // so that the first change prunes
}

// MaxChange is the most content that one record may hold, so that no one change pushes out all others.
func (s *Store) MaxChange() int64 { return s.limits.Bytes / 2 }

// Close waits for pruning to end.
func (s *Store) Close() { s.pruning.Wait() }

const idLength = 13

// clock keeps the times in ids apart, even if the system's clock stands still or goes back.
var clock struct {
	sync.Mutex
	last int64
}

// NewID returns an id that sorts after all earlier ones: ten base-36 digits of microseconds, and three random ones.
func NewID() string {
	clock.Lock()
	defer clock.Unlock()
	clock.last = max(clock.last+1, time.Now().UnixMicro())
	const span = 36 * 36 * 36
	return fmt.Sprintf("%010s", strconv.FormatInt(clock.last, 36)) + strconv.FormatInt(span+rand.Int64N(span), 36)[1:]
}

func isID(id string) bool {
	return len(id) == idLength && strings.Trim(id, "0123456789abcdefghijklmnopqrstuvwxyz") == ""
}

// ids lists the records in the states, newest first.
func (s *Store) ids(states ...string) (ids []string, err error) {
	for _, state := range states {
		entries, err := os.ReadDir(filepath.Join(s.dir, state))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // the folder is made when it is first needed
			return nil, err
		}
		for _, entry := range entries {
			ids = append(ids, entry.Name())
		}
	}
	ids = slices.DeleteFunc(ids, func(name string) bool { return !isID(name) })
	slices.Sort(ids)
	slices.Reverse(ids)
	return ids, nil
}

// Changes visits the finished and the interrupted changes, newest first, until visit returns false.
// A record that cannot be opened is an error, so that an older one is not taken for the latest.
func (s *Store) Changes(visit func(Change) bool) error { return s.visit(visit, done, interrupted) }

// Interrupted returns the interrupted changes, newest first.
func (s *Store) Interrupted() (changes []Change, err error) {
	err = s.visit(func(change Change) bool {
		changes = append(changes, change)
		return true
	}, interrupted)
	return changes, err
}

// MarkReported records that a client is being told of an interrupted change. It returns false if one has been before.
func (s *Store) MarkReported(id string) bool {
	_ = os.Mkdir(filepath.Join(s.dir, reported), 0o700) // without a mark, the client is only told again
	mark, err := os.OpenFile(filepath.Join(s.dir, reported, id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = mark.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

func (s *Store) visit(visit func(Change) bool, states ...string) error {
	ids, err := s.ids(states...)
	for _, id := range ids {
		change, err := s.change(id)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrUnsealed) || errors.Is(err, errLaterFormat) {
			continue
		} else if err != nil {
			return err
		}
		if !visit(change) {
			break
		}
	}
	return err
}

// change returns a listed record's first line. That never changes, so a short one is remembered.
func (s *Store) change(id string) (Change, error) {
	const fewTargets = 4
	s.mu.Lock()
	change, known := s.changes[id]
	s.mu.Unlock()
	if known {
		return change, nil
	}
	record, err := s.Open(id)
	if err != nil {
		return Change{}, err
	}
	record.Close()
	if len(record.Targets) <= fewTargets {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.changes == nil || len(s.changes) > 2*s.limits.Records { // most have been pruned by then
			s.changes = map[string]Change{}
		}
		s.changes[id] = record.Change
	}
	return record.Change, nil
}

// Open opens the record of a finished or interrupted change. It fails with [fs.ErrNotExist] if there is none.
func (s *Store) Open(id string) (*Record, error) {
	if !isID(id) {
		return nil, fs.ErrNotExist
	}
	record, err := s.openRecord(done, id, os.O_RDONLY)
	isInterrupted := errors.Is(err, fs.ErrNotExist)
	if isInterrupted {
		record, err = s.openRecord(interrupted, id, os.O_RDONLY)
	}
	if err != nil {
		return nil, err
	}
	if err := record.readChange(); err != nil {
		record.Close()
		return nil, err
	}
	record.Interrupted = isInterrupted
	return record, nil
}

// Abandoned yields the pending records whose process has died, newest first.
// Each is locked and open for the duration of its turn.
func (s *Store) Abandoned() iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		ids, _ := s.ids(pending) // the next start tries again
		for _, id := range ids {
			record, err := s.openRecord(pending, id, os.O_RDWR)
			if err != nil {
				continue
			}
			more := !record.claim() || yield(record)
			record.Close()
			if !more {
				return
			}
		}
	}
}

// added prunes in the background whenever the store may have outgrown its limits by a sixteenth.
func (s *Store) added(size int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.newBytes += size
	s.newRecords++
	if s.newBytes > s.limits.Bytes/16 || s.newRecords > s.limits.Records/16 {
		s.newBytes, s.newRecords = 0, 0
		s.pruning.Go(s.prune)
	}
}

// prune removes the oldest records that are past a limit. The newest stays whatever its size.
func (s *Store) prune() {
	for _, state := range []string{done, interrupted, reported} {
		bytes, records := int64(0), 0
		ids, _ := s.ids(state) // the next pruning tries again
		for _, id := range ids {
			path := filepath.Join(s.dir, state, id)
			info, err := os.Lstat(path)
			if err == nil {
				bytes += info.Size()
				records++
				if records > 1 && bytes > s.limits.Bytes || records > s.limits.Records || time.Since(info.ModTime()) > s.limits.Age {
					err = os.Remove(path)
				}
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) { // another process may be pruning too
				slog.Warn("cannot prune history", "cause", err)
			}
		}
	}
}
