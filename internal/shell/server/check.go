package server

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

// checkConfinement returns the findings that doctor and install show. It builds a jail as the first command would.
func (s *server) checkConfinement() []serve.Finding {
	shell, err := findShell(s.shell)
	if err != nil {
		shell = err.Error()
	}
	findings := []serve.Finding{{Subject: "shell", Detail: shell, Fault: err != nil}}
	for _, name := range s.unsetEnv {
		findings = append(findings, serve.Finding{
			Subject: "--env", Detail: name + " is not set for the server, so commands do not get it",
			Remedy: "give --env " + name + "=VALUE, or set it in the host's entry for this server",
		})
	}
	finding := serve.Finding{Subject: "confinement"}
	report, err := s.tryJail()
	if low, ok := errors.AsType[*confine.LevelError](err); ok {
		report = low.Report
		finding.Fault = true
		finding.Consent = []string{"--confine", report.Level.String()}
		finding.Remedy = "accept that with --confine " + report.Level.String()
		if report.Level == confine.Reduced {
			finding.Remedy += ", or let the server create user namespaces (on Ubuntu, by an AppArmor profile)"
		}
	} else if err != nil {
		return append(findings, serve.Finding{Subject: "confinement", Detail: err.Error(), Fault: true})
	}
	finding.Detail = report.Level.String()
	if report.Cause != nil {
		finding.Detail += fmt.Sprintf(" (%v)", report.Cause)
	}
	if len(report.Gaps) > 0 {
		finding.Detail += ": " + strings.Join(report.Gaps, "; ")
	}
	return append(findings, finding)
}

func (s *server) tryJail() (confine.Report, error) {
	box := s.grants.Fixed()
	if box == nil { // the client's roots are not known here
		dir, err := os.MkdirTemp("", "mcptrio-")
		if err != nil {
			return confine.Report{}, err
		}
		defer os.RemoveAll(dir)
		box, err = sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: dir}}})
		if err != nil {
			return confine.Report{}, err
		}
	}
	jail, err := s.startJail("", box)
	if err != nil {
		return confine.Report{}, err
	}
	defer jail.Close()
	return jail.Report(), nil
}
