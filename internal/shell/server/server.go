// Package server is mcp-shell. It has the flags, the tools, one to a file, and the resources and the prompt.
//
// To see how a command is confined, start at run_command.go. A call is checked against the
// command rules, and then goes to the caller's client (client.go). That runs it in a runner (runner.go),
// which is a [confine.Jail] with the network access that the flags allow (network.go). The process becomes
// a [job.Job], whose state and output make the result (result.go). If the output shows that the sandbox
// stopped the command, the result names the rule and the flag (diagnose.go).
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

// A server is the state of one mcp-shell. Its options are fixed once it is open, and from then
// on requests use it concurrently. Closing it ends every client's commands.
type server struct {
	options
	grants    *access.Grants
	maxOutput int
	oneCall   bool // the server ends after one call, as in "mcp-shell call"

	mu        sync.Mutex
	clients   map[string]*client // by the caller's name
	bestLevel confine.Level      // the best that any jail has had
}

// Definition describes mcp-shell.
func Definition() serve.Definition {
	s := &server{clients: map[string]*client{}}
	return serve.Definition{
		Name:    "mcp-shell",
		Summary: "Run shell commands, confined to allowed folders",
		Example: "mcp-shell install claude-desktop ~/project\n" +
			"mcp-shell call run_command 'command=git status' -- ~/project\n" +
			"mcp-shell --allow-host example.com --ask-command 'git push' ~/project",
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
	s.grants, err = s.policy.Open(config)
	if err != nil {
		return nil, err
	}
	s.maxOutput, s.oneCall = config.MaxOutput, config.OneCall
	s.grants.OnReplace = func(old, _ *sandbox.Sandbox) {
		for _, c := range s.allClients() {
			c.closeRunnerIf(func(r *runner) bool { return r.box == old })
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
		Ready:         fmt.Sprintf("%s; confinement at least %s", s.grants, s.minLevel),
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
	if s.clients[name] == nil {
		s.clients[name] = &client{name: name, jobs: &job.Table{SpoolDir: stateDir}}
	}
	return s.clients[name]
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
			c.closeRunnerIf(func(*runner) bool { return true })
			c.jobs.Close()
		})
	}
	closing.Wait()
	return nil
}
