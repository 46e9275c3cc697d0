package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/toolchain"
)

// ErrBroken means that a jail's helper has died, or that a root was replaced. Start a new Jail.
var ErrBroken = process.ErrBroken

// Command is a program to run in a Jail.
type Command struct {
	Args  []string // Args[0] is the program's absolute path
	Dir   string   // an absolute path; the first root if it is empty
	Env   []string // NAME=VALUE, added to the jail's own
	Stdin bool     // give it a pipe, instead of an empty input
	TTY   bool     // give it a terminal, which carries all three streams
}

func (c Command) check() error {
	if len(c.Args) == 0 || c.Args[0] == "" {
		return errors.New("confine: Command.Args names no program")
	}
	if !filepath.IsAbs(c.Dir) {
		return fmt.Errorf("confine: Command.Dir must be an absolute path, not %q", c.Dir)
	}
	return nil
}

// Exit is how a command's first process ended.
type Exit struct {
	Code      int    // 128 plus the signal's number if one ended it
	Cause     string // set when the jail ended it, rather than Stop or the command itself
	Lingering bool   // it left other processes running
}

// A Process is a started command together with everything that it starts. [Jail.Run] makes it,
// and it is safe for concurrent use. It runs until it ends by itself, is stopped, or its jail is closed.
//
// The caller reads the output, or the command blocks once a pipe is full, and closes the files.
type Process struct {
	Stdin  *os.File // nil unless the Command asked for Stdin or a TTY
	Stdout *os.File
	Stderr *os.File // nil with a TTY

	running *process.Process
}

// Wait waits for the first process only. It may be called more than once.
func (p *Process) Wait() Exit { return Exit(p.running.Wait()) }

// Gone is closed once no descendant is left.
func (p *Process) Gone() <-chan struct{} { return p.running.Gone }

// Stop starts to end the command and every descendant, on Unix with SIGTERM
// and soon after with SIGKILL. [Process.Gone] says when that is done.
func (p *Process) Stop() { p.running.Stop("") }

// LookPath finds a program on the PATH that commands get, which includes that of the user's login shell.
func LookPath(name string) (string, error) { return toolchain.LookPath(name) }
