package job

import "golang.org/x/sys/unix"

const (
	getTermios      = unix.TCGETS
	maxTerminalLine = 4095 // see termios(3)
)
