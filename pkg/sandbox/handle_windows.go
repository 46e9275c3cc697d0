package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const forbiddenInName = `/\:` // a colon names a stream of another file

// isDevice reports whether the system would take the name for a device, such as NUL.
func isDevice(name string) bool { return name != ".." && !filepath.IsLocal(name) }

// dirHandle and fileHandle are all of this package that talks to the system.
// os.Root keeps each step inside its folder; the checks here keep it from following links at all.
type (
	dirHandle struct {
		root *os.Root
		file *os.File
	}
	fileHandle = *os.File
)

func newDirHandle(root *os.Root, err error) (dirHandle, error) {
	if err != nil {
		return dirHandle{}, err
	}
	file, err := root.Open(".")
	if err != nil {
		_ = root.Close()
	}
	return dirHandle{root, file}, err
}

func openDirByPath(path string) (dirHandle, error) { return newDirHandle(os.OpenRoot(path)) }

func (h dirHandle) openDir(name string) (dirHandle, error) {
	if info, err := h.stat(name); err != nil {
		return dirHandle{}, err
	} else if !info.Mode.IsDir() {
		return dirHandle{}, ErrNotDir
	}
	inner, err := newDirHandle(h.root.OpenRoot(name))
	if err == nil && !h.refersTo(name, inner.file) {
		_ = inner.close()
		err = ErrNotDir
	}
	return inner, err
}

func (h dirHandle) open(name string, flag int, perm fs.FileMode) (fileHandle, error) {
	if info, err := h.stat(name); err == nil && !info.Mode.IsRegular() && flag&os.O_EXCL == 0 {
		return nil, notRegular(info)
	}
	file, err := h.root.OpenFile(name, flag, perm.Perm())
	if err == nil && !h.refersTo(name, file) {
		_ = file.Close()
		err = ErrNotRegular
	}
	return file, err
}

// refersTo reports whether the name itself, and not a link by that name, is the open file.
func (h dirHandle) refersTo(name string, file *os.File) bool {
	named, nameErr := h.root.Lstat(name)
	opened, fileErr := file.Stat()
	return nameErr == nil && fileErr == nil && os.SameFile(named, opened)
}

func (h *dirHandle) close() error { return errors.Join(h.file.Close(), h.root.Close()) }

func (h dirHandle) fd() uintptr { return h.file.Fd() }

func (h dirHandle) statSelf() (Info, error) { return statFile(h.file) }

func (h dirHandle) stat(name string) (Info, error) {
	stat, err := h.root.Lstat(name)
	if err != nil {
		return Info{}, err
	}
	info := infoFrom(stat)
	// Go calls both junctions and OneDrive's files irregular. Only the first have a target.
	if stat.Mode()&fs.ModeIrregular != 0 {
		if _, err := h.root.Readlink(name); err == nil {
			info.Mode = info.Mode.Perm() | fs.ModeSymlink
		}
	}
	return info, nil
}

func (h dirHandle) created(name string) (time.Time, bool) {
	stat, err := h.root.Lstat(name)
	if err != nil {
		return time.Time{}, false
	}
	return time.Unix(0, stat.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()), true
}

func (h dirHandle) list() ([]DirEntry, error) {
	dir, err := h.root.Open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	return mapped(entries, func(e os.DirEntry) DirEntry {
		if e.Type()&fs.ModeIrregular != 0 {
			if info, err := h.stat(e.Name()); err == nil {
				return DirEntry{Name: e.Name(), Type: info.Mode.Type()}
			}
		}
		return DirEntry{Name: e.Name(), Type: e.Type()}
	}), err
}

func (h dirHandle) readlink(name string) (string, error)      { return h.root.Readlink(name) }
func (h dirHandle) mkdir(name string, perm fs.FileMode) error { return h.root.Mkdir(name, perm.Perm()) }

func (h dirHandle) symlink(target, name string) error { return h.root.Symlink(target, name) }
func (h dirHandle) remove(name string, _ bool) error  { return h.root.Remove(name) }

// writable cannot tell without trying.
func (h dirHandle) writable(string) error { return nil }

// sync has nothing to do: NTFS journals names, and a folder cannot be flushed.
func (h dirHandle) sync() error { return nil }

// rename goes to the NT calls, since os.Root can neither rename into another root nor refuse to replace.
func (h dirHandle) rename(name string, to dirHandle, newName string, mode RenameMode) error {
	if mode == Exchange {
		return errors.ErrUnsupported
	}
	object, err := windows.NewNTUnicodeString(name)
	if err != nil {
		return err
	}
	attributes := windows.OBJECT_ATTRIBUTES{RootDirectory: windows.Handle(h.fd()), ObjectName: object, Attributes: windows.OBJ_CASE_INSENSITIVE}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	var source windows.Handle
	var status windows.IO_STATUS_BLOCK
	err = windows.NtCreateFile(&source, windows.DELETE|windows.SYNCHRONIZE, &attributes, &status, nil, 0,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, windows.FILE_OPEN,
		windows.FILE_OPEN_REPARSE_POINT|windows.FILE_OPEN_FOR_BACKUP_INTENT|windows.FILE_SYNCHRONOUS_IO_NONALERT, 0, 0)
	if err != nil {
		return fromStatus(err)
	}
	defer windows.CloseHandle(source) //nolint:errcheck // nothing was written through it

	request := struct { // FILE_RENAME_INFORMATION
		replace bool
		dir     windows.Handle
		size    uint32
		name    [windows.MAX_PATH]uint16
	}{replace: mode == Replace, dir: windows.Handle(to.fd())}
	wide, err := windows.UTF16FromString(newName)
	if err != nil || len(wide) > len(request.name) {
		return fs.ErrInvalid
	}
	request.size = uint32(copy(request.name[:], wide)-1) * 2
	return fromStatus(windows.NtSetInformationFile(source, &status, (*byte)(unsafe.Pointer(&request)), uint32(unsafe.Sizeof(request)), windows.FileRenameInformation))
}

func fromStatus(err error) error {
	status, ok := errors.AsType[windows.NTStatus](err)
	switch {
	case !ok:
		return err
	case status == windows.STATUS_NOT_SAME_DEVICE:
		return ErrCrossDevice
	}
	return status.Errno()
}

func holdWriters(fileHandle, bool) (waiting func() bool, err error) {
	return nil, errors.ErrUnsupported
}
