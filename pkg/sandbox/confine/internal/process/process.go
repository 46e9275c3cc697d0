// Package process starts a jail's commands, and ends each together with every process that it has started.
//
// A [Launcher] does that for one jail. On Unix it is the server's end (launcher_unix.go) of a socket
// (wire_unix.go) to a helper process (helper_unix.go). The helper forks the commands, reaps them
// (children_unix.go) and finds their descendants (tree_unix.go). It ends them all when the socket
// closes, so they do not outlive a server that is killed. On Windows, Job Objects do the same.
//
// The package confines nothing itself. The helper leaves that to the Confiner that a back end gives it.
package process

import (
	"errors"
	"os"
	"sync"
)

// ErrBroken is the ErrBroken of package confine.
var ErrBroken = errors.New("the sandbox's helper process has ended")

// Command is the Command of package confine, with Dir filled in and Env complete.
type Command struct {
	Args  []string
	Dir   string
	Env   []string
	Stdin bool
	TTY   bool
}

// Exit is the Exit of package confine.
type Exit struct {
	Code      int
	Cause     string
	Lingering bool
}

// A Process is a started command with all its descendants. A [Launcher] makes it, and any goroutine may use it.
type Process struct {
	Stdin, Stdout, Stderr *os.File
	// Stop starts to end every process. With a cause it gives no grace period, and the cause goes into the Exit.
	Stop func(cause string)
	// Gone is closed once no process is left.
	Gone chan struct{}

	exit     Exit
	exitOnce sync.Once
	exited   chan struct{}
}

func newProcess() *Process {
	return &Process{exited: make(chan struct{}), Gone: make(chan struct{})}
}

// Wait waits for the first process only.
func (p *Process) Wait() Exit {
	<-p.exited
	return p.exit
}

// IsGone reports whether Gone is closed.
func (p *Process) IsGone() bool {
	select {
	case <-p.Gone:
		return true
	default:
		return false
	}
}

func (p *Process) setExit(exit Exit) {
	p.exitOnce.Do(func() {
		p.exit = exit
		close(p.exited)
	})
}

// closeAll closes the files, of which any may be nil.
func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// openPipes makes a command's three streams: the ends for the child, and those for
// its parent. The parent has no stdin when the child's is empty.
func openPipes(c Command) (child, parent [3]*os.File, err error) {
	if c.Stdin {
		child[0], parent[0], err = os.Pipe()
	} else {
		child[0], err = os.Open(os.DevNull)
	}
	for i := 1; i < 3 && err == nil; i++ {
		parent[i], child[i], err = os.Pipe()
	}
	if err != nil {
		closeAll(child[:]...)
		closeAll(parent[:]...)
	}
	return child, parent, err
}
