package server

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/internal/fs/follow"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

// live is the state of resources, prompts and watching.
type live struct {
	poll      bool
	maxOutput int
	journals  follow.Journals

	mu     sync.Mutex
	source follow.Source
	// rootsInDoubt is closed, and replaced, when the client's roots have or may have changed.
	rootsInDoubt chan struct{}
}

func (l *live) declareFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&l.poll, "poll", false, "look for changes about once a second instead of relying on the system's events")
}

func (s *server) offerLive(offer *serve.Service, config serve.Config) {
	l := &s.live
	l.maxOutput, l.rootsInDoubt = config.MaxOutput, make(chan struct{})
	offer.Tools = append(offer.Tools, s.waitForChangesTool())
	offer.Prompts, offer.Complete = s.prompts(), s.complete
	offer.Templates, offer.ListResources = append(offer.Templates, s.fileTemplate()), s.listResources
	offer.Watch, offer.WatchList = s.watchResource, s.watchResourceList

	rootsChanged, replaced, check := offer.RootsChanged, s.grants.OnReplace, offer.Check
	offer.RootsChanged = func() {
		rootsChanged()
		l.doubtRoots()
	}
	s.grants.OnReplace = func(old, next *sandbox.Sandbox) {
		l.journals.Clear()
		l.doubtRoots()
		replaced(old, next)
	}
	offer.Check = func(ctx context.Context) []serve.Finding {
		return append(check(ctx), l.check(s.grants.Fixed())...)
	}
}

// sourceFor returns a sandbox with its watcher. Only the latest sandbox is of any further use.
func (l *live) sourceFor(box *sandbox.Sandbox) follow.Source {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.source.Box != box {
		l.source = follow.Source{Box: box, Watcher: watch.New(box, watch.Options{Poll: l.poll})}
	}
	return l.source
}

func (l *live) doubtRoots() {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.rootsInDoubt)
	l.rootsInDoubt = make(chan struct{})
}

func (l *live) nextDoubt() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.rootsInDoubt
}

// ampleWatches is enough for a tree the size of Linux's, which has 5,000 folders.
const ampleWatches = 6_000

// check says how changes will be noticed. Polling is slower but loses nothing, so none of this is a fault.
func (l *live) check(box *sandbox.Sandbox) []serve.Finding {
	const subject = "watching"
	if l.poll {
		return []serve.Finding{{Subject: subject, Detail: "by polling, as --poll asks"}}
	}
	var findings []serve.Finding
	if budget := watch.Budget(); budget > 0 {
		limit := serve.Finding{Subject: subject, Detail: fmt.Sprintf("by the system's events up to %d watches, by polling past that", budget)}
		if runtime.GOOS == "linux" && budget < ampleWatches {
			limit.Remedy = "for large trees, raise the limit: sudo sysctl fs.inotify.max_user_watches=524288"
		}
		findings = append(findings, limit)
	}
	if box == nil {
		return findings
	}
	for _, root := range box.Roots() {
		if dir, err := box.OpenDir(root.Path); err == nil {
			if kind := watch.WhyPolled(dir); kind != "" {
				findings = append(findings, serve.Finding{Subject: subject, Detail: fmt.Sprintf("%s is polled, since it is on %s", tool.OneLine(root.Path), kind)})
			}
			_ = dir.Close()
		}
	}
	return findings
}
