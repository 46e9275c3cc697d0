// Package server is mcp-shell: its flags, and one file for each tool.
package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/internal/access"
	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type server struct {
	options
	grants    *access.Grants
	maxOutput int
	oneCall   bool
	approvals approvals

	mu      sync.Mutex
	clients map[string]*client // by the caller's name
	reached confine.Level      // the best that a jail has had
}

// Definition describes mcp-shell.
func Definition() serve.Definition {
	s := &server{clients: map[string]*client{}}
	return serve.Definition{
		Name:         "mcp-shell",
		Summary:      "Run shell commands, confined to allowed folders",
		Instructions: "Runs commands in a sandbox. When the sandbox stops one, the result's notes say which flag the user can add.",
		TakesFolders: true,
		Flags:        s.declare,
		Open:         s.open,
	}
}

func (s *server) open(config serve.Config) (_ *serve.Service, err error) {
	if err := s.parse(); err != nil {
		return nil, err
	}
	if s.grants, err = s.policy.Open(config); err != nil {
		return nil, err
	}
	s.maxOutput, s.oneCall = config.MaxOutput, config.OneCall
	s.grants.OnReplace = func(old, _ *sandbox.Sandbox) {
		for _, c := range s.allClients() {
			c.closeCell(func(open *cell) bool { return open.box == old })
		}
	}
	return &serve.Service{
		Tools:         []tool.Tool{s.runCommandTool(), s.readJobTool(), s.writeJobTool(), s.stopJobTool(), s.listJobsTool()},
		Prompts:       []mcpserver.ServerPrompt{s.diagnosePrompt()},
		Templates:     []mcpserver.ServerResourceTemplate{s.outputTemplate()},
		ListResources: s.listOutputs,
		Complete:      s.completeJobID,
		Watch:         s.watchOutput,
		Access:        jobAccess,
		RootsChanged:  s.grants.RootsChanged,
		Ready:         fmt.Sprintf("%s; confinement at least %s", s.grants, s.least),
		Check:         func(context.Context) []serve.Finding { return append(s.grants.Check(), s.checkConfinement()...) },
		Busy:          func() bool { return slices.ContainsFunc(s.allClients(), func(c *client) bool { return c.jobs.Busy() }) },
		Close:         s.close,
	}, nil
}

// client returns the state of whoever made a request. Clients share nothing but the folders.
func (s *server) client(ctx context.Context) *client {
	name := tool.CallerFrom(ctx).Name
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.clients[name]
	if c == nil {
		c = &client{name: name, jobs: &job.Table{SpoolDir: stateDir}}
		s.clients[name] = c
	}
	return c
}

func (s *server) allClients() []*client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.clients))
}

func (s *server) close() error {
	var closing sync.WaitGroup
	for _, c := range s.allClients() {
		closing.Go(func() {
			c.closeCell(func(*cell) bool { return true })
			c.jobs.Close()
		})
	}
	closing.Wait()
	return nil
}
