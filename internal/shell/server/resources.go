package server

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// updateInterval is how long a job's changes are gathered into one notification.
const updateInterval = 50 * time.Millisecond

func outputURI(id string) string { return "job://" + id + "/output" }

func (c *client) jobAt(uri string) (*job.Job, error) {
	id := strings.TrimSuffix(strings.TrimPrefix(uri, "job://"), "/output")
	if outputURI(id) != uri {
		return nil, fmt.Errorf("%.200q is not of the form job://JOB_ID/output", uri)
	}
	return c.jobs.Find(id)
}

// transcript returns a result as one text, with the job's output from its start.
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
			return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: "text/plain", Text: transcript(newResult(j), j, s.maxOutput)}}, nil
		},
	}
}

// listOutputs lists the resources of the caller's jobs. They are few enough to need no second page.
func (s *server) listOutputs(ctx context.Context, _ string) (page []mcp.Resource, next string) {
	for _, j := range s.client(ctx).jobs.List() {
		page = append(page, mcp.NewResource(outputURI(j.ID), tool.OneLine(shorten(j.Command)), mcp.WithMIMEType("text/plain")))
	}
	return page, ""
}

func (s *server) completeJobID(ctx context.Context, _, typed string) (ids []string) {
	for _, j := range s.client(ctx).jobs.List() {
		if strings.HasPrefix(j.ID, typed) {
			ids = append(ids, j.ID)
		}
	}
	return ids
}

// watchOutput calls changed after a job's new output and after its exit. No call is made once stop has returned.
func (s *server) watchOutput(ctx context.Context, uri string, changed func(uri string)) (stop func(), err error) {
	j, err := s.client(ctx).jobAt(uri)
	if err != nil {
		return nil, err
	}
	next := j.Changed()
	stopped := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		var due <-chan time.Time
		for {
			select {
			case <-next:
				next, due = nil, time.After(updateInterval)
			case <-due:
				next, due = j.Changed(), nil
				changed(uri)
			case <-stopped:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		watching.Wait()
	}), nil
}
