package backend

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// Levels are those that this system may have, best first.
var Levels = []spec.Level{spec.Full, spec.Reduced, spec.None}

// startHelper starts the helper process. At Full it is PID 1 of new namespaces, in which it may mount.
func startHelper(cmd *exec.Cmd, s spec.Spec) error {
	if s.Level != spec.Full {
		err := cmd.Start()
		if err == nil {
			go killIfSuspended(cmd.Process)
		}
		return err
	}
	attr := cmd.SysProcAttr
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	if !s.Network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_DAC_READ_SEARCH}
	attr.UidMappings = sameIDs("/proc/self/uid_map", os.Geteuid(), unix.CAP_SETUID)
	attr.GidMappings = sameIDs("/proc/self/gid_map", os.Getegid(), unix.CAP_SETGID)
	err := cmd.Start()
	switch {
	case err == nil || spec.IsShortage(err):
		return err
	case errors.Is(err, unix.ENOSPC):
		return errors.New("cannot create user namespaces: user.max_user_namespaces, or a limit like it, allows no more")
	}
	// The cause is not wrapped, since one such as EROFS is about /proc and not about a disk.
	return errors.New("cannot create user namespaces: " + cmp.Or(errors.Unwrap(err), err).Error())
}

// killIfSuspended keeps a command from escaping its time limit by sending SIGSTOP to
// the helper. Only PID 1 of a namespace is immune to that.
func killIfSuspended(helper *os.Process) {
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) {
		err = unix.Waitid(unix.P_PID, helper.Pid, new(unix.Siginfo), unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil)
	}
	_ = helper.Kill() // It may have ended.
}

// sameIDs maps IDs to themselves: the caller's own, or all if it has the capability
// to, so that root can still work on other users' files.
func sameIDs(mapFile string, own int, capability uint) (ids []syscall.SysProcIDMap) {
	if held, err := capabilities(); err == nil && held[0].Effective&(1<<capability) != 0 {
		text, _ := os.ReadFile(mapFile)
		for line := range strings.Lines(string(text)) {
			var first, outside, size int
			if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
				ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
			}
		}
	}
	if ids == nil {
		ids = []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	return ids
}

// A confiner is the confinement that a helper has built. Landlock, seccomp and capabilities belong to
// a thread, so one thread takes them on and forks every command, while the others keep the right to mount.
type confiner struct {
	level      spec.Level
	restricted chan func()          // run on the restricted thread
	mounted    map[uint64]spec.Kind // the restrictions in force, by mount ID
}

// newConfiner runs in the helper process, before any command.
func newConfiner(s spec.Spec) (process.Confiner, error) {
	c := &confiner{level: s.Level, restricted: make(chan func()), mounted: map[uint64]spec.Kind{}}
	// The helper adopts orphans, and lets no command trace it or read its memory.
	err := errors.Join(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
	if err == nil && s.Level == spec.Full {
		err = buildRoot(s)
	}
	if err == nil && s.Level == spec.Full && !s.Network {
		err = raiseLoopback()
	}
	go func() {
		runtime.LockOSThread()
		for f := range c.restricted {
			f()
		}
	}()
	if err == nil && s.Level != spec.None {
		c.onRestrictedThread(func() { err = restrictThread(s) })
	}
	return c, err
}

func (c *confiner) onRestrictedThread(f func()) {
	done := make(chan struct{})
	c.restricted <- func() {
		f()
		close(done)
	}
	<-done
}

// Spawn forks from the restricted thread, whose restrictions the command inherits and cannot shed.
func (c *confiner) Spawn(args []string, attr *syscall.ProcAttr) (pid int, err error) {
	c.onRestrictedThread(func() { pid, err = syscall.ForkExec(args[0], args, attr) })
	return pid, err
}

// restrictThread limits the calling thread's files, capabilities and system calls for good.
func restrictThread(s spec.Spec) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("no_new_privs", err)
	}
	abi := landlockABI(s)
	if abi == 0 && s.Level == spec.Reduced {
		return errors.New("this kernel has no Landlock (Linux 5.13 or later, with landlock in its lsm= list)")
	}
	// ABI 1 forbids every move between folders, which costs more than it adds to namespaces.
	if abi > 1 || s.Level == spec.Reduced {
		if err := applyLandlock(s, abi); err != nil {
			return fmt.Errorf("Landlock: %w", err)
		}
	}
	if err := dropCapabilities(); err != nil {
		return os.NewSyscallError("capset", err)
	}
	return os.NewSyscallError("seccomp", applySeccomp(s, abi))
}

func capabilities() (held [2]unix.CapUserData, err error) {
	err = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0])
	return held, err
}

// dropCapabilities leaves root only its power over file ownership, which tar and
// cp -p expect. With no_new_privs, no program can regain the rest.
func dropCapabilities() error {
	held, err := capabilities()
	if err != nil {
		return err
	}
	var keep uint32
	if os.Geteuid() == 0 {
		keep = held[0].Permitted & (1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER)
	}
	held = [2]unix.CapUserData{{Effective: keep, Permitted: keep}}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0])
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("raising the loopback", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

func gaps(s spec.Spec) (open []string) {
	abi := landlockABI(s)
	add := func(applies bool, gap string) {
		if applies {
			open = append(open, gap)
		}
	}
	reduced := s.Level == spec.Reduced
	add(s.Level == spec.Full && abi < abiUnixSockets, "a host program's Unix socket inside an allowed folder can be reached")
	add(s.Level == spec.Full && abi < abiScopes && s.Network, "the host's abstract Unix sockets can be reached")
	add(reduced, "denied files inside an allowed folder, such as .env, can be read")
	add(reduced, "protected files inside a writable folder, such as .git/hooks, can be changed")
	add(reduced, "files outside show their names and sizes, and their modes, owners and times can be changed")
	add(reduced, "other processes' command lines are visible, and /dev/shm and your terminals are shared")
	add(reduced && abi < abiScopes, "your other processes can be signalled")
	add(reduced && abi < abiTruncate, "files outside can be truncated")
	return open
}
