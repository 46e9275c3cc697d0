package backend

import (
	"errors"
	"math"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// Offsets in struct seccomp_data. Both supported processors are little-endian.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16

	x32Bit = 0x40000000
)

var auditArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// A condition compares 32 bits of the call's data, under a mask, with a value.
type condition struct {
	offset, mask, value uint32
	equal               bool
}

func call(number uint32) condition  { return condition{offsetNumber, math.MaxUint32, number, true} }
func arg(i, value uint32) condition { return condition{offsetArgs + 8*i, math.MaxUint32, value, true} }

func (c condition) not() condition { return condition{c.offset, c.mask, c.value, !c.equal} }

// masked compares only the bits of a mask.
func (c condition) masked(mask uint32) condition { return condition{c.offset, mask, c.value, c.equal} }

// highHalf compares the upper 32 bits of an argument.
func (c condition) highHalf() condition { return condition{c.offset + 4, c.mask, c.value, c.equal} }

// A filter is a BPF program made of rules, of which the first that matches decides.
type filter []unix.SockFilter

// refuse fails the call with errno when all conditions hold.
func (f *filter) refuse(errno unix.Errno, conditions ...condition) {
	for i, c := range conditions {
		toNextRule := uint8(3*(len(conditions)-i-1) + 1)
		jump := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: c.value, Jf: toNextRule}
		if !c.equal {
			jump.Jt, jump.Jf = toNextRule, 0
		}
		*f = append(*f,
			unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: c.offset},
			unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: c.mask},
			jump)
	}
	*f = append(*f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(errno)})
}

func (f *filter) refuseCalls(errno unix.Errno, numbers ...uint32) {
	for _, number := range numbers {
		f.refuse(errno, call(number))
	}
}

// applySeccomp forbids the calling thread the system calls that could lead out of the jail.
func applySeccomp(s spec.Spec, abi int) error {
	arch, ok := auditArch[runtime.GOARCH]
	if !ok {
		return errors.New("no filter for " + runtime.GOARCH)
	}
	var f filter
	// Another ABI has other numbers, and would slip past every rule.
	f.refuse(unix.ENOSYS, condition{offsetArch, math.MaxUint32, arch, false})
	f.refuse(unix.ENOSYS, call(x32Bit).masked(x32Bit))

	// A filter cannot see what these ask for. ENOSYS makes libraries fall back.
	f.refuseCalls(unix.ENOSYS, unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER)
	f.refuseCalls(unix.EPERM,
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
		unix.SYS_BPF, unix.SYS_USERFAULTFD, unix.SYS_PERF_EVENT_OPEN, unix.SYS_SYSLOG, unix.SYS_OPEN_BY_HANDLE_AT,
		unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_SETNS,
		unix.SYS_FSOPEN, unix.SYS_FSPICK, unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_MOUNT_SETATTR)
	newUser := arg(0, unix.CLONE_NEWUSER).masked(unix.CLONE_NEWUSER)
	f.refuse(unix.EPERM, call(unix.SYS_CLONE), newUser)
	f.refuse(unix.EPERM, call(unix.SYS_UNSHARE), newUser)
	f.refuse(unix.EPERM, call(unix.SYS_IOCTL), arg(1, unix.TIOCSTI))
	f.refuse(unix.EPERM, call(unix.SYS_IOCTL), arg(1, unix.TIOCLINUX))

	if s.Level == spec.Full {
		// Only a copy makes a socket in this way, and a dotenvMask must not be copied.
		f.refuse(unix.EACCES, call(unix.SYS_MKNODAT), arg(2, unix.S_IFSOCK).masked(unix.S_IFMT))
	}

	// No command changes its tag, or another process's limits.
	f.refuse(unix.EPERM, call(unix.SYS_SETRLIMIT), arg(0, process.TagLimit))
	for _, sets := range []condition{arg(2, 0).not(), arg(2, 0).not().highHalf()} {
		f.refuse(unix.EPERM, call(unix.SYS_PRLIMIT64), sets, arg(1, process.TagLimit))
		f.refuse(unix.EPERM, call(unix.SYS_PRLIMIT64), sets, arg(0, 0).not())
	}

	socket := call(unix.SYS_SOCKET)
	f.refuse(unix.EAFNOSUPPORT, socket,
		arg(0, unix.AF_UNIX).not(), arg(0, unix.AF_INET).not(), arg(0, unix.AF_INET6).not(), arg(0, unix.AF_NETLINK).not())
	f.refuse(unix.EPROTONOSUPPORT, socket, arg(0, unix.AF_NETLINK), arg(2, unix.NETLINK_ROUTE).not())
	f.refuse(unix.EAFNOSUPPORT, call(unix.SYS_SOCKETPAIR), arg(0, unix.AF_UNIX).not())
	if s.Level == spec.Reduced {
		f.standInForNamespaces(s.Network, abi)
	}

	f = append(f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

// standInForNamespaces forbids outright what namespaces would have made private.
func (f *filter) standInForNamespaces(network bool, abi int) {
	socket := call(unix.SYS_SOCKET)
	if !network {
		f.refuse(unix.EACCES, socket, arg(0, unix.AF_INET))
		f.refuse(unix.EACCES, socket, arg(0, unix.AF_INET6))
	}
	if abi < abiUnixSockets {
		f.refuse(unix.EACCES, socket, arg(0, unix.AF_UNIX))
		// One end of a datagram pair can still send to any address.
		const typeBits = 0xf
		f.refuse(unix.EACCES, call(unix.SYS_SOCKETPAIR),
			arg(1, unix.SOCK_STREAM).masked(typeBits).not(), arg(1, unix.SOCK_SEQPACKET).masked(typeBits).not())
	}
	f.refuse(unix.EPERM, call(unix.SYS_KILL), arg(0, math.MaxUint32)) // -1: every process of the user
	f.refuseCalls(unix.EPERM,
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
		unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
		unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL)
}
