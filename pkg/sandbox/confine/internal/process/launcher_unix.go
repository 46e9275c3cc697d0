//go:build unix

package process

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// A Launcher is the server's end of a helper process. It is safe for concurrent use.
// It ends with Close or with the helper's death, and its calls then fail with [ErrBroken].
type Launcher struct {
	wire *wire
	done chan struct{}

	mu      sync.Mutex
	lastID  uint64
	replies map[uint64]chan reply // nil once the helper has gone
	running map[uint64]*Process
}

type reply struct {
	files []*os.File
	err   error
}

// NewLauncher gives cmd a socket as its standard input, and has start start it. The command must
// call [Serve]. NewLauncher returns once the helper has built the confinement of the spec.
func NewLauncher(s spec.Spec, cmd *exec.Cmd, start func(*exec.Cmd, spec.Spec) error) (*Launcher, error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(fds[1]), "helper")
	w, err := newWire(os.NewFile(uintptr(fds[0]), "jail"))
	if err != nil {
		theirs.Close()
		return nil, err
	}
	cmd.Stdin = theirs
	err = start(cmd, s)
	theirs.Close()
	if err != nil {
		w.conn.Close()
		return nil, err
	}
	l := &Launcher{
		wire: w, done: make(chan struct{}),
		lastID:  rand.Uint64N(1<<61) + 1<<61, // IDs tag processes, so no two helpers may share one.
		replies: map[uint64]chan reply{}, running: map[uint64]*Process{},
	}
	go l.receiveAll(cmd)
	if _, err := l.call(message{Spec: &s}, nil); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// receiveAll delivers the helper's messages until it ends, and then fails all that waits on it.
func (l *Launcher) receiveAll(cmd *exec.Cmd) {
	cause := ErrBroken
	for {
		m, files, err := l.wire.receive()
		if spec.IsShortage(err) {
			cause = fmt.Errorf("%w: %w", ErrBroken, err)
		}
		if err != nil {
			break
		}
		l.deliver(m, files)
	}
	l.wire.conn.Close()
	_ = cmd.Wait() // It is gone, however it ended.
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, waiting := range l.replies {
		waiting <- reply{err: cause}
	}
	var ending sync.WaitGroup
	for id, p := range l.running {
		ending.Go(func() {
			// Without a PID namespace, commands outlive a helper that was killed.
			tree{tag: id}.end(0)
			p.setExit(Exit{Code: 128 + int(syscall.SIGKILL), Cause: ErrBroken.Error()})
			close(p.Gone)
		})
	}
	ending.Wait()
	l.replies = nil
	l.running = nil
	close(l.done)
}

func (l *Launcher) deliver(m message, files []*os.File) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if waiting, ok := l.replies[m.ID]; ok {
		delete(l.replies, m.ID)
		r := reply{files: files}
		if m.Err != nil {
			r.err = m.Err
			delete(l.running, m.ID)
		}
		waiting <- r
	} else if p, ok := l.running[m.ID]; ok {
		// In this order, a command whose result is out is never taken for the cause of a later change.
		if m.Gone {
			delete(l.running, m.ID)
			close(p.Gone)
		}
		if m.Exit != nil {
			p.setExit(*m.Exit)
		}
	}
}

// call sends a request and waits for its reply. Later messages about a Run go to p.
func (l *Launcher) call(m message, p *Process) ([]*os.File, error) {
	waiting := make(chan reply, 1)
	l.mu.Lock()
	if l.replies == nil {
		l.mu.Unlock()
		return nil, ErrBroken
	}
	l.lastID++
	m.ID = l.lastID
	l.replies[m.ID] = waiting
	if p != nil {
		l.running[m.ID] = p
		p.Stop = func(cause string) { l.send(message{ID: m.ID, Stop: true, Cause: cause}) }
	}
	l.mu.Unlock()
	l.send(m)
	r := <-waiting
	return r.files, r.err
}

// send closes the wire on failure, which fails all that waits on the helper.
func (l *Launcher) send(m message) {
	if l.wire.send(m) != nil {
		l.wire.conn.Close()
	}
}

// Run starts a command.
func (l *Launcher) Run(c Command) (*Process, error) {
	p := newProcess()
	files, err := l.call(message{Run: &c}, p)
	if err != nil {
		return nil, err
	}
	if c.Stdin || c.TTY {
		p.Stdin = files[0]
		files = files[1:]
	}
	p.Stdout = files[0]
	if !c.TTY {
		p.Stderr = files[1]
	}
	return p, nil
}

// Restrict calls [Confiner.Restrict] in the helper.
func (l *Launcher) Restrict(restrictions []spec.Restriction) error {
	_, err := l.call(message{Restrictions: restrictions}, nil)
	return err
}

// Listen listens in the helper's network.
func (l *Launcher) Listen(address string) (net.Listener, error) {
	files, err := l.call(message{Listen: address}, nil)
	if err != nil {
		return nil, err
	}
	defer closeAll(files...)
	return net.FileListener(files[0])
}

// Dial connects from the helper's network.
func (l *Launcher) Dial(address string) (net.Conn, error) {
	files, err := l.call(message{Dial: address}, nil)
	if err != nil {
		return nil, err
	}
	defer closeAll(files...)
	return net.FileConn(files[0])
}

// Done is closed once the helper and its commands have ended.
func (l *Launcher) Done() <-chan struct{} { return l.done }

// Close ends the helper as the death of this process would: by end of input.
func (l *Launcher) Close() {
	l.wire.conn.Close()
	select {
	case <-l.done:
	case <-time.After(2 * killTimeout):
	}
}
