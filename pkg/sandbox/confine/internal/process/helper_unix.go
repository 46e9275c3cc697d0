//go:build unix

package process

import (
	"io"
	"net"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

const dialTimeout = 5 * time.Second

// A Confiner is the part of a back end that lives in the helper process. Its methods are called one at a time.
type Confiner interface {
	// Restrict puts restrictions in force for the commands that start later and, if it can, for those that run.
	Restrict([]spec.Restriction) error
	// Spawn is [syscall.ForkExec] under the confinement.
	Spawn(args []string, attr *syscall.ProcAttr) (pid int, err error)
}

// helper is the state of the helper process.
type helper struct {
	wire         *wire
	spec         spec.Spec
	confiner     Confiner
	restrictions []spec.Restriction // the latest

	mu       sync.Mutex
	children map[uint64]*child // by the ID of the request that started each
	started  chan struct{}     // wakes the reaper
	counting bool              // a call of count is due
}

// Serve is the main function of the helper process, whose standard input is a socket to its [Launcher].
// It builds the confinement and answers requests. Once the socket closes, it ends every command and returns.
func Serve(confine func(spec.Spec) (Confiner, error)) {
	runtime.GOMAXPROCS(1) // Its steps follow each other, and waking spare threads would only take time from commands.
	// Commands can signal this process even when it is PID 1, so it catches and drops every signal.
	signal.Notify(make(chan os.Signal, 1))
	signal.Reset(syscall.SIGCHLD, syscall.SIGURG)
	// Whatever the host left open would otherwise pass on to commands.
	inherited, _ := os.ReadDir("/dev/fd")
	for _, entry := range inherited {
		if fd, err := strconv.Atoi(entry.Name()); err == nil {
			syscall.CloseOnExec(fd)
		}
	}
	w, err := newWire(os.Stdin)
	if err != nil {
		return
	}
	first, _, err := w.receive()
	if err != nil || first.Spec == nil {
		return
	}
	h := &helper{wire: w, spec: *first.Spec, children: map[uint64]*child{}, started: make(chan struct{}, 1)}
	h.confiner, err = confine(h.spec)
	h.reply(first.ID, err)
	if err != nil {
		return
	}
	go h.reap()
	h.answerRequests()
	h.endAll()
	os.RemoveAll(h.spec.Temp)
}

func (h *helper) answerRequests() {
	for {
		m, _, err := h.wire.receive()
		switch {
		case err != nil:
			return
		case m.Run != nil:
			h.start(m.ID, *m.Run)
		case m.Stop:
			go h.stop(m.ID, m.Cause)
		case m.Listen != "":
			socket, err := net.Listen("tcp", m.Listen)
			h.replySocket(m.ID, socket, err)
		case m.Dial != "":
			go func() {
				socket, err := net.DialTimeout("tcp", m.Dial, dialTimeout)
				h.replySocket(m.ID, socket, err)
			}()
		default:
			h.restrictions = m.Restrictions
			h.reply(m.ID, h.confiner.Restrict(m.Restrictions))
		}
	}
}

// reply ignores a failure to send, since answerRequests then ends as well.
func (h *helper) reply(id uint64, err error, files ...*os.File) {
	_ = h.wire.send(message{ID: id, Err: newHelperError(err)}, files...)
}

// replySocket hands over a socket, which stays in the network namespace where it was made.
func (h *helper) replySocket(id uint64, socket io.Closer, err error) {
	var file *os.File
	if err == nil {
		file, err = socket.(interface{ File() (*os.File, error) }).File()
		socket.Close()
	}
	h.reply(id, err, file)
	file.Close()
}
