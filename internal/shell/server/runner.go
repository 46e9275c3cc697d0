package server

import (
	"fmt"
	"net"
	"slices"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

// A runner runs one client's scripts. It is a jail together with the shell, the variables
// and the network access that the flags ask for. A client's first command makes it, and it
// does not change after that, so any goroutine may use it. Closing it ends all its processes.
type runner struct {
	options   *options
	box       *sandbox.Sandbox
	jail      *confine.Jail
	level     confine.Level
	shell     string
	env       []string
	listeners []net.Listener // of the proxy and the relays
}

func (s *server) newRunner(c *client, box *sandbox.Sandbox) (*runner, error) {
	jail, err := s.startJail(c.name, box)
	if err != nil {
		return nil, notRun(err)
	}
	shell, err := findShell(s.shell)
	if err != nil {
		jail.Close()
		return nil, err
	}
	r := &runner{options: &s.options, box: box, jail: jail, level: jail.Report().Level, shell: shell, env: []string{"SHELL=" + shell}}
	if err := r.openNetwork(c.addNote); err != nil {
		r.close()
		return nil, notRun(explainFault(err))
	}
	return r, nil
}

func notRun(err error) error { return fmt.Errorf("The command was not run: %w", err) }

// startJail returns a jail that honours every flag, and whose level is no lower than that of any jail before it.
func (s *server) startJail(owner string, box *sandbox.Sandbox) (*confine.Jail, error) {
	dir, err := stateDir()
	if err != nil {
		return nil, explainFault(err)
	}
	jail, err := confine.Start(confine.Config{Sandbox: box, Least: s.minLevel, Network: s.network, Programs: candidateShells(s.shell), StateDir: dir, Owner: owner})
	if err != nil {
		return nil, explainFault(err)
	}
	if err := s.checkLevel(jail.Report()); err != nil {
		jail.Close()
		return nil, err
	}
	return jail, nil
}

func (s *server) checkLevel(report confine.Report) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if report.Level < s.bestLevel { // a passing shortage must not weaken the sandbox
		return fmt.Errorf("confinement level %q worked before, but not now (%w); try again, or restart the server", s.bestLevel, report.Cause)
	}
	s.bestLevel = report.Level
	if flag := s.networkFlag(); flag != "" && report.Level != confine.Full {
		return fmt.Errorf("confinement level %q cannot open only a part of the network; leave out %s, or use --network for all of it", report.Level, flag)
	}
	return nil
}

// run starts a script in the shell. The command's variables override those of --env, which override the runner's own.
func (r *runner) run(script string, command confine.Command) (*confine.Process, error) {
	command.Args = shellArgs(r.shell, script)
	command.Env = slices.Concat(r.env, r.options.env, command.Env)
	return r.jail.Run(command)
}

func (r *runner) close() {
	for _, listener := range r.listeners {
		listener.Close()
	}
	r.jail.Close()
}
