//go:build unix

package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

const forbiddenInName = "/"

// isDevice reports whether the system would take the name for a device.
func isDevice(string) bool { return false }

// dirHandle and fileHandle are all of this package that talks to the system.
type (
	dirHandle  struct{ file fileHandle }
	fileHandle int
)

func openDirByPath(path string) (dirHandle, error) {
	return dirHandle{unix.AT_FDCWD}.openDir(path)
}

func (h dirHandle) openDir(name string) (dirHandle, error) {
	file, err := h.open(name, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if errors.Is(err, fs.ErrPermission) { // a folder may be passable though not readable
		file, err = h.open(name, searchOnly|unix.O_DIRECTORY, 0)
	}
	if errors.Is(err, unix.ENOTDIR) || errors.Is(err, ErrNotRegular) {
		err = ErrNotDir
	}
	return dirHandle{file}, err
}

func (h dirHandle) open(name string, flag int, perm fs.FileMode) (fileHandle, error) {
	// O_NONBLOCK keeps a pipe from blocking the open. Its price is EAGAIN while
	// another program, such as a file server, gives up its lease on the file.
	flag |= unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC
	for pause := time.Millisecond; ; pause *= 2 {
		fd, err := ignoringEINTR2(func() (int, error) { return unix.Openat(int(h.file), name, flag, systemMode(perm)) })
		switch {
		case errors.Is(err, unix.EAGAIN) && pause < 4*time.Second:
			time.Sleep(pause)
		case errors.Is(err, unix.ELOOP), errors.Is(err, unix.ENXIO):
			return -1, ErrNotRegular
		default:
			return fileHandle(fd), err
		}
	}
}

func (h *dirHandle) close() error {
	file := h.file
	h.file = -1 // a second close must not hit whoever has the number by then
	return file.Close()
}

func (h dirHandle) fd() uintptr { return uintptr(h.file) }

func (h dirHandle) statSelf() (Info, error) { return statFile(h.file) }

func (h dirHandle) stat(name string) (Info, error) {
	var stat unix.Stat_t
	err := ignoringEINTR(func() error { return unix.Fstatat(int(h.file), name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
	if err != nil {
		return Info{}, err
	}
	return infoFrom(&stat), nil
}

func (h dirHandle) readlink(name string) (string, error) {
	var target [unix.PathMax]byte
	n, err := ignoringEINTR2(func() (int, error) { return unix.Readlinkat(int(h.file), name, target[:]) })
	return string(target[:n]), err
}

func (h dirHandle) writable(name string) error {
	return unix.Faccessat(int(h.file), name, unix.W_OK, unix.AT_SYMLINK_NOFOLLOW|unix.AT_EACCESS)
}

func (h dirHandle) mkdir(name string, perm fs.FileMode) error {
	return ignoringEINTR(func() error { return unix.Mkdirat(int(h.file), name, systemMode(perm)) })
}

func (h dirHandle) symlink(target, name string) error {
	return ignoringEINTR(func() error { return unix.Symlinkat(target, int(h.file), name) })
}

func (h dirHandle) remove(name string, isDir bool) error {
	flags := 0
	if isDir {
		flags = unix.AT_REMOVEDIR
	}
	return ignoringEINTR(func() error { return unix.Unlinkat(int(h.file), name, flags) })
}

func (h dirHandle) rename(name string, to dirHandle, newName string, mode RenameMode) error {
	from, into := int(h.file), int(to.file)
	plainRename := func() error { return unix.Renameat(from, name, into, newName) }
	call := plainRename
	if mode != Replace {
		call = func() error { return renameWith(from, name, into, newName, mode) }
	}
	err := ignoringEINTR(call)
	// NFS and many FUSE file systems know only the plain rename.
	if mode != Replace && (errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)) {
		if mode == Exchange {
			return errors.ErrUnsupported
		}
		_, err = to.stat(newName)
		if err == nil {
			return fs.ErrExist
		} else if errors.Is(err, fs.ErrNotExist) {
			err = ignoringEINTR(plainRename)
		}
	}
	if errors.Is(err, unix.EXDEV) || errors.Is(err, unix.EBUSY) { // EBUSY: the name is a mount point
		return ErrCrossDevice
	}
	return err
}

func (h dirHandle) sync() error {
	err := h.file.Sync()
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EBADF) || errors.Is(err, errors.ErrUnsupported) {
		return nil // this file system, or a folder that cannot be read, offers no such thing
	}
	return err
}

func (h fileHandle) Close() error { return unix.Close(int(h)) }

func (h fileHandle) Truncate(size int64) error {
	return ignoringEINTR(func() error { return unix.Ftruncate(int(h), size) })
}

func (h fileHandle) Read(p []byte) (int, error) {
	n, err := ignoringEINTR2(func() (int, error) { return unix.Read(int(h), p) })
	if n == 0 && err == nil && len(p) > 0 {
		err = io.EOF
	}
	return n, err
}

func (h fileHandle) ReadAt(p []byte, offset int64) (int, error) {
	return transfer(len(p), io.EOF, func(done int) (int, error) { return unix.Pread(int(h), p[done:], offset+int64(done)) })
}

func (h fileHandle) Write(p []byte) (int, error) {
	return transfer(len(p), io.ErrShortWrite, func(done int) (int, error) { return unix.Write(int(h), p[done:]) })
}

func (h fileHandle) WriteAt(p []byte, offset int64) (int, error) {
	return transfer(len(p), io.ErrShortWrite, func(done int) (int, error) { return unix.Pwrite(int(h), p[done:], offset+int64(done)) })
}

// transfer repeats a read or write until it has moved size bytes or makes no progress.
func transfer(size int, stalled error, call func(done int) (int, error)) (done int, err error) {
	for done < size {
		n, err := ignoringEINTR2(func() (int, error) { return call(done) })
		if err != nil {
			return done, err
		} else if n == 0 {
			return done, stalled
		}
		done += n
	}
	return done, nil
}

// ignoringEINTR2 repeats a call that a signal cut short, as Go's own do on network file systems.
func ignoringEINTR2(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return max(n, 0), err
		}
	}
}

// ignoringEINTR is ignoringEINTR2 for a call that returns no number.
func ignoringEINTR(call func() error) error {
	_, err := ignoringEINTR2(func() (int, error) { return 0, call() })
	return err
}
