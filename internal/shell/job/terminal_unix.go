//go:build unix

package job

import (
	"os"

	"golang.org/x/sys/unix"
)

// isRaw reports whether a terminal passes on input as it comes, instead of collecting lines.
func isRaw(terminal *os.File) (raw bool) {
	// Fd would make the file blocking, and so disable its deadlines.
	conn, err := terminal.SyscallConn()
	if err != nil {
		return false
	}
	_ = conn.Control(func(fd uintptr) {
		settings, err := unix.IoctlGetTermios(int(fd), getTermios)
		raw = err == nil && settings.Lflag&unix.ICANON == 0
	})
	return raw
}
