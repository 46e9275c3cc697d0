package history

import (
	"bufio"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mcptrio/mcptrio/internal/platform/filelock"
)

// A Record is an open record: a line with the [Change], files' contents, a line
// with the steps, and a last line that gives where that one starts.
type Record struct {
	Change

	store *Store
	root  *os.Root // files opened through it can be renamed while open, on Windows too
	file  *os.File
	name  string // in root
	size  int64
}

const trailerFormat, trailerSize = "\n%019d\n", 21

// ErrUnsealed is the error for a record whose steps were never written, so none of them was taken.
var ErrUnsealed = errors.New("the history record is incomplete")

var errLaterFormat = errors.New("the history record is of a later format; upgrade the server")

// Begin starts a pending record, and holds its lock until Close.
func (s *Store) Begin(change Change) (*Record, error) {
	const flag = os.O_RDWR | os.O_CREATE | os.O_EXCL
	r, err := s.openRecord(pending, change.ID, flag)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Join(s.dir, pending), 0o700); err == nil {
			r, err = s.openRecord(pending, change.ID, flag)
		}
	}
	if err != nil {
		return nil, err
	}
	r.Change = change
	r.Format = Format
	line, err := json.Marshal(r.Change)
	if err == nil {
		_ = filelock.Lock(r.file) // where locks do not work, claim fails too, so no live process is taken for dead
		_, err = r.Write(append(line, '\n'))
	}
	if err != nil {
		r.Discard()
		r.Close()
		return nil, err
	}
	return r, nil
}

func (s *Store) openRecord(state, id string, flag int) (*Record, error) {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return nil, err
	}
	r := &Record{store: s, root: root, name: filepath.Join(state, id)}
	if r.file, err = root.OpenFile(r.name, flag, 0o600); err != nil {
		_ = root.Close()
		return nil, err
	}
	return r, nil
}

// Size is how much has been written, and so the [Item.At] of the content that is written next.
func (r *Record) Size() int64 { return r.size }

// Write adds content.
func (r *Record) Write(p []byte) (int, error) {
	n, err := r.file.Write(p)
	r.size += int64(n)
	return n, err
}

// Seal writes the steps and makes the record durable. Only then may they be taken.
func (r *Record) Seal(steps []Step) error {
	line, err := json.Marshal(steps)
	if err != nil {
		return err
	}
	if _, err := r.Write(fmt.Appendf(append([]byte("\n"), line...), trailerFormat, r.size+1)); err != nil {
		return err
	}
	return r.file.Sync()
}

// SyncName makes the record's name durable. It can run beside the writing, and must end before a step is taken.
func (r *Record) SyncName() {
	if dir, err := r.root.Open(pending); err == nil {
		_, _ = dir.Sync(), dir.Close() // Windows and some file systems cannot sync a folder
	}
}

// Finish lists the change. If a power cut loses this, recovery finds the steps taken and does it again.
func (r *Record) Finish() error {
	defer r.store.added(r.size)
	return r.moveTo(done)
}

// SetAside lists the change as interrupted, with only the steps that were not rolled back.
// They follow the earlier ones, which stay in force if that cannot be written.
func (r *Record) SetAside(left []Step) error {
	if err := r.moveTo(interrupted); err != nil {
		return err
	}
	size := r.size
	if _, err := r.file.Seek(size, io.SeekStart); err != nil {
		return err
	}
	if r.Seal(left) != nil {
		return r.file.Truncate(size)
	}
	return nil
}

// Path returns where the record is. Settling a record goes by it, since the root
// would open its folders, and there may be no descriptor left for that.
func (r *Record) Path() string { return filepath.Join(r.store.dir, r.name) }

func (r *Record) moveTo(state string) error {
	name := filepath.Join(state, r.ID)
	from, to := r.Path(), filepath.Join(r.store.dir, name)
	err := os.Rename(from, to)
	if errors.Is(err, fs.ErrNotExist) {
		_ = r.root.Mkdir(state, 0o700) // the second rename reports any failure
		err = os.Rename(from, to)
	}
	if err == nil {
		r.name = name
	}
	return err
}

// Discard deletes the record. If that fails, recovery will find it and try again.
func (r *Record) Discard() { _ = os.Remove(r.Path()) }

// Close releases the record. Whatever had to be durable has been synced.
func (r *Record) Close() { _, _ = r.file.Close(), r.root.Close() }

// Content returns an item's stored content.
func (r *Record) Content(item Item) *io.SectionReader {
	return io.NewSectionReader(r.file, item.At, item.Size)
}

// Steps reads the steps.
func (r *Record) Steps() ([]Step, error) {
	var start int64
	trailer := make([]byte, trailerSize)
	if _, err := r.file.ReadAt(trailer, r.size-trailerSize); err != nil {
		return nil, ErrUnsealed
	}
	if _, err := fmt.Sscanf(string(trailer), "\n%d\n", &start); err != nil || start <= 0 || start > r.size-trailerSize {
		return nil, ErrUnsealed
	}
	var steps []Step
	if json.UnmarshalRead(io.NewSectionReader(r.file, start, r.size-trailerSize-start), &steps) != nil {
		return nil, ErrUnsealed
	}
	for _, step := range steps {
		if step.Target < 0 || step.Target >= len(r.Targets) {
			return nil, ErrUnsealed
		}
	}
	return steps, nil
}

func (r *Record) readChange() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	r.size = info.Size()
	line, err := bufio.NewReader(r.file).ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &r.Change) != nil || r.Move && len(r.Targets) != 2 {
		return ErrUnsealed
	}
	if r.Format != Format {
		return errLaterFormat
	}
	return nil
}

// claim reports whether the record is readable and its process is dead, and if so locks it.
func (r *Record) claim() bool {
	if filelock.TryLock(r.file) != nil {
		return false
	}
	info, err := r.root.Stat(r.name) // its owner may have finished it between our open and our lock
	if err != nil {
		return false
	}
	err = r.readChange()
	// A record has no first line for a moment before it is locked, so only an old one is litter.
	if errors.Is(err, ErrUnsealed) && time.Since(info.ModTime()) > time.Minute {
		r.Discard()
	}
	return err == nil
}
