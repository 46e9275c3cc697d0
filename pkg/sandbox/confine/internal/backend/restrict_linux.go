package backend

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// A mask is what commands find in the place of a denied name. A program that copies or archives
// one must fail or say that it left it out, and a build that only walks past it must go on.
const (
	// fileMask is a regular file that not even root can open, because the helper, which is
	// process 1, may not be traced. Should that ever fail, the helper's environment holds no secret.
	fileMask = "/proc/1/environ"

	// folderMask can be listed, as a folder that cannot stops "go build ./..." and other walks.
	// It holds one fileMask, on which a copy fails.
	folderMask      = "/run/masks/folder"
	folderMaskEntry = folderMask + "/hidden-by-sandbox"

	// dotenvMask is a socket. Vite, Flask and others load .env whenever it is a regular file,
	// and would end at a fileMask. tar and rsync say that they leave a socket out, and the seccomp
	// filter keeps cp and rsync from making one in its place. Python's shutil.make_archive says nothing,
	// and no mask mends that: for a zip it picks files by the very test that those loaders use.
	dotenvMask = "/run/masks/dotenv"
)

// makeMasks needs the new root to be in place, with /run still writable.
func makeMasks() error {
	if err := os.MkdirAll(folderMask, 0o755); err != nil {
		return err
	}
	if err := unix.Mknod(dotenvMask, unix.S_IFSOCK, 0); err != nil {
		return os.NewSyscallError("mknod", err)
	}
	entry, err := cloneMountAt(fileMask, mountReadOnly)
	if err != nil {
		return err
	}
	defer unix.Close(entry)
	return attach(entry, folderMaskEntry)
}

// maskFor returns the mask that suits a denied file or folder.
func maskFor(path string, isDir bool) string {
	switch {
	case isDir:
		return folderMask
	case strings.HasPrefix(filepath.Base(path), ".env"):
		return dotenvMask
	}
	return fileMask
}

// Restrict mounts over each path that is not yet covered. A mount disappears when the
// host replaces the file under it, so the same restrictions come again and again.
func (c *confiner) Restrict(restrictions []spec.Restriction) error {
	if c.level != spec.Full {
		return nil
	}
	for _, r := range restrictions {
		if r.Kind == spec.Absent {
			continue // No mount can cover a name that does not exist. The masker watches for it instead.
		}
		err := c.cover(r)
		// A path that the helper cannot reach as written is out of commands' reach too.
		unreachable := spec.IsErrno(err, unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EACCES)
		if errors.Is(err, unix.ENOSPC) { // Here it says nothing of a disk.
			err = errors.New("there are more denied and protected names than fs.mount-max allows; use a narrower folder")
		}
		if err != nil && !unreachable {
			return fmt.Errorf("cannot protect %q: %w", r.Path, err)
		}
	}
	return nil
}

// cover puts one restriction in force. A mount point cannot be moved or removed, so mounting a path
// on itself pins it. That mount may be read-only as well, or a mask may be mounted instead.
func (c *confiner) cover(r spec.Restriction) error {
	target, err := openExactly(r.Path)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	var stat unix.Statx_t
	if err := unix.Statx(target, "", unix.AT_EMPTY_PATH, unix.STATX_TYPE|unix.STATX_MNT_ID, &stat); err != nil {
		return err
	}
	covered := stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
	if r.Kind == spec.Unmasked && covered && c.mounted[stat.Mnt_id] == spec.Masked {
		delete(c.mounted, stat.Mnt_id)
		return unix.Unmount(fmt.Sprint("/proc/self/fd/", target), unix.MNT_DETACH)
	}
	if r.Kind == spec.Unmasked || covered && (r.Kind == spec.Pinned || c.mounted[stat.Mnt_id] >= r.Kind) {
		return nil
	}
	var mount int
	switch r.Kind {
	case spec.Pinned:
		mount, err = cloneMount(target, mountPlain)
	case spec.ReadOnly:
		mount, err = cloneMount(target, mountReadOnly)
	default:
		mount, err = cloneMountAt(maskFor(r.Path, stat.Mode&unix.S_IFMT == unix.S_IFDIR), mountReadOnly)
	}
	if err != nil {
		return err
	}
	defer unix.Close(mount)
	if err := unix.MoveMount(mount, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH); err != nil {
		return err
	}
	err = unix.Statx(mount, "", unix.AT_EMPTY_PATH, unix.STATX_MNT_ID, &stat)
	c.mounted[stat.Mnt_id] = r.Kind
	return err
}
