package backend

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/platform/subprocess"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// The Landlock ABI that brought each ability.
const (
	abiRefer       = 2
	abiTruncate    = 3
	abiIoctl       = 5
	abiScopes      = 6
	abiUnixSockets = 9
)

const (
	accessList  = unix.LANDLOCK_ACCESS_FS_READ_DIR
	accessRead  = accessList | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	accessWrite = ^uint64(unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_IOCTL_DEV | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX)
	// accessFile is every right that applies to something other than a folder.
	accessFile = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
)

// landlockABI returns the version of Landlock to use, which is 0 if the kernel has none.
func landlockABI(s spec.Spec) int {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return min(int(abi), cmp.Or(s.LandlockCap, int(abi)))
}

// A ruleset collects what Landlock is to allow. Of the handled rights, all else is refused.
type ruleset struct {
	fd      uintptr
	handled uint64
	err     error
}

// applyLandlock limits the calling thread to the spec's files. Sockets and
// processes made inside the domain stay within its reach; those outside do not.
func applyLandlock(s spec.Spec, abi int) error {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER - 1}
	for since, right := range map[int]uint64{
		abiRefer:       unix.LANDLOCK_ACCESS_FS_REFER,
		abiTruncate:    unix.LANDLOCK_ACCESS_FS_TRUNCATE,
		abiIoctl:       unix.LANDLOCK_ACCESS_FS_IOCTL_DEV,
		abiUnixSockets: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
	} {
		if abi >= since {
			attr.Handled_access_fs |= right
		}
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(fd))

	r := &ruleset{fd: fd, handled: attr.Handled_access_fs}
	r.allow("/proc", accessRead)
	r.allow(subprocess.Executable(), accessRead) // for the canary
	for _, device := range append([]string{"/dev/ptmx", "/dev/pts"}, devices...) {
		r.allow(device, accessFile|accessList)
	}
	writable := []string{"/dev/shm"}
	secrets := s.Secrets
	if s.Level == spec.Full {
		r.allow("/", accessList)
		writable = privateTemp
		secrets = nil // Masks hide them.
	}
	for _, dir := range writable {
		r.allow(dir, accessWrite)
	}
	for _, g := range s.Grants {
		if g.Write {
			r.allow(g.At, accessWrite)
		} else {
			r.allowReadExcept(g.At, secrets)
		}
	}
	if r.err != nil {
		return r.err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// allowReadExcept grants a folder entry by entry where it holds a secret, since
// Landlock has no rule that denies.
func (r *ruleset) allowReadExcept(path string, secrets []string) {
	switch {
	case slices.Contains(secrets, path):
	case slices.ContainsFunc(secrets, func(secret string) bool { return sandbox.Contains(path, secret) }):
		r.allow(path, accessList)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink == 0 {
				r.allowReadExcept(filepath.Join(path, entry.Name()), secrets)
			}
		}
	default:
		r.allow(path, accessRead)
	}
}

// allow passes over a path that cannot be opened: commands then cannot use it either.
func (r *ruleset) allow(path string, access uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= accessFile
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		r.err = errors.Join(r.err, &os.PathError{Op: "allow", Path: path, Err: errno})
	}
}
