//go:build unix

package sandbox

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"
)

func readExtended(handle fileHandle) (map[string][]byte, error) {
	names, err := readSized(func(buffer []byte) (int, error) { return unix.Flistxattr(int(handle), buffer) })
	if errors.Is(err, errors.ErrUnsupported) || len(names) == 0 && err == nil {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	extended := map[string][]byte{}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(names), "\x00"), "\x00") {
		extended[name], err = readSized(func(buffer []byte) (int, error) { return unix.Fgetxattr(int(handle), name, buffer) })
		if err != nil {
			return nil, err
		}
	}
	return extended, nil
}

// readSized runs a call that, given no buffer, says how large one it needs.
func readSized(call func([]byte) (int, error)) ([]byte, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	size, err = call(buffer)
	return buffer[:max(size, 0)], err
}

// writeAttributes goes in this order because a change of owner clears set-ID bits and capabilities.
func writeAttributes(handle fileHandle, want Attributes) error {
	fd := int(handle)
	have, err := statFile(handle)
	if err != nil {
		return err
	}
	var failures []error
	if want.UID >= 0 && want.UID != have.UID || want.GID >= 0 && want.GID != have.GID {
		if err := unix.Fchown(fd, want.UID, want.GID); err != nil {
			failures = append(failures, err)
			want.Mode &^= fs.ModeSetuid | fs.ModeSetgid // they would grant the wrong owner's rights
		}
	}
	extended, err := readExtended(handle)
	failures = append(failures, err)
	for name := range extended {
		if _, wanted := want.Extended[name]; !wanted && !strings.HasPrefix(name, "security.") { // labels are the system's to give
			failures = append(failures, unix.Fremovexattr(fd, name))
		}
	}
	for name, value := range want.Extended {
		if old, ok := extended[name]; !ok || !bytes.Equal(old, value) {
			failures = append(failures, unix.Fsetxattr(fd, name, value, 0))
		}
	}
	// The calls above may have changed the mode: a new owner clears special bits, and an access list sets others.
	if want.Mode&^fs.ModePerm != 0 || len(extended)+len(want.Extended) > 0 || want.Mode != have.Mode&^fs.ModeType {
		failures = append(failures, unix.Fchmod(fd, systemMode(want.Mode)))
	}
	if !want.ModTime.IsZero() {
		failures = append(failures, setModTime(fd, have.AccessTime, want.ModTime))
	}
	return errors.Join(failures...)
}
