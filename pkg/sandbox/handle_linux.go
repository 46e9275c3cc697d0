package sandbox

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/platform/fstype"
)

const searchOnly = unix.O_PATH

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// list parses the kernel's records itself, so that the names of a batch share one string.
// os.ReadDir allocates twice for each name, which slows a search of a large tree.
func (h dirHandle) list() ([]DirEntry, error) {
	const lengthAt, typeAt, nameAt = 16, 18, 19 // in struct linux_dirent64
	if _, err := unix.Seek(int(h.file), 0, io.SeekStart); errors.Is(err, unix.EBADF) {
		return nil, fs.ErrPermission // opened with searchOnly
	}
	buffer := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buffer)
	var entries []DirEntry
	for {
		size, err := ignoringEINTR2(func() (int, error) { return unix.Getdents(int(h.file), buffer[:]) })
		if size == 0 {
			return entries, err
		}
		if entries == nil {
			entries = make([]DirEntry, 0, size/32)
		}
		records := string(buffer[:size])
		for at := 0; at < size; at += int(binary.NativeEndian.Uint16(buffer[at+lengthAt:])) {
			name, _, _ := strings.Cut(records[at+nameAt:], "\x00")
			if name == "." || name == ".." {
				continue
			}
			kind := fileType(uint32(buffer[at+typeAt]) << 12)
			if buffer[at+typeAt] == unix.DT_UNKNOWN {
				info, err := h.stat(name)
				if errors.Is(err, fs.ErrNotExist) {
					continue
				} else if err != nil {
					return nil, err
				}
				kind = info.Mode.Type()
			}
			entries = append(entries, DirEntry{Name: name, Type: kind})
		}
	}
}

func (h dirHandle) created(name string) (time.Time, bool) {
	var stat unix.Statx_t
	err := unix.Statx(int(h.file), name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)), err == nil && stat.Mask&unix.STATX_BTIME != 0
}

func renameWith(from int, name string, into int, newName string, mode RenameMode) error {
	if mode == Exchange {
		return unix.Renameat2(from, name, into, newName, unix.RENAME_EXCHANGE)
	}
	return unix.Renameat2(from, name, into, newName, unix.RENAME_NOREPLACE)
}

func (h fileHandle) Sync() error { return ignoringEINTR(func() error { return unix.Fsync(int(h)) }) }

// setModTime is futimens, which x/sys offers only by way of /proc.
func setModTime(fd int, accessed, modified time.Time) error {
	times := [2]unix.Timespec{unix.NsecToTimespec(accessed.UnixNano()), unix.NsecToTimespec(modified.UnixNano())}
	if _, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(fd), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// holdWriters takes a lease. See "Leases" in fcntl(2).
func holdWriters(handle fileHandle, writable bool) (waiting func() bool, err error) {
	kind := unix.F_RDLCK
	if writable {
		kind = unix.F_WRLCK
	}
	lease := func() { _, err = unix.FcntlInt(uintptr(handle), unix.F_SETLEASE, kind) }
	lease()
	if errors.Is(err, unix.EACCES) && unix.Geteuid() == 0 {
		asOwner(handle, lease)
	}
	switch {
	case errors.Is(err, unix.EAGAIN) && !leasesNeedServer(handle):
		return nil, ErrBusy
	case errors.Is(err, unix.EACCES):
		return nil, fs.ErrPermission
	case err != nil:
		return nil, errors.ErrUnsupported
	}
	return func() bool {
		held, _ := unix.FcntlInt(uintptr(handle), unix.F_GETLEASE, 0)
		return held != kind
	}, nil
}

// asOwner makes a call as the file's owner, if it may. Root in a container lacks CAP_LEASE, but has CAP_SETUID.
func asOwner(handle fileHandle, call func()) {
	info, err := statFile(handle)
	if err != nil {
		return
	}
	runtime.LockOSThread() // the identity is the thread's
	defer runtime.UnlockOSThread()
	if before, err := unix.SetfsuidRetUid(info.UID); err == nil {
		call()
		_ = unix.Setfsuid(before) // going back is always allowed
	}
}

// leasesNeedServer reports whether EAGAIN may only mean that a file server granted no delegation.
func leasesNeedServer(handle fileHandle) bool {
	kind := fstype.Of(uintptr(handle))
	return kind == fstype.NFS || kind == fstype.SMB
}
