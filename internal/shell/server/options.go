package server

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/internal/access"
	"github.com/mcptrio/mcptrio/internal/shell/proxy"
	"github.com/mcptrio/mcptrio/internal/shell/rules"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// options holds the flags as given, and then what parse makes of them.
type options struct {
	policy               access.Flags
	shell, confine       string
	network              bool
	publish, hostPorts   []int
	allowHosts, envFlags []string
	allow, ask, deny     []string

	minLevel confine.Level
	hosts    proxy.Hosts
	rules    *rules.Set
	env      []string // --env as NAME=VALUE
	unsetEnv []string // names given to --env that the server does not have
}

func (o *options) declare(flags *pflag.FlagSet) {
	o.policy.Declare(flags)
	flags.StringVar(&o.confine, "confine", "full", "least confinement `level` accepted: full, reduced or none")
	flags.StringVar(&o.shell, "shell", "", "`program` that runs commands (default bash or sh; PowerShell on Windows)")
	flags.StringArrayVar(&o.envFlags, "env", nil, "give commands this variable: `NAME[=VALUE]`, the server's own value if none is given (repeatable)")
	flags.StringArrayVar(&o.allowHosts, "allow-host", nil, "let commands reach `NAME[:PORT]` through the proxy; *.example.com and address ranges work too (repeatable)")
	flags.BoolVar(&o.network, "network", false, "give commands the whole network")
	flags.IntSliceVar(&o.publish, "publish", nil, "make this `port` of the sandbox reachable on this machine's loopback (repeatable)")
	flags.IntSliceVar(&o.hostPorts, "host-port", nil, "make this `port` of this machine's loopback reachable in the sandbox (repeatable)")
	flags.StringArrayVar(&o.allow, "allow-command", nil, "run only commands that start with such a `prefix` (repeatable)")
	flags.StringArrayVar(&o.ask, "ask-command", nil, "ask the user before a command with this `prefix` (repeatable)")
	flags.StringArrayVar(&o.deny, "deny-command", nil, "refuse commands with this `prefix`, such as 'git push' (repeatable)")
	serve.GroupFlags(flags, "How commands run", "confine", "shell", "env")
	serve.GroupFlags(flags, "Network", "allow-host", "network", "publish", "host-port")
	serve.GroupFlags(flags, "Command rules", "allow-command", "ask-command", "deny-command")
}

func (o *options) parse() (err error) {
	o.minLevel, err = confine.ParseLevel(o.confine)
	if err != nil {
		return fmt.Errorf("--confine: %w", err)
	}
	o.hosts, err = proxy.ParseHosts(o.allowHosts)
	if err != nil {
		return fmt.Errorf("--allow-host: %w", err)
	}
	o.rules, err = rules.New(o.allow, o.ask, o.deny)
	if err != nil {
		return err
	}
	if o.network && o.networkFlag() != "" {
		return fmt.Errorf("--network opens the whole network, so %s would limit nothing; give one or the other", o.networkFlag())
	}
	for _, port := range slices.Concat(o.publish, o.hostPorts) {
		if port < 1 || port > 65535 {
			return fmt.Errorf("%d is not a port: give one from 1 to 65535", port)
		}
		if slices.Contains(o.publish, port) && slices.Contains(o.hostPorts, port) {
			return fmt.Errorf("port %d is given to both --publish and --host-port, which would relay it in a circle", port)
		}
	}
	for _, setting := range o.envFlags {
		name, _, hasValue := strings.Cut(setting, "=")
		if name == "" {
			return errors.New("--env needs a name: give NAME or NAME=VALUE")
		}
		if hasValue {
			o.env = append(o.env, setting)
		} else if value, ok := os.LookupEnv(name); ok {
			o.env = append(o.env, name+"="+value)
		} else {
			o.unsetEnv = append(o.unsetEnv, name)
		}
	}
	return nil
}

// networkFlag names a flag that opens a part of the network, or is "" if none does.
func (o *options) networkFlag() string {
	switch {
	case len(o.hosts) > 0:
		return "--allow-host"
	case len(o.publish) > 0:
		return "--publish"
	case len(o.hostPorts) > 0:
		return "--host-port"
	}
	return ""
}

// hints returns the hints of the tools that can make a command act: run_command and write_job.
func (o *options) hints() tool.Hints {
	openWorld := o.network || o.networkFlag() != "" || o.minLevel == confine.None
	harmless := o.policy.ReadOnly && o.minLevel == confine.Full && !openWorld
	return tool.Hints{ReadOnly: harmless, Destructive: !harmless, OpenWorld: openWorld}
}
