package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// ErrBroken means that a jail's helper has died, or that a root was replaced. Start a new Jail.
var ErrBroken = errors.New("the sandbox's helper process has ended")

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

// Process is a started command together with everything that it starts.
// The caller closes the files. Stdin and Stderr may be nil.
type Process struct {
	Stdin, Stdout, Stderr *os.File

	stop   func(cause string)
	exit   Exit
	once   sync.Once
	exited chan struct{}
	gone   chan struct{}
}

func newProcess() *Process {
	return &Process{exited: make(chan struct{}), gone: make(chan struct{})}
}

// Wait waits for the first process only.
func (p *Process) Wait() Exit {
	<-p.exited
	return p.exit
}

// Gone is closed once no descendant is left.
func (p *Process) Gone() <-chan struct{} { return p.gone }

// Stop starts to end the command and every descendant. Gone says when that is done.
func (p *Process) Stop() { p.stop("") }

func (p *Process) isGone() bool {
	select {
	case <-p.gone:
		return true
	default:
		return false
	}
}

func (p *Process) setExit(exit Exit) {
	p.once.Do(func() {
		p.exit = exit
		close(p.exited)
	})
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		if f != nil {
			f.Close()
		}
	}
}

// openPipes makes a command's three streams: the ends for the child, and those for
// its parent. The parent has no stdin when the child's is empty.
func openPipes(withStdin bool, pipe func() (r, w *os.File, err error)) (child, parent [3]*os.File, err error) {
	if withStdin {
		child[0], parent[0], err = pipe()
	} else {
		child[0], err = os.Open(os.DevNull)
	}
	for i := 1; i < 3 && err == nil; i++ {
		parent[i], child[i], err = pipe()
	}
	if err != nil {
		closeAll(child[:]...)
		closeAll(parent[:]...)
	}
	return child, parent, err
}
