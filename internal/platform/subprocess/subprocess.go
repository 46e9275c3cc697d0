// Package subprocess starts this same program again as a helper process, and recognises being one.
//
// A package declares a [Mode], calls [Mode.Main] from an init function, and starts the helper
// with [Mode.Command]. Doing it in init lets any program that links the package be its helper,
// a test binary too, without a call in main. The package's comment should say so.
//
// A mode is selected by a flag together with an environment variable that only Command sets.
// No command line therefore selects one: the program sees a flag that it does not know.
// Whoever controls the environment as well can imitate Command, so a mode must give no
// power that the user who runs it lacks.
package subprocess

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

const modeVariable = "MCPTRIO_SUBPROCESS"

// A Mode names one kind of helper process, such as "mcptrio-confine-helper". Lists of processes show it.
type Mode string

func (m Mode) flag() string { return "--" + string(m) }

// Main returns at once unless [Mode.Command] started this process. If it did, Main calls run
// with the arguments given there, and ends the process, with status 0 if run returns.
func (m Mode) Main(run func(args []string)) {
	if len(os.Args) > 1 && os.Args[1] == m.flag() && os.Getenv(modeVariable) == string(m) {
		run(os.Args[2:])
		syscall.Exit(0) // With the race detector, os.Exit would first wait for a second.
	}
}

// Command returns the command that runs this program in the mode. The helper inherits
// no environment: append to the command's Env what it needs, and do not replace it.
func (m Mode) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, Executable(), append([]string{m.flag()}, args...)...)
	cmd.Env = []string{modeVariable + "=" + string(m)}
	return cmd
}

// Executable returns a path that runs this program. On Linux it still does after an upgrade has
// replaced or removed the program's file. If the system cannot tell, it is empty and fails when started.
func Executable() string {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe"
	}
	path, _ := os.Executable()
	return path
}
