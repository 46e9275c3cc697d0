package confine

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
)

// selfPath still works when an upgrade has replaced the program's file.
func selfPath() string { return "/proc/self/exe" }

func startHelper(cmd *exec.Cmd, lay layout) error {
	attr := &syscall.SysProcAttr{Setsid: true}
	cmd.SysProcAttr = attr
	if lay.Level != Full {
		err := cmd.Start()
		if err == nil {
			go killIfSuspended(cmd.Process)
		}
		return err
	}
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	if !lay.Network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_DAC_READ_SEARCH}
	attr.UidMappings = sameIDs("/proc/self/uid_map", os.Geteuid(), unix.CAP_SETUID)
	attr.GidMappings = sameIDs("/proc/self/gid_map", os.Getegid(), unix.CAP_SETGID)
	err := cmd.Start()
	switch {
	case err == nil || isShortage(err):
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
	for errors.Is(unix.Waitid(unix.P_PID, helper.Pid, new(unix.Siginfo), unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
		continue
	}
	_ = helper.Kill() // it may have ended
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

// walls is the confinement that a helper has built. Landlock, seccomp and
// capabilities belong to a thread, so one thread takes them on and forks every
// command, while the others keep the right to mount.
type walls struct {
	level      Level
	restricted chan func()
	mounted    map[uint64]guardKind // by mount ID
}

func buildWalls(lay layout) (*walls, error) {
	w := &walls{level: lay.Level, restricted: make(chan func()), mounted: map[uint64]guardKind{}}
	// Adopt orphans; and let no command trace this process or read its memory.
	err := errors.Join(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
	if err == nil && lay.Level == Full {
		err = buildRoot(lay)
	}
	if err == nil && lay.Level == Full && !lay.Network {
		err = raiseLoopback()
	}
	if err != nil {
		return nil, err
	}
	go func() {
		runtime.LockOSThread()
		for f := range w.restricted {
			f()
		}
	}()
	if lay.Level != None {
		w.onRestrictedThread(func() { err = restrictThread(lay) })
	}
	return w, err
}

func (w *walls) onRestrictedThread(f func()) {
	done := make(chan struct{})
	w.restricted <- func() { f(); close(done) }
	<-done
}

func (w *walls) spawn(tag uint64, args []string, attr *syscall.ProcAttr) (pid int, err error) {
	if err := setTag(tag); err != nil && w.level != None {
		return 0, fmt.Errorf("tagging it through RLIMIT_LOCKS: %w", err)
	}
	w.onRestrictedThread(func() { pid, err = syscall.ForkExec(args[0], args, attr) })
	return pid, err
}

func restrictThread(lay layout) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("no_new_privs", err)
	}
	abi := landlockABI(lay)
	if abi == 0 && lay.Level == Reduced {
		return errors.New("this kernel has no Landlock (Linux 5.13 or later, with landlock in its lsm= list)")
	}
	// ABI 1 forbids every move between folders, which costs more than it adds to namespaces.
	if abi > 1 || lay.Level == Reduced {
		if err := applyLandlock(lay, abi); err != nil {
			return fmt.Errorf("Landlock: %w", err)
		}
	}
	if err := dropCapabilities(); err != nil {
		return os.NewSyscallError("capset", err)
	}
	return os.NewSyscallError("seccomp", applySeccomp(lay, abi))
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

func gaps(lay layout) (open []string) {
	abi := landlockABI(lay)
	add := func(applies bool, gap string) {
		if applies {
			open = append(open, gap)
		}
	}
	reduced := lay.Level == Reduced
	add(lay.Level == None, noneGap)
	add(lay.Level == Full && abi < abiUnixSockets, "a host program's Unix socket inside an allowed folder can be reached")
	add(lay.Level == Full && abi < abiScopes && lay.Network, "the host's abstract Unix sockets can be reached")
	add(reduced, "denied files inside an allowed folder, such as .env, can be read")
	add(reduced, "protected files inside a writable folder, such as .git/hooks, can be changed")
	add(reduced, "files outside show their names and sizes, and their modes, owners and times can be changed")
	add(reduced, "other processes' command lines are visible, and /dev/shm and your terminals are shared")
	add(reduced && abi < abiScopes, "your other processes can be signalled")
	add(reduced && abi < abiTruncate, "files outside can be truncated")
	return open
}
