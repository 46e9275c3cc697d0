package backend

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

const (
	mountPlain    = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	mountReadOnly = mountPlain | unix.MOUNT_ATTR_RDONLY
	// A read-only mount lets a device be written, but not its mode changed.
	mountDevice = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_RDONLY
)

var (
	devices     = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
	privateTemp = []string{"/tmp", "/var/tmp", "/dev/shm"}
	deviceLinks = []spec.Link{
		{Path: "/dev/ptmx", Target: "pts/ptmx"},
		{Path: "/dev/fd", Target: "/proc/self/fd"},
		{Path: "/dev/stdin", Target: "/proc/self/fd/0"},
		{Path: "/dev/stdout", Target: "/proc/self/fd/1"},
		{Path: "/dev/stderr", Target: "/proc/self/fd/2"},
	}
)

// A rootPlan holds detached mounts until the new root is ready for them. They are
// made first, while the host's files can still be reached. The first mount for a path wins.
type rootPlan struct {
	mounts    map[string]int // descriptors, by where they go
	emptyDirs []string       // file systems that hold only mount points, and end up read-only
	err       error          // the first failure
}

func (p *rootPlan) add(at string, open func() (int, error)) {
	if _, taken := p.mounts[at]; taken || p.err != nil {
		return
	}
	p.mounts[at], p.err = open()
	if p.err != nil {
		p.err = fmt.Errorf("cannot mount %s: %w", at, p.err)
	}
}

func (p *rootPlan) bind(at, source string, attrs uint64) {
	p.add(at, func() (int, error) { return cloneMountAt(source, attrs) })
}

func (p *rootPlan) create(at, fsType string, attrs int, options ...string) {
	p.add(at, func() (int, error) { return newMount(fsType, attrs, options...) })
}

func (p *rootPlan) emptyDir(at string) {
	if _, taken := p.mounts[at]; !taken {
		p.create(at, "tmpfs", mountPlain, "mode=755")
		p.emptyDirs = append(p.emptyDirs, at)
	}
}

func planRoot(s spec.Spec) *rootPlan {
	p := &rootPlan{mounts: map[string]int{}}
	p.create("/proc", "proc", mountReadOnly|unix.MOUNT_ATTR_NOEXEC)
	p.emptyDir("/dev")
	p.create("/dev/pts", "devpts", unix.MOUNT_ATTR_NOSUID, "ptmxmode=666")
	for _, device := range devices {
		p.bind(device, device, mountDevice)
	}
	p.emptyDir("/run")
	paths := []string{s.Home}
	for _, g := range s.Grants {
		attrs := uint64(mountReadOnly)
		if g.Write {
			attrs = mountPlain
		}
		p.bind(g.At, g.Path, attrs)
		paths = append(paths, g.At)
	}
	p.emptyDir("/")
	for _, temp := range privateTemp {
		if s.Shows(temp) && temp != "/dev/shm" {
			continue
		}
		p.create(temp, "tmpfs", mountPlain, "mode=1777")
		// Beside a folder under /tmp, a write must fail rather than vanish with the jail.
		for _, path := range paths {
			if below, ok := strings.CutPrefix(path, temp+"/"); ok {
				first, _, _ := strings.Cut(below, "/")
				p.emptyDir(filepath.Join(temp, first))
			}
		}
	}
	return p
}

// buildRoot replaces the mount namespace's root with one that holds only what is granted.
func buildRoot(s spec.Spec) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("cannot mount inside a user namespace: %w", err)
	}
	p := planRoot(s)
	if p.err != nil {
		return p.err
	}
	// Pivoting first means that no later path can lead to the host's files by a symlink.
	if err := pivot(p.mounts["/"]); err != nil {
		return fmt.Errorf("cannot change the root: %w", err)
	}
	for _, at := range slices.Sorted(maps.Keys(p.mounts))[1:] { // The first is the root itself.
		if err := attach(p.mounts[at], at); err != nil {
			return fmt.Errorf("cannot mount %s: %w", at, err)
		}
	}
	if err := makeMasks(); err != nil {
		return fmt.Errorf("cannot make the masks for denied names: %w", err)
	}
	// These are conveniences, and most fail only because a grant has supplied them.
	if !s.Shows(s.Home) {
		_ = os.MkdirAll(s.Home, 0o755)
	}
	for _, l := range slices.Concat(deviceLinks, s.Links) {
		_ = os.MkdirAll(filepath.Dir(l.Path), 0o755)
		_ = os.Symlink(l.Target, l.Path)
	}
	var err error
	for _, at := range p.emptyDirs {
		err = errors.Join(err, unix.MountSetattr(p.mounts[at], "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
	}
	for _, fd := range p.mounts {
		unix.Close(fd)
	}
	return err
}

// pivot makes a detached mount the root, and drops the host's.
func pivot(root int) error {
	err := unix.MoveMount(root, "", unix.AT_FDCWD, "/dev", unix.MOVE_MOUNT_F_EMPTY_PATH)
	if err == nil {
		err = unix.Fchdir(root)
	}
	if err == nil {
		err = unix.PivotRoot(".", ".")
	}
	if err == nil {
		err = unix.Unmount(".", unix.MNT_DETACH) // the old root, which now lies on top
	}
	return err
}

// attach mounts a detached mount, and makes the mount point if there is none.
func attach(mount int, at string) error {
	if _, err := os.Lstat(at); err != nil {
		var stat unix.Stat_t
		if err := errors.Join(unix.Fstat(mount, &stat), os.MkdirAll(filepath.Dir(at), 0o755)); err != nil {
			return err
		}
		if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
			err = os.Mkdir(at, 0o755)
		} else {
			err = os.WriteFile(at, nil, 0o444)
		}
		if err != nil {
			return err
		}
	}
	return unix.MoveMount(mount, "", unix.AT_FDCWD, at, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

// openExactly opens a handle on path itself, following no symlink on the way or at the end.
func openExactly(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{
		Flags:   unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
}

// cloneMount makes a detached bind mount of source and all that is mounted below it.
func cloneMount(source int, attrs uint64) (int, error) {
	fd, err := unix.OpenTree(source, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return -1, err
	}
	if err := unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attrs}); err != nil {
		unix.Close(fd)
		return -1, err
	}
	return fd, nil
}

// cloneMountAt is cloneMount for a path with no symlink in it.
func cloneMountAt(path string, attrs uint64) (int, error) {
	source, err := openExactly(path)
	if err != nil {
		return -1, err
	}
	defer unix.Close(source)
	return cloneMount(source, attrs)
}

// newMount makes a new file system, detached. Options are NAME=VALUE.
func newMount(fsType string, attrs int, options ...string) (int, error) {
	config, err := unix.Fsopen(fsType, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(config)
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		if err := unix.FsconfigSetString(config, name, value); err != nil {
			return -1, err
		}
	}
	if err := unix.FsconfigCreate(config); err != nil {
		return -1, err
	}
	return unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, attrs)
}
