package server

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptrio/mcptrio/internal/shell/proxy"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

// offlineEnv keeps package managers from retrying a network that is not there.
var offlineEnv = []string{"CARGO_NET_OFFLINE=true", "npm_config_fetch_retries=0", "PIP_RETRIES=0"}

// openNetwork starts the relays and the proxy that the flags ask for. It passes to addNote what the model should hear of them.
func (r *runner) openNetwork(addNote func(string)) error {
	o := r.options
	if len(o.hosts)+len(o.hostPorts) == 0 && !o.network && r.level != confine.None {
		r.env = append(r.env, offlineEnv...)
	}
	// Programs bypass a proxy for the loopback, so a listed port of it is relayed.
	listedPorts, wholeLoopback := o.hosts.LoopbackPorts()
	if r.level.HasNamespaces() {
		inbound := slices.Concat(o.hostPorts, listedPorts)
		slices.Sort(inbound)
		for _, port := range slices.Compact(inbound) {
			listener, err := r.jail.Listen(port)
			if err != nil {
				return fmt.Errorf("cannot relay port %d into the sandbox: %w", port, err)
			}
			r.relay(listener, func() (net.Conn, error) { return net.Dial("tcp", "localhost:"+strconv.Itoa(port)) })
		}
		for _, port := range o.publish {
			if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err != nil {
				addNote(fmt.Sprintf("Port %d is not published, perhaps because another program or client has it: %v.", port, err))
			} else {
				r.relay(listener, func() (net.Conn, error) { return r.jail.Dial(port) })
			}
		}
	}
	if len(o.hosts) == 0 {
		return nil
	}
	return r.startProxy(wholeLoopback, addNote)
}

// startProxy serves the proxy inside the jail, and sets the variables that point programs to it.
// Programs are told to use it for the loopback only if every port of that is allowed.
func (r *runner) startProxy(wholeLoopback bool, addNote func(string)) error {
	listener, err := r.jail.Listen(0)
	if err != nil {
		return fmt.Errorf("cannot start the proxy: %w", err)
	}
	r.listeners = append(r.listeners, listener)
	p := &proxy.Proxy{
		Hosts: r.options.hosts, Upstream: http.ProxyFromEnvironment, Lookup: net.DefaultResolver.LookupNetIP,
		OnRefusal: func(reason string) { addNote("The proxy refused a connection: " + reason + ".") },
	}
	go p.Serve(listener)
	direct := "localhost,127.0.0.1,::1"
	if wholeLoopback {
		direct = ""
	}
	url := "http://" + listener.Addr().String()
	for name, value := range map[string]string{"http_proxy": url, "https_proxy": url, "all_proxy": url, "no_proxy": direct} {
		r.env = append(r.env, name+"="+value, strings.ToUpper(name)+"="+value)
	}
	r.env = append(r.env, "NODE_USE_ENV_PROXY=1")
	return nil
}

func (r *runner) relay(listener net.Listener, dial func() (net.Conn, error)) {
	r.listeners = append(r.listeners, listener)
	go proxy.Relay(listener, dial)
}
