//go:build unix

package process

import (
	"bytes"
	"encoding/gob"
	"errors"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// A message is what a launcher and its helper say to each other. The reply to a request has the
// same ID, and Err or open files. The reply to a Run is later followed by its Exit and then by Gone.
type message struct {
	ID uint64

	// A request sets one of these.
	Spec         *spec.Spec
	Restrictions []spec.Restriction
	Run          *Command
	Listen, Dial string
	Stop         bool   // has no reply
	Cause        string // goes with Stop

	// The helper sets these.
	Err   *helperError
	Files int
	Exit  *Exit
	Gone  bool
}

// helperError is an error from the helper process. It keeps the system's error number for [errors.Is].
type helperError struct {
	Text  string
	Errno unix.Errno
}

func newHelperError(err error) *helperError {
	if err == nil {
		return nil
	}
	errno, _ := errors.AsType[unix.Errno](err)
	return &helperError{err.Error(), errno}
}

func (e *helperError) Error() string { return e.Text }

func (e *helperError) Unwrap() error {
	if e.Errno == 0 {
		return nil
	}
	return e.Errno
}

// A wire carries messages and open files over a Unix socket. The encoding is gob
// because JSON would alter a file name that is not UTF-8. Any goroutine may send, but only one may receive.
type wire struct {
	conn *net.UnixConn

	sending sync.Mutex
	out     bytes.Buffer
	encoder *gob.Encoder

	decoder *gob.Decoder
	control []byte
	arrived []int // descriptors that no message has claimed yet
}

func newWire(socket *os.File) (*wire, error) {
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, errors.New("not a Unix socket")
	}
	w := &wire{conn: unixConn, control: make([]byte, unix.CmsgSpace(16*4))}
	w.encoder = gob.NewEncoder(&w.out)
	w.decoder = gob.NewDecoder(w)
	return w, nil
}

// send passes over files that are nil.
func (w *wire) send(m message, files ...*os.File) error {
	var fds []int
	for _, file := range files {
		// Fd would switch the file to blocking mode, for the receiver too.
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { fds = append(fds, int(fd)) }) // It fails only for a closed file.
		}
	}
	m.Files = len(fds)
	w.sending.Lock()
	defer w.sending.Unlock()
	w.out.Reset()
	if err := w.encoder.Encode(m); err != nil {
		return err
	}
	if len(fds) > 0 {
		n, _, err := w.conn.WriteMsgUnix(w.out.Bytes(), unix.UnixRights(fds...), nil)
		if err != nil {
			return err
		}
		w.out.Next(n)
	}
	_, err := w.out.WriteTo(w.conn)
	return err
}

func (w *wire) receive() (m message, files []*os.File, err error) {
	if err := w.decoder.Decode(&m); err != nil {
		return m, nil, err
	}
	if m.Files > len(w.arrived) {
		return m, nil, os.NewSyscallError("recvmsg", unix.EMFILE) // the kernel drops what does not fit
	}
	for _, fd := range w.arrived[:m.Files] {
		err = errors.Join(err, unix.SetNonblock(fd, true))
		files = append(files, os.NewFile(uintptr(fd), "sandbox"))
	}
	w.arrived = w.arrived[m.Files:]
	return m, files, err
}

// Read feeds the decoder, and sets aside the descriptors that come with the bytes.
func (w *wire) Read(p []byte) (int, error) {
	n, controlLen, _, _, err := w.conn.ReadMsgUnix(p, w.control)
	if err != nil {
		return 0, err
	}
	controls, err := unix.ParseSocketControlMessage(w.control[:controlLen])
	for _, c := range controls {
		fds, _ := unix.ParseUnixRights(&c)
		w.arrived = append(w.arrived, fds...)
	}
	return n, err
}
