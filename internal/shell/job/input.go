package job

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const (
	// writeTimeout is how long a write waits for a job that is not reading.
	writeTimeout = 5 * time.Second

	endOfInput = "\x04" // Ctrl-D
	// lineEnds make a terminal pass on or discard the line that it has collected: Return, Ctrl-D, Ctrl-C and Ctrl-U.
	lineEnds = "\n\r\x04\x03\x15"
)

var (
	// ErrNoInput is returned by Write for a job whose stdin is not open.
	ErrNoInput = errors.New("its stdin is closed")
	// ErrLongLine is returned for input that a terminal might cut short. None of it has been sent.
	ErrLongLine = fmt.Errorf("a terminal takes at most %d bytes in a line", maxTerminalLine)
)

// CheckTerminalInput returns [ErrLongLine] unless a new terminal would take all of input.
func CheckTerminalInput(input string) error {
	_, err := measureLines(0, input)
	return err
}

// measureLines returns the length of the unfinished line that a terminal will hold
// after input, given the length of the one that it holds now.
func measureLines(unfinished int, input string) (int, error) {
	for i := range len(input) {
		unfinished++
		if strings.IndexByte(lineEnds, input[i]) >= 0 {
			unfinished = 0
		}
		if unfinished > maxTerminalLine {
			return 0, ErrLongLine
		}
	}
	return unfinished, nil
}

// sendFirstInput sends the input that a job starts with, ahead of any Write.
func (j *Job) sendFirstInput(input string) {
	j.writeMu.Lock()
	go func() {
		defer j.writeMu.Unlock()
		// A command need not read its input, so a failure matters only to a later Write.
		j.firstInputErr = j.write(input, !j.TTY)
	}()
}

// Write sends input to the job, and then the end of input if asked.
// On Unix it fails if the job has not taken the input within five seconds.
func (j *Job) Write(input string, end bool) error {
	if !j.takesInput {
		return ErrNoInput
	}
	// The deadline also ends an earlier write that is stuck. Windows pipes have none.
	_ = j.process.Stdin.SetWriteDeadline(time.Now().Add(writeTimeout))
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	if err := j.firstInputErr; err != nil {
		j.firstInputErr = nil
		return fmt.Errorf("the rest of the stdin that it started with is dropped, as %w", err)
	}
	err := j.write(input, end)
	if errors.Is(err, os.ErrClosed) {
		return ErrNoInput
	}
	return err
}

func (j *Job) write(input string, end bool) error {
	if j.TTY {
		return j.writeTerminal(input, end)
	}
	err := j.send(input)
	if err == nil && end {
		return j.process.Stdin.Close()
	}
	return err
}

// writeTerminal sends input to a terminal, unless it has a line that the kernel would silently cut short.
func (j *Job) writeTerminal(input string, end bool) error {
	unfinished, collected := j.unfinishedLine, input
	if isRaw(j.process.Stdin) {
		// The program takes the first line whole, however long. It may leave raw mode
		// on reading that line, as a shell does, so the limit holds for the others.
		unfinished, collected = 0, ""
		if i := strings.IndexAny(input, lineEnds); i >= 0 {
			collected = input[i:]
		}
	}
	unfinished, err := measureLines(unfinished, collected)
	if err != nil {
		return err
	}
	if end {
		// Ctrl-D ends input only at the start of a line; elsewhere it sends the line.
		if unfinished > 0 {
			input += endOfInput
		}
		input += endOfInput
		unfinished = 0
	}
	j.unfinishedLine = unfinished
	return j.send(input)
}

func (j *Job) send(input string) error {
	if n, err := io.WriteString(j.process.Stdin, input); err != nil {
		return fmt.Errorf("it took only %d of %d bytes: %w", n, len(input), err)
	}
	return nil
}
