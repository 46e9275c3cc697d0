package server

import (
	"errors"
	"slices"
	"sync"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

const (
	// maxIdleRunners bounds the helper processes of clients that are running nothing.
	maxIdleRunners = 32
	maxNotes       = 5
)

func stateDir() (string, error) { return serve.StateDir("shell") }

// A client holds one caller's jobs and the runner in which they run. It is made at the caller's first
// request, lasts as long as the server, and is safe for concurrent use. Its runner may be closed
// sooner, when the roots change or too many are idle, and the next command then makes a new one.
type client struct {
	name string
	jobs *job.Table

	mu     sync.Mutex // held while the runner is made
	runner *runner    // nil if there is none

	notesMu sync.Mutex
	notes   []string // for the next result
}

// start runs a script in the client's runner. If the runner's jail has died, it tries once more with a new one.
func (s *server) start(c *client, box *sandbox.Sandbox, script string, command confine.Command) (*confine.Process, error) {
	for attempt := 1; ; attempt++ {
		r, err := s.runnerFor(c, box)
		if err != nil {
			return nil, err
		}
		process, err := r.run(script, command)
		if err == nil {
			return process, nil
		}
		if !errors.Is(err, confine.ErrBroken) || attempt == 2 {
			return nil, notRun(explainFault(err))
		}
		c.closeRunnerIf(func(current *runner) bool { return current == r })
		c.addNote("The sandbox had to be built anew: its earlier processes and temporary files are gone.")
	}
}

// runnerFor returns the client's runner, and makes a new one unless it has one for this sandbox.
func (s *server) runnerFor(c *client, box *sandbox.Sandbox) (_ *runner, err error) {
	c.closeRunnerIf(func(r *runner) bool { return r.box != box })
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.runner == nil {
		go s.closeIdleRunners(c)
		c.runner, err = s.newRunner(c, box)
	}
	return c.runner, err
}

func (s *server) closeIdleRunners(except *client) {
	idle := 0
	for _, c := range s.allClients() {
		c.closeRunnerIf(func(*runner) bool {
			if c == except || c.jobs.Busy() {
				return false
			}
			idle++
			return idle >= maxIdleRunners
		})
	}
}

// closeRunnerIf ends the client's runner, with all its processes, if it meets the condition.
func (c *client) closeRunnerIf(condition func(*runner) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.runner != nil && condition(c.runner) {
		c.runner.close()
		c.runner = nil
	}
}

// currentRunner returns nil if the client has no runner.
func (c *client) currentRunner() *runner {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.runner
}

// addNote keeps a note for the client's next result.
func (c *client) addNote(text string) {
	c.notesMu.Lock()
	defer c.notesMu.Unlock()
	if len(c.notes) < maxNotes && !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

func (c *client) takeNotes() (notes []string) {
	c.notesMu.Lock()
	defer c.notesMu.Unlock()
	notes, c.notes = c.notes, nil
	return notes
}
