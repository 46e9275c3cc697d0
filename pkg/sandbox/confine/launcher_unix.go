//go:build unix

package confine

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// launcher is the jail's end of its helper process.
type launcher struct {
	wire *wire
	dead chan struct{}

	mu      sync.Mutex
	lastID  uint64
	replies map[uint64]chan reply // nil once the helper has gone
	running map[uint64]*Process
}

type reply struct {
	files []*os.File
	err   error
}

func newLauncher(lay layout) (*launcher, error) {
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
	// The helper shares a Landlock domain with commands, so it gets no environment.
	cmd := &exec.Cmd{Path: selfPath(), Args: []string{helperName}, Env: []string{}, Dir: "/", Stdin: theirs, Stderr: os.Stderr}
	err = startHelper(cmd, lay)
	theirs.Close()
	if err != nil {
		w.conn.Close()
		return nil, err
	}
	l := &launcher{
		wire: w, dead: make(chan struct{}),
		lastID:  rand.Uint64N(1<<61) + 1<<61, // IDs tag processes, so no two helpers may share one
		replies: map[uint64]chan reply{}, running: map[uint64]*Process{},
	}
	go l.listenToHelper(cmd)
	if _, err := l.call(message{Layout: &lay}, nil); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *launcher) listenToHelper(cmd *exec.Cmd) {
	cause := ErrBroken
	for {
		m, files, err := l.wire.receive()
		if isShortage(err) {
			cause = fmt.Errorf("%w: %w", ErrBroken, err)
		}
		if err != nil {
			break
		}
		l.deliver(m, files)
	}
	l.wire.conn.Close()
	_ = cmd.Wait() // it is gone, however it ended
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, waiting := range l.replies {
		waiting <- reply{err: cause}
	}
	var ending sync.WaitGroup
	for id, p := range l.running {
		ending.Go(func() {
			// Without a PID namespace, commands outlive a helper that was killed.
			family{tag: id}.end(0)
			p.setExit(Exit{Code: 128 + int(syscall.SIGKILL), Cause: ErrBroken.Error()})
			close(p.gone)
		})
	}
	ending.Wait()
	l.replies, l.running = nil, nil
	close(l.dead)
}

func (l *launcher) deliver(m message, files []*os.File) {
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
		// In this order, a command whose result is out cannot be blamed for a later change.
		if m.Gone {
			delete(l.running, m.ID)
			close(p.gone)
		}
		if m.Exit != nil {
			p.setExit(*m.Exit)
		}
	}
}

// call sends a request and waits for its reply. Later news of a Run goes to p.
func (l *launcher) call(m message, p *Process) ([]*os.File, error) {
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
		p.stop = func(cause string) { l.send(message{ID: m.ID, Stop: true, Cause: cause}) }
	}
	l.mu.Unlock()
	l.send(m)
	r := <-waiting
	return r.files, r.err
}

// send closes the wire on failure, which fails all that waits on the helper.
func (l *launcher) send(m message) {
	if l.wire.send(m) != nil {
		l.wire.conn.Close()
	}
}

func (l *launcher) run(c Command) (*Process, error) {
	p := newProcess()
	files, err := l.call(message{Run: &c}, p)
	if err != nil {
		return nil, err
	}
	if c.Stdin || c.TTY {
		p.Stdin, files = files[0], files[1:]
	}
	p.Stdout = files[0]
	if !c.TTY {
		p.Stderr = files[1]
	}
	return p, nil
}

func (l *launcher) guard(guards []guard) error {
	_, err := l.call(message{Guards: guards}, nil)
	return err
}

func (l *launcher) listen(address string) (net.Listener, error) {
	files, err := l.call(message{Listen: address}, nil)
	if err != nil {
		return nil, err
	}
	defer closeAll(files...)
	return net.FileListener(files[0])
}

func (l *launcher) dial(address string) (net.Conn, error) {
	files, err := l.call(message{Dial: address}, nil)
	if err != nil {
		return nil, err
	}
	defer closeAll(files...)
	return net.FileConn(files[0])
}

// close ends the helper as the death of this process would: by end of input.
func (l *launcher) close() {
	l.wire.conn.Close()
	select {
	case <-l.dead:
	case <-time.After(2 * killPatience):
	}
}
