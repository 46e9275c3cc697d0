package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime/metrics"
	"strconv"
	"time"

	"github.com/mcptrio/mcptrio/internal/platform/subprocess"
)

// A damaged file can make a parser loop, or exhaust its stack or memory, and Go can stop none of
// that from inside. So each conversion runs in a copy of this program, which ends with the job.
const (
	workerMode   subprocess.Mode = "convert-document"
	timeLimit                    = 50 * time.Second // hosts give up at about a minute
	statusFailed                 = 3                // the exit status of a worker whose output is an error message
)

// workers holds a token for each conversion that is running.
var workers = make(chan struct{}, 2)

func init() { workerMode.Main(runWorker) }

// runWorker converts its input to its output. Its arguments are the kind and the limit.
func runWorker(args []string) {
	limit, _ := strconv.ParseInt(args[1], 10, 64)
	go func() { finish(nil, awaitLimit(timeLimit, max(1<<30, 16*uint64(limit)))) }()
	content, err := io.ReadAll(os.Stdin)
	if err == nil {
		content, err = convert(Kind(args[0]), content, limit)
	}
	finish(content, err)
}

// convert returns a document's text or, for the kind None, a picture redrawn.
func convert(kind Kind, content []byte, limit int64) (converted []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the PDF library reports damage this way
			err = corrupt(cause)
		}
	}()
	switch kind {
	case PDF:
		converted, err = pdfText(content, limit)
	case DOCX:
		converted, err = docxText(content, limit)
	case XLSX:
		converted, err = xlsxText(content, limit)
	default:
		return redraw(content)
	}
	if int64(len(converted)) > limit {
		return nil, tooLarge(limit)
	}
	return converted, err
}

// finish ends the worker with its output, or with the message of its error.
func finish(output []byte, err error) {
	status := 0
	if err != nil {
		output, status = []byte(err.Error()), statusFailed
	}
	_, _ = os.Stdout.Write(output) // It fails only if the server has stopped reading.
	os.Exit(status)
}

// awaitLimit returns once this process has passed a limit. It runs in the worker, so that it also ends one whose server was killed.
func awaitLimit(timeout time.Duration, memory uint64) error {
	used := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	for start := time.Now(); time.Since(start) < timeout; time.Sleep(20 * time.Millisecond) {
		metrics.Read(used)
		if used[0].Value.Uint64() > memory {
			return fmt.Errorf("it needs more than %d MiB of memory to convert, which is the limit; use a smaller copy, or split it", memory>>20)
		}
	}
	return fmt.Errorf("it takes more than %v to convert; split it, or save it as text", timeout)
}

// inWorker is [convert] in a process of its own.
func inWorker(ctx context.Context, kind Kind, content []byte, limit int64) ([]byte, error) {
	// A worker keeps its own limit, so this one ends only a call that has had to wait for its turn.
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit+5*time.Second, errBusy)
	defer cancel()
	select {
	case workers <- struct{}{}:
		defer func() { <-workers }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	worker := workerMode.Command(ctx, string(kind), strconv.FormatInt(limit, 10))
	worker.Stdin = bytes.NewReader(content)
	output, err := worker.Output()
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err == nil:
		return output, nil
	case !ran:
		return nil, fmt.Errorf("the server cannot start its converter (%w); if it was upgraded, restart it", err)
	case exit.ExitCode() == statusFailed:
		return nil, errors.New(string(output))
	}
	return nil, crashCause(exit)
}

// crashCause explains why a worker died. It calls the file corrupt only where the parser was at fault.
func crashCause(exit *exec.ExitError) error {
	const advice = "raise the limit (ulimit, or the container's), or use a smaller copy"
	// These are the words of Go's runtime when the system refuses it memory, for its heap or for a new thread.
	refused := regexp.MustCompile(`out of memory|cannot allocate memory|failed to (reserve|allocate)|failed to create new OS thread|pthread_create failed`)
	switch {
	case refused.Match(exit.Stderr):
		return errors.New("converting it needs more memory than the system's memory limit allows the server; " + advice)
	case !exit.Exited():
		return fmt.Errorf("the system stopped its conversion (%w), as it does when a memory limit is reached; %s", exit, advice)
	}
	return corrupt("its parser crashed")
}

var errBusy = errors.New("the converter is busy with other files; try again when they are done")

var errEncrypted = errors.New("it is encrypted; save a copy without a password or restrictions")

func corrupt(cause any) error {
	return fmt.Errorf("it is corrupt or incomplete (%.200s); open it in its own program and save it again", fmt.Sprint(cause))
}

func tooLarge(limit int64) error {
	return fmt.Errorf("it unpacks to more than %d bytes; --max-file-size raises that limit", limit)
}
