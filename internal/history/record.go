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
	"slices"
	"time"

	"github.com/mcptrio/mcptrio/internal/platform/filelock"
)

// A Record is an open record: a line with the [Change], files' contents, a line
// with the steps, and a last line that gives where the steps start.
//
// A writer calls [Store.Begin], [Record.Write] for the contents and [Record.Seal]. It then changes
// the files, and settles the record with [Record.Finish], [Record.SetAside] or [Record.Discard].
// A reader gets a record from [Store.Open]. Both end with [Record.Close].
// Only [Record.SyncName] may run beside another method.
type Record struct {
	Change

	store *Store
	root  *os.Root // files opened through it can be renamed while open, on Windows too
	file  *os.File
	name  string // in root
	size  int64
}

// trailerSize is the length of the last line's 19 digits, with a newline on each side.
const trailerSize = 21

// ErrUnsealed is the error for a record whose steps were never written, so none of them was applied.
var ErrUnsealed = errors.New("the history record is incomplete")

var errLaterFormat = errors.New("the history record is of a later format; upgrade the server")

// Begin starts a pending record, and holds its lock until Close.
func (s *Store) Begin(change Change) (*Record, error) {
	const flag = os.O_RDWR | os.O_CREATE | os.O_EXCL
	r, err := s.openRecord(pending, change.ID, flag)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Join(s.dir, pending), 0o700); err != nil {
			return nil, err
		}
		r, err = s.openRecord(pending, change.ID, flag)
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
	name := filepath.Join(state, id)
	file, err := root.OpenFile(name, flag, 0o600)
	if err != nil {
		_ = root.Close()
		return nil, err
	}
	return &Record{store: s, root: root, file: file, name: name}, nil
}

// Size is how much has been written, and so the [Item.At] of the content that is written next.
func (r *Record) Size() int64 { return r.size }

// Write adds content.
func (r *Record) Write(p []byte) (int, error) {
	n, err := r.file.Write(p)
	r.size += int64(n)
	return n, err
}

// Seal writes the steps and makes the record durable. Only then may they be applied.
func (r *Record) Seal(steps []Step) error {
	line, err := json.Marshal(steps)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(r, "\n%s\n%019d\n", line, r.size+1); err != nil {
		return err
	}
	return r.file.Sync()
}

// SyncName makes the record's name durable. It can run beside the writing, and must end before a step is applied.
func (r *Record) SyncName() {
	if dir, err := r.root.Open(pending); err == nil {
		defer dir.Close()
		_ = dir.Sync() // Windows and some file systems cannot sync a folder
	}
}

// Finish lists the change. If a power cut loses this, recovery finds the steps applied and does it again.
func (r *Record) Finish() error {
	defer r.store.added(r.size)
	return r.moveTo(done)
}

// SetAside lists the change as interrupted, with only the steps that were not rolled back.
// It appends those to the record. If it cannot, the steps that Seal wrote still count.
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

// Path returns where the record is. Renaming and removing go by this path and not through
// the root, which would open folders, so that they work when the process is out of descriptors.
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
	err := json.UnmarshalRead(io.NewSectionReader(r.file, start, r.size-trailerSize-start), &steps)
	if err != nil || slices.ContainsFunc(steps, func(s Step) bool { return s.Target < 0 || s.Target >= len(r.Targets) }) {
		return nil, ErrUnsealed
	}
	return steps, nil
}

// readChange reads the first line.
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
	// A record has no first line for a moment before it is locked, so only an old one is abandoned.
	if errors.Is(err, ErrUnsealed) && time.Since(info.ModTime()) > time.Minute {
		r.Discard()
	}
	return err == nil
}
