// Package job follows running commands: their output, input, time limit and end.
package job

import (
	"context"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

// Status is where a job stands.
type Status string

const (
	Running  Status = "running"
	Exited   Status = "exited"
	TimedOut Status = "timed_out"
	Stopped  Status = "stopped"
)

// lastOutput is how long an exit waits for the pipes to end. A background
// process holds them open, and must not hold up the result.
const lastOutput = 25 * time.Millisecond

// State is a job at one moment.
type State struct {
	Status    Status
	ExitCode  int
	Cause     string // why the sandbox ended it, if it did
	Lingering bool   // it has exited, but processes that it started live on
	Elapsed   time.Duration
	// LeftoversTimedOut is set if the time limit came after its exit, for those processes.
	LeftoversTimedOut bool
}

// Job is one command.
type Job struct {
	ID string
	Spec
	Started time.Time
	Logs    [2]*Log // stdout and stderr

	process    *confine.Process
	onChange   func(id string)
	done       chan struct{} // closed when the status has left Running
	takesInput bool

	writing        sync.Mutex
	firstInputErr  error // why Spec.Input was not sent whole, until a Write has reported it
	unfinishedLine int   // bytes that the terminal holds until their line ends

	mu      sync.Mutex
	state   State
	ending  Status
	changed chan struct{} // closed and replaced on new output, and at the exit
	cursor  [2]int64      // how far each log has been read
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (j *Job) pump(from *os.File, log *Log) {
	defer from.Close()
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for {
		n, err := from.Read(buffer[:])
		if n > 0 {
			_, _ = log.Write(buffer[:n])
			j.announce()
		}
		if err != nil {
			return
		}
	}
}

func (j *Job) announce() {
	j.mu.Lock()
	close(j.changed)
	j.changed = make(chan struct{})
	j.mu.Unlock()
	j.onChange(j.ID)
}

// supervise runs until the job's last process has gone.
func (j *Job) supervise() {
	p := j.process
	if j.Timeout > 0 {
		defer time.AfterFunc(j.Timeout, func() { j.end(TimedOut) }).Stop()
	}
	drained := make(chan struct{})
	go func() {
		var stderr sync.WaitGroup
		if p.Stderr != nil {
			stderr.Go(func() { j.pump(p.Stderr, j.Logs[1]) })
		}
		j.pump(p.Stdout, j.Logs[0])
		stderr.Wait()
		close(drained)
	}()

	exit := p.Wait()
	patience := time.Second
	if exit.Lingering {
		patience = lastOutput
	}
	select {
	case <-drained:
	case <-time.After(patience):
	}
	j.mu.Lock()
	ending := j.ending
	j.mu.Unlock()
	if ending != Exited || exit.Cause != "" {
		j.waitGone()
		if ending == Exited {
			ending = Stopped
		}
	}
	j.mu.Lock()
	j.state = State{Status: ending, ExitCode: exit.Code, Cause: exit.Cause, Lingering: exit.Lingering, Elapsed: time.Since(j.Started)}
	j.mu.Unlock()
	close(j.done)
	j.announce()

	<-p.Gone()
	if p.Stdin != nil {
		p.Stdin.Close()
	}
}

func (j *Job) end(why Status) {
	j.mu.Lock()
	if j.ending == Exited {
		j.ending = why
	}
	j.mu.Unlock()
	j.process.Stop()
}

// waitGone gives up on a process that is stuck in the kernel.
func (j *Job) waitGone() {
	select {
	case <-j.process.Gone():
	case <-time.After(5 * time.Second):
	}
}

// Stop ends the job and every process that it started, and waits for that.
func (j *Job) Stop() {
	j.end(Stopped)
	j.waitGone()
	select {
	case <-j.done:
	case <-time.After(2 * time.Second):
	}
}

// Done is closed once the job is no longer running.
func (j *Job) Done() <-chan struct{} { return j.done }

// NextEnd is Done for a running job. For one that has exited, it is closed once no process is left.
func (j *Job) NextEnd() <-chan struct{} {
	if j.State().Lingering {
		return j.process.Gone()
	}
	return j.done
}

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

func (s State) active() bool { return s.Status == Running || s.Lingering }

// Unread returns the output that no earlier call has, within budget bytes.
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

// Cursor gives the offsets at which Unread will start.
func (j *Job) Cursor() [2]int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.cursor
}

// Changed is closed at the next output, or at the exit.
func (j *Job) Changed() <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.changed
}

// WaitFor waits until the output past the given offsets matches, and reports
// whether it did before ctx or the job's last process ended.
func (j *Job) WaitFor(ctx context.Context, pattern *regexp.Regexp, from [2]int64) bool {
	const window, overlap = 1 << 20, 8 << 10
	for {
		changed, active := j.Changed(), j.State().active()
		for i, log := range j.Logs {
			for more := true; more; {
				to := min(log.Size(), from[i]+window)
				if to > from[i] && matches(pattern, log.Bytes(from[i], to)) {
					return true
				}
				if more = to == from[i]+window && ctx.Err() == nil; to-from[i] > 2*overlap {
					from[i] = log.lineStart(to-overlap, overlap)
				}
			}
		}
		if !active || ctx.Err() != nil {
			return false
		}
		gone := j.process.Gone()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-gone:
			<-j.done
		}
	}
}

// matches looks at output as it is shown, and at any text that was overwritten before it could be.
func matches(pattern *regexp.Regexp, raw []byte) bool {
	text, lost := fold(raw)
	return pattern.MatchString(text) || lost && pattern.MatchString(plain(raw))
}
