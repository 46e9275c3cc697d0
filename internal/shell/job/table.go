package job

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

const (
	// maxActive is how many of a table's jobs may have processes at once.
	maxActive = 64
	// Finished jobs are forgotten, oldest first, beyond this number or this much output.
	maxFinished       = 100
	maxFinishedOutput = 256 << 20
)

// A Spec describes a job.
type Spec struct {
	Command string
	Dir     string
	Input   string // sent at once, followed by the end of input unless TTY is set
	TTY     bool
	Timeout time.Duration // 0 for none; it also ends processes left in the background
}

// A Table holds one client's jobs, and bounds how many may run and how many finished ones are kept.
// It is ready once SpoolDir is set, and is safe for concurrent use. [Table.Close] frees the jobs' output.
type Table struct {
	SpoolDir func() (string, error) // returns the folder for long output

	mu       sync.Mutex
	jobs     []*Job // newest first
	starting int    // jobs that count as active, though their processes have yet to start
}

// Start adds the process that run starts, unless too many jobs are active.
func (t *Table) Start(spec Spec, run func() (*confine.Process, error)) (*Job, error) {
	if !t.reserve() {
		return nil, fmt.Errorf("%d jobs are running, which is the limit: wait for one, or end one with stop_job", maxActive)
	}
	started := time.Now()
	process, err := run()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.starting--
	if err != nil {
		return nil, err
	}
	j := &Job{
		// Random, so that an ID from before a restart does not name another job.
		ID: strings.ToLower(rand.Text()[:8]), Spec: spec, Started: started,
		Logs:    [2]*Log{newLog(t.SpoolDir), newLog(t.SpoolDir)},
		process: process, takesInput: process.Stdin != nil && (spec.Input == "" || spec.TTY),
		state: State{Status: Running}, ending: Exited,
		done: make(chan struct{}), changed: make(chan struct{}),
	}
	if spec.Input != "" {
		j.Input = "" // it may be large, and the job is kept long after it ends
		j.sendFirstInput(spec.Input)
	}
	go j.supervise()
	t.jobs = slices.Insert(t.jobs, 0, j)
	t.forgetOldest()
	return j, nil
}

func (t *Table) reserve() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.active() >= maxActive {
		return false
	}
	t.starting++
	return true
}

func (t *Table) active() int {
	n := t.starting
	for _, j := range t.jobs {
		if j.State().active() {
			n++
		}
	}
	return n
}

// forgetOldest drops the finished jobs that are past the limits.
func (t *Table) forgetOldest() {
	var kept []*Job
	var count, output int64
	for _, j := range t.jobs {
		if !j.State().active() {
			count++
			output += min(j.Logs[0].Size(), keptHead+keptTail) + min(j.Logs[1].Size(), keptHead+keptTail)
			if count > maxFinished || output > maxFinishedOutput {
				j.discard()
				continue
			}
		}
		kept = append(kept, j)
	}
	t.jobs = kept
}

func (j *Job) discard() {
	j.Logs[0].close()
	j.Logs[1].close()
}

// Find returns the job with an ID, or an error that tells the model how to find one.
func (t *Table) Find(id string) (*Job, error) {
	for _, j := range t.List() {
		if j.ID == id {
			return j, nil
		}
	}
	return nil, fmt.Errorf("there is no job %.100q; list_jobs shows those that are kept", id)
}

// List returns the jobs, newest first.
func (t *Table) List() []*Job {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.jobs)
}

// Busy reports whether any job has a process left.
func (t *Table) Busy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.active() > 0
}

// Close discards all output. The jobs end with their jail.
func (t *Table) Close() {
	for _, j := range t.List() {
		j.discard()
	}
}
