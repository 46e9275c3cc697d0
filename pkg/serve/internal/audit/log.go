package audit

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/mcptrio/mcptrio/internal/platform/filelock"
)

const (
	// DefaultLogSize is the size at which a log is rotated.
	DefaultLogSize = 10 << 20
	// keptLogs is how many rotated files there are: FILE.1, the newest, to FILE.9.
	keptLogs = 9
)

// A Log appends records to a file, and rotates the file when it is full. Several processes may share one,
// as they do when a host starts a server for each window. A failure to write is reported once and fails no call.
//
// [OpenLog] makes it, any goroutine may use it, and [Log.Close] ends it.
type Log struct {
	path    string // "" for stderr
	maxSize int64

	mu      sync.Mutex
	file    *os.File
	opened  fs.FileInfo
	failing bool
}

// OpenLog opens a log, or stderr for the path "-".
func OpenLog(path string, maxSize int64) (*Log, error) {
	if path == "-" {
		return &Log{file: os.Stderr}, nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; name one, or - for stderr", path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil { // rotation must move the file, not a link to it
		path = target
	}
	l := &Log{path: path, maxSize: maxSize}
	return l, l.reopen()
}

// Files lists every file that the log may use.
func (l *Log) Files() []string {
	if l.path == "" {
		return nil
	}
	files := []string{l.path, l.path + ".lock"}
	for n := range keptLogs + 1 {
		files = append(files, l.rotated(n))
	}
	return files
}

func (l *Log) rotated(n int) string { return fmt.Sprintf("%s.%d", l.path, n) }

// Close closes the file.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.path == "" { // stderr stays open
		return nil
	}
	return l.file.Close()
}

func (l *Log) append(record *Record) {
	line, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true))
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		err = l.refresh()
		_, writeErr := l.file.Write(append(line, '\n')) // one write, so that processes' lines do not mix
		err = errors.Join(err, writeErr)
	}
	if err != nil && !l.failing {
		slog.Error("the audit log is failing", "cause", err)
	}
	l.failing = err != nil
}

// refresh follows a rotation by another process, and makes one when the file is full.
func (l *Log) refresh() error {
	if l.path == "" {
		return nil
	}
	info, err := os.Stat(l.path)
	switch {
	case err == nil && info.Size() >= l.maxSize:
		return errors.Join(l.rotate(), l.reopen())
	case err != nil || !os.SameFile(info, l.opened) || l.failing:
		return l.reopen()
	}
	return nil
}

func (l *Log) reopen() error {
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	dir, err := os.OpenRoot(filepath.Dir(l.path)) // Windows lets an open file be renamed only if it is opened this way
	if err != nil {
		return err
	}
	defer dir.Close()
	file, err := dir.OpenFile(filepath.Base(l.path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("in %s: %w", dir.Name(), err)
	}
	_ = l.file.Close()
	l.file = file
	l.opened, err = file.Stat()
	return err
}

// rotate moves each file up by one number. A lock keeps two processes from both doing it.
func (l *Log) rotate() error {
	unlock, err := filelock.LockPath(l.path + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if info, err := os.Stat(l.path); err != nil || info.Size() < l.maxSize {
		return nil // another process was first
	}
	// The live file moves first: if it cannot, no older one has been pushed out for nothing.
	if err := os.Rename(l.path, l.rotated(0)); err != nil {
		return err
	}
	for n := keptLogs; n > 0; n-- {
		if err := os.Rename(l.rotated(n-1), l.rotated(n)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
