package job

import (
	"os"
	"sync"
)

const (
	inMemory = 64 << 10 // output up to this size never touches the disk
	keptHead = 16 << 20 // the first bytes of a stream are always kept
	keptTail = 48 << 20 // so are the latest ones
)

// A Log keeps one output stream in bounded space: its first bytes for good, and its latest in a ring.
// Short output stays in memory, and the rest goes to a temporary file. Offsets count every byte
// ever written, kept or not. A Log is safe for concurrent use, and lasts until its [Table] forgets the job.
type Log struct {
	dir        func() (string, error)
	head, ring int64

	mu     sync.Mutex
	size   int64
	memory []byte
	file   *os.File

	// Once the file has failed, the log keeps the bytes before failedAt, and the latest ones in memory.
	err      error
	failedAt int64
	latest   []byte
}

func newLog(dir func() (string, error)) *Log { return &Log{dir: dir, head: keptHead, ring: keptTail} }

// Write adds output to the log. It never fails, so that a full disk does not stop the command.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fits := 0
	if l.size == int64(len(l.memory)) {
		fits = min(len(p), int(min(inMemory, l.head))-len(l.memory))
	}
	l.memory = append(l.memory, p[:fits]...)
	l.size += int64(fits)
	if fits < len(p) {
		l.spool(p[fits:])
	}
	return len(p), nil
}

// spool keeps output that does not fit among the first bytes in memory.
func (l *Log) spool(p []byte) {
	if l.err == nil {
		l.failedAt = min(l.size, l.head)
		l.err = l.writeFile(p)
	}
	if l.err != nil {
		l.latest = append(l.latest, p...)
		l.latest = l.latest[max(0, len(l.latest)-inMemory):]
	}
	l.size += int64(len(p))
}

func (l *Log) writeFile(p []byte) error {
	if l.file == nil {
		dir, err := l.dir()
		if err != nil {
			return err
		}
		l.file, err = os.CreateTemp(dir, "output-")
		if err != nil {
			return err
		}
		os.Remove(l.file.Name()) // where an open file can be unlinked, not even a crash leaves it behind
	}
	return l.transfer(p, l.size, l.file.WriteAt)
}

// transfer reads or writes p at a stream offset, in as many pieces as the ring needs.
func (l *Log) transfer(p []byte, offset int64, at func([]byte, int64) (int, error)) error {
	for len(p) > 0 {
		position := offset
		if offset >= l.head {
			position = l.head + (offset-l.head)%l.ring
		}
		n := min(int64(len(p)), l.head+l.ring-position)
		if _, err := at(p[:n], position); err != nil {
			return err
		}
		p, offset = p[n:], offset+n
	}
	return nil
}

// Size returns the number of bytes written so far.
func (l *Log) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.size
}

// Dropped returns the range of offsets that is no longer kept. It is empty if from equals to.
func (l *Log) Dropped() (from, to int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.dropped()
}

func (l *Log) dropped() (from, to int64) {
	if l.err != nil {
		return l.failedAt, l.size - int64(len(l.latest))
	}
	return l.head, max(l.head, l.size-l.ring)
}

// Err says why the file that keeps long output has failed, if it has.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// Bytes returns what is kept between two offsets.
func (l *Log) Bytes(from, to int64) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	gapFrom, gapTo := l.dropped()
	to = min(to, l.size)
	out := l.appendRange(nil, from, min(to, gapFrom))
	from = max(from, gapTo)
	if l.err != nil && from < to {
		latestFrom := l.size - int64(len(l.latest))
		return append(out, l.latest[max(0, from-latestFrom):max(0, to-latestFrom)]...)
	}
	return l.appendRange(out, from, to)
}

func (l *Log) appendRange(out []byte, from, to int64) []byte {
	if end := min(to, int64(len(l.memory))); from < end {
		out = append(out, l.memory[from:end]...)
		from = end
	}
	if from >= to {
		return out
	}
	spooled := make([]byte, to-from)
	if err := l.transfer(spooled, from, l.file.ReadAt); err != nil {
		l.err, l.failedAt = err, int64(len(l.memory))
		return out
	}
	return append(out, spooled...)
}

func (l *Log) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err, l.failedAt = os.ErrClosed, int64(len(l.memory))
	if l.file != nil {
		l.file.Close()
		os.Remove(l.file.Name())
	}
}
