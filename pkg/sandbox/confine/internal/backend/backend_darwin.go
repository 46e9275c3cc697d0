package backend

import (
	_ "embed"
	"fmt"
	"os/exec"
	"strings"
	"syscall"

	"github.com/mcptrio/mcptrio/internal/platform/subprocess"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

//go:embed base.sb
var baseProfile string

// Levels are those that this system may have, best first.
var Levels = []spec.Level{spec.Full, spec.None}

func startHelper(cmd *exec.Cmd, _ spec.Spec) error { return cmd.Start() }

// A confiner starts each command under sandbox-exec, with a profile that holds the latest restrictions.
// A command keeps the profile that it started with.
type confiner struct {
	spec         spec.Spec
	restrictions []spec.Restriction
}

func newConfiner(s spec.Spec) (process.Confiner, error) { return &confiner{spec: s}, nil }

func (c *confiner) Restrict(restrictions []spec.Restriction) error {
	c.restrictions = restrictions
	return nil
}

func (c *confiner) Spawn(args []string, attr *syscall.ProcAttr) (int, error) {
	if c.spec.Level == spec.Full {
		args = append(c.sandboxExec(), args...)
	}
	return syscall.ForkExec(args[0], args, attr)
}

// sandboxExec returns the words that go before a command's own. It gives paths as parameters,
// so that no name is read as part of the profile. In a profile, the last rule that matches decides.
func (c *confiner) sandboxExec() []string {
	args := []string{"/usr/bin/sandbox-exec"}
	var profile strings.Builder
	profile.WriteString(baseProfile)
	rule := func(action, match, path string) {
		name := fmt.Sprint("PATH", len(args))
		args = append(args, "-D"+name+"="+path)
		fmt.Fprintf(&profile, "(%s (%s (param %q)))\n", action, match, name)
	}
	rule("allow file-read*", "literal", subprocess.Executable()) // for the canary
	for _, g := range c.spec.Grants {
		rule("allow file-read* file-write*", "subpath", g.Path)
		if !g.Write {
			rule("deny file-write*", "subpath", g.Path)
		}
	}
	deny := func(r spec.Restriction) {
		switch r.Kind {
		case spec.Pinned:
			rule("deny file-write-unlink", "literal", r.Path)
		case spec.ReadOnly, spec.Absent:
			rule("deny file-write*", "subpath", r.Path)
		case spec.Masked:
			rule("deny file-read* file-write*", "subpath", r.Path)
			rule("allow file-read-metadata", "subpath", r.Path)
		}
	}
	for _, r := range c.restrictions {
		deny(r)
	}
	// The jail's own folders may lie inside a masked one, and hold restricted paths themselves.
	for _, own := range c.spec.Grants {
		if own.Own {
			rule("allow file-read* file-write* network-bind network-outbound", "subpath", own.Path)
			for _, r := range c.restrictions {
				if sandbox.Contains(own.Path, r.Path) {
					deny(r)
				}
			}
		}
	}
	if c.spec.Network {
		profile.WriteString(networkProfile)
	}
	return append(args, "-p", profile.String(), "--")
}

const networkProfile = `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

func gaps(spec.Spec) []string {
	return []string{
		"the host's loopback is shared, so its local services can be reached",
		"files outside show their sizes and times",
		"a process that starts its own session is not ended with its job",
	}
}
