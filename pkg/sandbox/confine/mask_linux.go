package confine

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// A mask is what commands find in the place of a denied name. A program that copies or archives
// one must fail or say that it left it out, and a build that only walks past it must go on.
const (
	// fileMask is a regular file that not even root can open, because the helper, which is
	// process 1, may not be traced. Should that ever fail, the helper's environment is empty.
	fileMask = "/proc/1/environ"

	// folderMask can be listed, as a folder that cannot stops "go build ./..." and other walks.
	// It holds one fileMask, on which a copy fails.
	folderMask      = "/run/masks/folder"
	folderMaskEntry = folderMask + "/hidden-by-sandbox"

	// dotenvMask is a socket. Vite, Flask and others load .env whenever it is a regular file,
	// and would end at a fileMask. Archivers say that they leave a socket out, and the seccomp
	// filter keeps cp and rsync from making one in its place.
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
