package server

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// updateInterval gathers a chatty job's output into one notification.
const updateInterval = 50 * time.Millisecond

func outputURI(id string) string { return "job://" + id + "/output" }

func (c *client) jobAt(uri string) (*job.Job, error) {
	id := strings.TrimSuffix(strings.TrimPrefix(uri, "job://"), "/output")
	if outputURI(id) != uri {
		return nil, fmt.Errorf("%.200q is not of the form job://JOB_ID/output", uri)
	}
	return c.job(id)
}

// transcript is a job's status and output from the start, with its notes.
func transcript(r result, j *job.Job, maxOutput int) string {
	r.setOutput(j.All(r.budget(maxOutput)))
	return r.Text().Text + strings.Join(r.Notes, "\n")
}

func (s *server) outputTemplate() mcpserver.ServerResourceTemplate {
	return mcpserver.ServerResourceTemplate{
		Template: mcp.NewResourceTemplate(outputURI("{job_id}"), "Job output",
			mcp.WithTemplateDescription("A job's status and output"), mcp.WithTemplateMIMEType("text/plain")),
		Handler: func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			uri := request.Params.URI
			j, err := s.client(ctx).jobAt(uri)
			if err != nil {
				return nil, serve.ResourceError(ctx, uri, err)
			}
			return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: "text/plain", Text: transcript(describe(j), j, s.maxOutput)}}, nil
		},
	}
}

// listOutputs needs no second page, as a client's jobs are few.
func (s *server) listOutputs(ctx context.Context, _ string) (page []mcp.Resource, next string) {
	for _, j := range slices.Backward(s.client(ctx).jobs.List()) {
		page = append(page, mcp.NewResource(outputURI(j.ID), tool.OneLine(shorten(j.Command)), mcp.WithMIMEType("text/plain")))
	}
	return page, ""
}

func (s *server) completeJobID(ctx context.Context, _, typed string) (ids []string) {
	for _, j := range slices.Backward(s.client(ctx).jobs.List()) {
		if strings.HasPrefix(j.ID, typed) {
			ids = append(ids, j.ID)
		}
	}
	return ids
}

func (s *server) watchOutput(ctx context.Context, uri string, changed func(uri string)) (stop func(), err error) {
	c := s.client(ctx)
	j, err := c.jobAt(uri)
	if err != nil {
		return nil, err
	}
	return c.watchers.add(&watcher{id: j.ID, changed: changed}), nil
}

type watchers struct {
	mu  sync.Mutex
	all []*watcher
}

type watcher struct {
	id      string
	changed func(uri string)
	pending bool
}

func (ws *watchers) add(w *watcher) (stop func()) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.all = append(ws.all, w)
	return func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		ws.all = slices.DeleteFunc(ws.all, func(other *watcher) bool { return other == w })
	}
}

func (ws *watchers) notify(id string) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.all {
		if w.id != id || w.pending {
			continue
		}
		w.pending = true
		time.AfterFunc(updateInterval, func() {
			ws.mu.Lock()
			defer ws.mu.Unlock()
			if w.pending = false; slices.Contains(ws.all, w) {
				w.changed(outputURI(id))
			}
		})
	}
}
