package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
)

// A File is an open regular file, as a [Sandbox], [Entry] or [Dir] opens it; the zero value is not one. It is
// lighter than an [os.File], which counts when a search opens every file of a tree, but no finalizer closes it:
// the caller must, once no other goroutine is using it.
type File struct {
	// Info describes the file as it was when it was opened.
	Info Info

	handle    fileHandle
	box       *Sandbox
	dir, name string
	writable  bool
	closed    bool
}

// Path returns the real, absolute path at which the file was opened.
func (f *File) Path() string { return join(f.dir, f.name) }

// Close releases the file. Closing it again does nothing.
func (f *File) Close() error {
	if f.closed || f.box == nil { // The zero handle is standard input.
		return nil
	}
	f.closed = true
	return f.fail("close", f.handle.Close())
}

// Stat describes the file as it is now.
func (f *File) Stat() (Info, error) {
	info, err := statFile(f.handle)
	return info, f.fail("stat", err)
}

// Read implements [io.Reader].
func (f *File) Read(p []byte) (int, error) {
	n, err := f.handle.Read(p)
	return n, f.fail("read", err)
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.handle.ReadAt(p, offset)
	return n, f.fail("read", err)
}

// Write implements [io.Writer], for a file that was opened for writing.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.handle.Write(p)
	return n, f.fail("write", err)
}

// WriteAt implements [io.WriterAt], for a file that was opened for writing.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.handle.WriteAt(p, offset)
	return n, f.fail("write", err)
}

// Truncate changes the file's size.
func (f *File) Truncate(size int64) error { return f.fail("truncate", f.handle.Truncate(size)) }

// Sync makes the file's content durable.
func (f *File) Sync() error { return f.fail("sync", f.handle.Sync()) }

// ReadAll returns the whole file, unless it is or grows past the size limit.
func (f *File) ReadAll() ([]byte, error) {
	if err := f.box.CheckSize(f.Path(), f.Info.Size); err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, f.Info.Size+bytes.MinRead))
	pastLimit := min(f.box.MaxFileSize(), math.MaxInt64-1) + 1
	size, err := content.ReadFrom(io.NewSectionReader(f, 0, pastLimit))
	if err := cmp.Or(err, f.box.CheckSize(f.Path(), size)); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

func (f *File) fail(op string, err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return pathError(op, f.Path(), err)
}

// ErrBusy comes, wrapped in an [fs.PathError], from [File.HoldWriters].
var ErrBusy = errors.New("is open in another program")

// HoldWriters makes programs that open the file for writing wait until it is
// closed, and returns a function that reports whether any is waiting. It fails with
// [ErrBusy] if one has the file open already. If f is open for writing, readers count too.
// It fails with [fs.ErrPermission] on another user's file, unless run as root, and with [errors.ErrUnsupported]
// where the system has no leases, as anywhere but Linux.
func (f *File) HoldWriters() (waiting func() bool, err error) {
	waiting, err = holdWriters(f.handle, f.writable)
	return waiting, f.fail("lock", err)
}
