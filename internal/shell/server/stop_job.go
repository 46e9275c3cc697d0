package server

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

type stopArgs struct {
	JobID string `json:"job_id"`
}

func (s *server) stopJobTool() tool.Tool {
	return tool.NewStructured(tool.Spec{
		Name:        "stop_job",
		Title:       "Stop a job",
		Description: "End a job and every process that it started.",
		Hints:       tool.Hints{Destructive: true, Idempotent: true},
	}, s.stopJob)
}

func (s *server) stopJob(ctx context.Context, call *tool.Call, args stopArgs) (result, error) {
	c := s.client(ctx)
	j, err := c.jobs.Find(args.JobID)
	if err != nil {
		return result{}, err
	}
	j.Stop()
	return c.unreadResult(j, call.MaxOutput), nil
}
