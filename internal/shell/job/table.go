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
	// MaxActive is how many of a table's jobs may have processes at once.
	MaxActive = 64
	// Finished jobs are forgotten, oldest first, beyond this number or this much output.
	maxFinished       = 100
	maxFinishedOutput = 256 << 20
)

// Spec describes a job to whoever follows it.
type Spec struct {
	Command string
	Dir     string
	Input   string // sent at once, followed by the end of input unless TTY is set
	TTY     bool
	Timeout time.Duration // 0 for none; it also ends processes left in the background
}

// Table holds one client's jobs.
type Table struct {
	SpoolDir func() (string, error)
	OnChange func(id string) // called on new output and at the exit

	mu       sync.Mutex
	jobs     []*Job // oldest first
	starting int
}

// Start adds the process that run starts, unless too many jobs are active.
func (t *Table) Start(spec Spec, run func() (*confine.Process, error)) (*Job, error) {
	if !t.reserve() {
		return nil, fmt.Errorf("%d jobs are running, which is the limit: wait for one, or end one with stop_job", MaxActive)
	}
	started := time.Now()
	process, err := run()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.starting--; err != nil {
		return nil, err
	}
	j := &Job{
		// Random, so that an ID from before a restart does not name another job.
		ID: strings.ToLower(rand.Text()[:8]), Spec: spec, Started: started,
		Logs:    [2]*Log{newLog(t.SpoolDir), newLog(t.SpoolDir)},
		process: process, onChange: t.OnChange,
		state: State{Status: Running}, ending: Exited,
		done: make(chan struct{}), changed: make(chan struct{}),
	}
	j.Input, j.takesInput = "", process.Stdin != nil && (spec.Input == "" || spec.TTY)
	if spec.Input != "" {
		j.sendFirstInput(spec.Input)
	}
	go j.supervise()
	t.jobs = append(t.jobs, j)
	t.forgetOldest()
	return j, nil
}

func (t *Table) reserve() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.active() >= MaxActive {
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

func (t *Table) forgetOldest() {
	var count, output int64
	for i, j := range slices.Backward(t.jobs) {
		if j.State().active() {
			continue
		}
		count++
		for _, log := range j.Logs {
			output += min(log.Size(), keptHead+keptTail)
		}
		if count > maxFinished || output > maxFinishedOutput {
			j.discard()
			t.jobs = slices.Delete(t.jobs, i, i+1)
		}
	}
}

func (j *Job) discard() {
	j.Logs[0].close()
	j.Logs[1].close()
}

// Find returns the job with an ID, or nil.
func (t *Table) Find(id string) *Job {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.jobs, func(j *Job) bool { return j.ID == id }); i >= 0 {
		return t.jobs[i]
	}
	return nil
}

// List returns the jobs, oldest first.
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
