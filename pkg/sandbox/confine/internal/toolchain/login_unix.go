//go:build unix

package toolchain

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// loginTimeout bounds the wait for the user's start-up files.
const loginTimeout = 5 * time.Second

// loginEnv asks the user's shell for its environment. The shell is interactive,
// since that is the only kind for which Debian's .bashrc, and so nvm, does anything.
func loginEnv() []string {
	ctx, cancel := context.WithTimeout(context.Background(), loginTimeout)
	defer cancel()
	const marker = "mcptrio-environment:" // Start-up files print things too.
	cmd := exec.CommandContext(ctx, cmp.Or(os.Getenv("SHELL"), "bash"), "-l", "-i", "-c", "printf "+marker+"; exec /usr/bin/env -0")
	cmd.Dir = "/"
	cmd.WaitDelay = 100 * time.Millisecond
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Otherwise it would take over the terminal.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	output, _ := cmd.Output() // If it fails, commands get this process's PATH.
	_, env, _ := strings.Cut(string(output), marker)
	return strings.Split(env, "\x00")
}
