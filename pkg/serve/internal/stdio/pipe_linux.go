package stdio

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a pipe hold a large answer at once, in place of sixteen hand-overs a megabyte.
func widen(out io.Writer) {
	if file, ok := out.(*os.File); ok {
		if conn, err := file.SyscallConn(); err == nil {
			_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) }) // it may be no pipe
		}
	}
}
