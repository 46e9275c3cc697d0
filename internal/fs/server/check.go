package server

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

// check examines the folders, the history and the means of watching, for the doctor and install commands.
func (s *server) check(context.Context) []serve.Finding {
	return slices.Concat(s.grants.Check(), s.checkInterruptions(), s.checkWatching())
}

// checkInterruptions reports the changes that were interrupted. They are no fault of the configuration.
func (s *server) checkInterruptions() (findings []serve.Finding) {
	found, err := s.engine.Interruptions(s.grants.Fixed())
	if err != nil {
		return []serve.Finding{{Subject: "history", Detail: "cannot be read: " + err.Error()}}
	}
	for _, interruption := range found {
		state, advice := describeInterruption(interruption)
		findings = append(findings, serve.Finding{Subject: "history", Detail: "the " + state, Remedy: advice})
	}
	return findings
}

// ampleWatches is enough for a tree the size of Linux's, which has 5,000 folders.
const ampleWatches = 6_000

// checkWatching says how changes will be noticed. Polling is slower but loses nothing, so none of this is a fault.
func (s *server) checkWatching() (findings []serve.Finding) {
	const subject = "watching"
	if s.poll {
		return []serve.Finding{{Subject: subject, Detail: "by polling, as --poll asks"}}
	}
	if budget := watch.Budget(); budget > 0 {
		limit := serve.Finding{Subject: subject, Detail: fmt.Sprintf("by the system's events up to %d watches, by polling past that", budget)}
		if runtime.GOOS == "linux" && budget < ampleWatches {
			limit.Remedy = "for large trees, raise the limit: sudo sysctl fs.inotify.max_user_watches=524288"
		}
		findings = append(findings, limit)
	}
	box := s.grants.Fixed()
	if box == nil {
		return findings
	}
	for _, root := range box.Roots() {
		dir, err := box.OpenDir(root.Path)
		if err != nil {
			continue
		}
		if kind := watch.WhyPolled(dir); kind != "" {
			findings = append(findings, serve.Finding{Subject: subject, Detail: fmt.Sprintf("%s is polled, since it is on %s", tool.OneLine(root.Path), kind)})
		}
		_ = dir.Close()
	}
	return findings
}
