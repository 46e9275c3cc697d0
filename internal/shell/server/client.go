package server

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

const (
	// maxIdleCells bounds the helper processes of clients that are running nothing.
	maxIdleCells = 32
	maxNotes     = 5
)

func stateDir() (string, error) { return serve.StateDir("shell") }

// A client has jobs, and a cell in which they run.
type client struct {
	name string
	jobs *job.Table

	mu   sync.Mutex // held while the cell is built
	cell *cell

	notesMu sync.Mutex
	notes   []string // for the next result
}

// start runs a command in the client's cell, building that anew if it is missing or has died.
func (s *server) start(c *client, box *sandbox.Sandbox, script string, command confine.Command) (*confine.Process, error) {
	for attempt := 1; ; attempt++ {
		open, err := s.cellFor(c, box)
		if err != nil {
			return nil, err
		}
		next := command
		next.Args, next.Env = shellArgs(open.shell, script), slices.Concat(open.env, s.env, command.Env)
		process, err := open.jail.Run(next)
		if err == nil {
			return process, nil
		}
		if !errors.Is(err, confine.ErrBroken) || attempt == 2 {
			return nil, fmt.Errorf("The command was not run: %w", explainFault(err))
		}
		c.closeCell(func(current *cell) bool { return current == open })
		c.note("The sandbox had to be built anew: its earlier processes and temporary files are gone.")
	}
}

func (s *server) cellFor(c *client, box *sandbox.Sandbox) (_ *cell, err error) {
	c.closeCell(func(open *cell) bool { return open.box != box })
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cell == nil {
		go s.closeIdleCells(c)
		c.cell, err = s.newCell(c, box)
	}
	return c.cell, err
}

func (s *server) closeIdleCells(except *client) {
	idle := 0
	for _, c := range s.allClients() {
		c.closeCell(func(*cell) bool {
			if c == except || c.jobs.Busy() {
				return false
			}
			idle++
			return idle >= maxIdleCells
		})
	}
}

// closeCell ends the client's cell, with all its processes, if it meets the condition.
func (c *client) closeCell(condition func(*cell) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cell != nil && condition(c.cell) {
		c.cell.close()
		c.cell = nil
	}
}

func (c *client) currentCell() *cell {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cell
}

func (c *client) note(text string) {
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
