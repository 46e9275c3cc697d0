//go:build unix

package confine

import (
	"net"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const helperName = "mcptrio-confine-helper"

// A program that imports this package serves as its own helper.
// Taking over in init skips the rest of its start-up, and keeps this goroutine on
// the main thread, so that the thread that gets restricted is another one.
func init() {
	if len(os.Args) > 0 && os.Args[0] == helperName {
		runHelper()
		syscall.Exit(0)
	}
}

// helper is the process that starts a jail's commands and outlives none of them.
type helper struct {
	wire   *wire
	layout layout
	walls  *walls
	guards []guard

	mu       sync.Mutex
	children map[uint64]*child
	started  chan struct{} // wakes the reaper
	counting *time.Timer
}

func runHelper() {
	runtime.GOMAXPROCS(1) // its steps follow each other, and waking spare threads would only take time from commands
	// Commands can signal this process even when it is PID 1.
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
	if err != nil || first.Layout == nil {
		return
	}
	h := &helper{wire: w, layout: *first.Layout, children: map[uint64]*child{}, started: make(chan struct{}, 1)}
	h.walls, err = buildWalls(h.layout)
	if h.reply(first.ID, err); err != nil {
		return
	}
	go h.reap()
	h.serve()
	h.endAll()
	if h.layout.Temp != "" {
		os.RemoveAll(h.layout.Temp)
	}
}

func (h *helper) serve() {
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
				socket, err := net.DialTimeout("tcp", m.Dial, 5*time.Second)
				h.replySocket(m.ID, socket, err)
			}()
		default:
			h.guards = m.Guards
			h.reply(m.ID, h.walls.guard(m.Guards))
		}
	}
}

// reply ignores a failure to send, since serve then ends as well.
func (h *helper) reply(id uint64, err error, files ...*os.File) {
	if err != nil {
		_ = h.wire.send(message{ID: id, Err: newHelperError(err)})
	} else {
		_ = h.wire.send(message{ID: id}, files...)
	}
}

// replySocket hands over a socket, which stays in the network namespace where it was made.
func (h *helper) replySocket(id uint64, socket interface{ Close() error }, err error) {
	var file *os.File
	if err == nil {
		file, err = socket.(interface{ File() (*os.File, error) }).File()
		socket.Close()
	}
	h.reply(id, err, file)
	closeAll(file)
}
