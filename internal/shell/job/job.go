// Package job keeps track of running commands: their output, their input, their time limit and their end.
//
// A [Table] holds one client's jobs. Each [Job] wraps a process that is already confined, and
// collects its output in two [Log]s whether or not anyone reads it, so a command never blocks on a full pipe.
// Output is read back as plain text within a budget, together with an account of whatever is left out.
package job

import (
	"context"
	"io"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

// Status says whether a job is running or, if not, how it ended.
type Status string

const (
	Running  Status = "running"
	Exited   Status = "exited"
	TimedOut Status = "timed_out"
	Stopped  Status = "stopped"
)

// These bound the waits at a job's end.
const (
	drainTimeout = time.Second // for the pipes to close after the exit
	// lingerDrainTimeout replaces drainTimeout if there are background processes, which hold the pipes open.
	lingerDrainTimeout = 25 * time.Millisecond
	killTimeout        = 5 * time.Second // for killed processes to go, since one may be stuck in the kernel
)

// State is a job at one moment.
type State struct {
	Status    Status
	ExitCode  *int   // nil while it is running
	Cause     string // why the sandbox ended it, if it did
	Lingering bool   // it has exited, but processes that it started live on
	Elapsed   time.Duration
	// LeftoversTimedOut is set if the time limit came after its exit, for those processes.
	LeftoversTimedOut bool
}

// A Job is one command together with every process that it starts. It is safe for concurrent use.
//
// [Table.Start] makes it. It is [Running] until its first process exits, though other processes may
// linger until [Job.Stop] or the time limit. Its output can be read until the table forgets it.
type Job struct {
	ID string
	Spec
	Started time.Time
	Logs    [2]*Log // stdout and stderr

	process    *confine.Process
	done       chan struct{} // closed when the status has left Running
	takesInput bool

	writeMu        sync.Mutex
	firstInputErr  error // why Spec.Input was not sent whole, until a Write has reported it
	unfinishedLine int   // bytes that the terminal holds until their line ends

	mu      sync.Mutex
	state   State
	ending  Status        // the status that it will end with: Exited, unless it is stopped or times out
	changed chan struct{} // closed and replaced on new output, and at the exit
	cursor  [2]int64      // how far each log has been read
}

// collect copies one of the process's streams to a log, until the stream ends.
func (j *Job) collect(stream *os.File, log *Log) {
	defer stream.Close()
	_, _ = io.Copy(outputWriter{j, log}, stream) // a terminal ends with an error, and a log never fails
}

// An outputWriter writes to one of a job's logs, and wakes whoever waits for the job to change.
type outputWriter struct {
	job *Job
	log *Log
}

func (w outputWriter) Write(p []byte) (int, error) {
	defer w.job.signalChange()
	return w.log.Write(p)
}

func (j *Job) signalChange() {
	j.mu.Lock()
	defer j.mu.Unlock()
	close(j.changed)
	j.changed = make(chan struct{})
}

// supervise collects the job's output, enforces its time limit and records its exit. It runs until the last process has gone.
func (j *Job) supervise() {
	p := j.process
	if j.Timeout > 0 {
		defer time.AfterFunc(j.Timeout, func() { j.kill(TimedOut) }).Stop()
	}
	drained := make(chan struct{})
	go func() {
		var stderr sync.WaitGroup
		if p.Stderr != nil {
			stderr.Go(func() { j.collect(p.Stderr, j.Logs[1]) })
		}
		j.collect(p.Stdout, j.Logs[0])
		stderr.Wait()
		close(drained)
	}()

	exit := p.Wait()
	if exit.Lingering {
		waitAtMost(drained, lingerDrainTimeout)
	} else {
		waitAtMost(drained, drainTimeout)
	}
	j.mu.Lock()
	status := j.ending
	j.mu.Unlock()
	if status == Exited && exit.Cause != "" {
		status = Stopped
	}
	if status != Exited {
		waitAtMost(p.Gone(), killTimeout)
	}
	j.mu.Lock()
	j.state = State{Status: status, ExitCode: &exit.Code, Cause: exit.Cause, Lingering: exit.Lingering, Elapsed: time.Since(j.Started)}
	j.mu.Unlock()
	close(j.done)
	j.signalChange()

	<-p.Gone()
	if p.Stdin != nil {
		p.Stdin.Close()
	}
}

// kill starts to end the job's processes. The first reason given becomes the job's status.
func (j *Job) kill(reason Status) {
	j.mu.Lock()
	if j.ending == Exited {
		j.ending = reason
	}
	j.mu.Unlock()
	j.process.Stop()
}

func waitAtMost(done <-chan struct{}, timeout time.Duration) {
	select {
	case <-done:
	case <-time.After(timeout):
	}
}

// Stop ends the job and every process that it started, and waits for that.
func (j *Job) Stop() {
	j.kill(Stopped)
	waitAtMost(j.process.Gone(), killTimeout)
	waitAtMost(j.done, 2*drainTimeout)
}

// Done returns a channel that is closed once the job is no longer running.
func (j *Job) Done() <-chan struct{} { return j.done }

// NextEnd returns [Job.Done] for a running job. For one that has exited, it returns a channel that is closed once no process is left.
func (j *Job) NextEnd() <-chan struct{} {
	if j.State().Lingering {
		return j.process.Gone()
	}
	return j.done
}

// State returns the job's state now.
func (j *Job) State() State {
	j.mu.Lock()
	defer j.mu.Unlock()
	state := j.state
	state.LeftoversTimedOut = state.Status == Exited && j.ending == TimedOut
	if state.Status == Running {
		state.Elapsed = time.Since(j.Started)
	}
	select {
	case <-j.process.Gone():
		state.Lingering = false
	default:
	}
	return state
}

// active reports whether the job has any process left.
func (s State) active() bool { return s.Status == Running || s.Lingering }

// Unread returns the output that no earlier call has returned, within budget bytes.
func (j *Job) Unread(budget int) [2]Excerpt {
	growing := j.State().active()
	j.mu.Lock()
	defer j.mu.Unlock()
	excerpts := j.excerpts(j.cursor, budget, growing)
	j.cursor = [2]int64{excerpts[0].End, excerpts[1].End}
	return excerpts
}

// All returns the output from its start, within budget bytes, and marks none as read.
func (j *Job) All(budget int) [2]Excerpt { return j.excerpts([2]int64{}, budget, j.State().active()) }

// excerpts gives stderr half of the budget, or more if stdout leaves it.
func (j *Job) excerpts(from [2]int64, budget int, growing bool) [2]Excerpt {
	forStdout := int(min(j.Logs[0].Size()-from[0], int64(budget/2)))
	stderr := j.Logs[1].Since(from[1], budget-forStdout, growing)
	return [2]Excerpt{j.Logs[0].Since(from[0], budget-Cost(stderr.Text), growing), stderr}
}

// Cursor returns the offsets at which Unread will start.
func (j *Job) Cursor() [2]int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.cursor
}

// Changed returns a channel that is closed at the next output, or at the exit.
func (j *Job) Changed() <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.changed
}

// WaitFor waits until the output past the given offsets matches, and reports
// whether it did before ctx or the job's last process ended.
func (j *Job) WaitFor(ctx context.Context, pattern *regexp.Regexp, from [2]int64) bool {
	for {
		// Both are taken before the search, so that no output can arrive unnoticed after it.
		changed, active := j.Changed(), j.State().active()
		for i, log := range j.Logs {
			if log.search(ctx, pattern, &from[i]) {
				return true
			}
		}
		if !active || ctx.Err() != nil {
			return false
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-j.process.Gone():
			<-j.done
		}
	}
}

// search reports whether the output past an offset matches. It reads in overlapping windows,
// and moves the offset on, so that a later search repeats little of the work.
func (l *Log) search(ctx context.Context, pattern *regexp.Regexp, from *int64) bool {
	const window, overlap = 1 << 20, 8 << 10
	for {
		size := min(l.Size()-*from, window)
		if size > 0 && matches(pattern, l.Bytes(*from, *from+size)) {
			return true
		}
		if size > 2*overlap {
			*from = l.lineStart(*from+size-overlap, overlap)
		}
		if size < window || ctx.Err() != nil {
			return false
		}
	}
}

// matches searches output as it is shown, and also any text that a terminal would have overwritten.
func matches(pattern *regexp.Regexp, raw []byte) bool {
	text, lost := fold(raw)
	return pattern.MatchString(text) || lost && pattern.MatchString(plain(raw))
}
