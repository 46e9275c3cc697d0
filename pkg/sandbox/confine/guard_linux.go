package confine

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// guard mounts over each path that is not yet covered. A mount disappears when the
// host replaces the file under it, so the same guards come again and again.
func (w *walls) guard(guards []guard) error {
	if w.level != Full {
		return nil
	}
	for _, g := range guards {
		if g.Kind == absent {
			continue
		}
		err := w.cover(g)
		// A path that the helper cannot reach as written is out of commands' reach too.
		unreachable := errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.EACCES)
		if errors.Is(err, unix.ENOSPC) { // which here says nothing of a disk
			err = errors.New("there are more denied and protected names than fs.mount-max allows; use a narrower folder")
		}
		if err != nil && !unreachable {
			return fmt.Errorf("cannot protect %q: %w", g.Path, err)
		}
	}
	return nil
}

func (w *walls) cover(g guard) error {
	target, err := openExactly(g.Path)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	var stat unix.Statx_t
	if err := unix.Statx(target, "", unix.AT_EMPTY_PATH, unix.STATX_TYPE|unix.STATX_MNT_ID, &stat); err != nil {
		return err
	}
	covered := stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
	if g.Kind == lifted && covered && w.mounted[stat.Mnt_id] == masked {
		delete(w.mounted, stat.Mnt_id)
		return unix.Unmount(fmt.Sprint("/proc/self/fd/", target), unix.MNT_DETACH)
	}
	if g.Kind == lifted || covered && (g.Kind == pinned || w.mounted[stat.Mnt_id] >= g.Kind) {
		return nil
	}
	var mount int
	switch g.Kind {
	case pinned:
		mount, err = cloneMount(target, mountPlain)
	case readOnly:
		mount, err = cloneMount(target, mountReadOnly)
	default:
		mount, err = cloneMountAt(maskFor(g.Path, stat.Mode&unix.S_IFMT == unix.S_IFDIR), mountReadOnly)
	}
	if err != nil {
		return err
	}
	defer unix.Close(mount)
	if err := unix.MoveMount(mount, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH); err != nil {
		return err
	}
	err = unix.Statx(mount, "", unix.AT_EMPTY_PATH, unix.STATX_MNT_ID, &stat)
	w.mounted[stat.Mnt_id] = g.Kind
	return err
}
