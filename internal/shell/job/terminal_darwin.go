package job

import "golang.org/x/sys/unix"

const (
	getTermios      = unix.TIOCGETA
	maxTerminalLine = 1023 // MAX_CANON, less the newline
)
