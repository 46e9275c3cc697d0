package server

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptrio/mcptrio/internal/shell/proxy"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

// A cell is one client's jail, with the ways in and out that the flags open.
type cell struct {
	box       *sandbox.Sandbox
	jail      *confine.Jail
	shell     string
	env       []string
	listeners []net.Listener
}

// failFast keeps package managers from retrying a network that is not there.
var failFast = []string{"CARGO_NET_OFFLINE=true", "npm_config_fetch_retries=0", "PIP_RETRIES=0"}

func (s *server) newCell(c *client, box *sandbox.Sandbox) (*cell, error) {
	jail, err := s.startJail(c.name, box)
	if err != nil {
		return nil, fmt.Errorf("The command was not run: %w", err)
	}
	shell, err := findShell(s.shell)
	if err != nil {
		jail.Close()
		return nil, err
	}
	open := &cell{box: box, jail: jail, shell: shell, env: []string{"SHELL=" + shell}}
	if err := s.connect(c, open); err != nil {
		open.close()
		return nil, fmt.Errorf("The command was not run: %w", explainFault(err))
	}
	return open, nil
}

func (s *server) startJail(owner string, box *sandbox.Sandbox) (*confine.Jail, error) {
	dir, err := stateDir()
	if err != nil {
		return nil, explainFault(err)
	}
	jail, err := confine.Start(confine.Config{Sandbox: box, Least: s.least, Network: s.network, Programs: candidateShells(s.shell), StateDir: dir, Owner: owner})
	if err != nil {
		return nil, explainFault(err)
	}
	report := jail.Report()
	s.mu.Lock()
	s.reached = max(s.reached, report.Level)
	reached := s.reached
	s.mu.Unlock()
	switch {
	case report.Level < reached: // a passing shortage must not open the sandbox
		err = fmt.Errorf("confinement level %q worked before, but not now (%w); try again, or restart the server", reached, report.Cause)
	case report.Level != confine.Full && s.networkFlag() != "":
		err = fmt.Errorf("confinement level %q cannot open only a part of the network; leave out %s, or use --network for all of it", report.Level, s.networkFlag())
	default:
		return jail, nil
	}
	jail.Close()
	return nil, err
}

// connect starts the proxy and the relays.
func (s *server) connect(c *client, open *cell) error {
	if len(s.hosts)+len(s.hostPorts) == 0 && !s.network && open.jail.Report().Level != confine.None {
		open.env = append(open.env, failFast...)
	}
	// Programs bypass a proxy for the loopback, so a listed port of it is relayed.
	listedPorts, wholeLoopback := s.hosts.LoopbackPorts()
	if open.jail.Report().Level.HasNamespaces() {
		for _, port := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.hostPorts, listedPorts)))) {
			listener, err := open.jail.Listen(port)
			if err != nil {
				return fmt.Errorf("cannot relay port %d into the sandbox: %w", port, err)
			}
			open.relay(listener, func() (net.Conn, error) { return net.Dial("tcp", "localhost:"+strconv.Itoa(port)) })
		}
		for _, port := range s.publish {
			if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err != nil {
				c.note(fmt.Sprintf("Port %d is not published, perhaps because another program or client has it: %v.", port, err))
			} else {
				open.relay(listener, func() (net.Conn, error) { return open.jail.Dial(port) })
			}
		}
	}
	if len(s.hosts) == 0 {
		return nil
	}
	listener, err := open.jail.Listen(0)
	if err != nil {
		return fmt.Errorf("cannot start the proxy: %w", err)
	}
	open.listeners = append(open.listeners, listener)
	p := &proxy.Proxy{
		Hosts: s.hosts, Upstream: http.ProxyFromEnvironment, Lookup: net.DefaultResolver.LookupNetIP,
		OnRefusal: func(reason string) { c.note("The proxy refused a connection: " + reason + ".") },
	}
	go p.Serve(listener)
	direct := "localhost,127.0.0.1,::1"
	if wholeLoopback {
		direct = ""
	}
	url := "http://" + listener.Addr().String()
	for name, value := range map[string]string{"http_proxy": url, "https_proxy": url, "all_proxy": url, "no_proxy": direct} {
		open.env = append(open.env, name+"="+value, strings.ToUpper(name)+"="+value)
	}
	open.env = append(open.env, "NODE_USE_ENV_PROXY=1")
	return nil
}

func (c *cell) relay(listener net.Listener, dial func() (net.Conn, error)) {
	c.listeners = append(c.listeners, listener)
	go proxy.Relay(listener, dial)
}

func (c *cell) close() {
	for _, listener := range c.listeners {
		listener.Close()
	}
	c.jail.Close()
}
