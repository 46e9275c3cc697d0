package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// After a write, the answer is taken to be complete once output has paused.
const (
	answerPause = 250 * time.Millisecond
	answerWait  = 2 * time.Second
)

const longLineAdvice = "Use shorter lines, a file, or no tty. A program that edits lines itself takes a longer one from write_job, sent alone at its prompt"

type writeArgs struct {
	JobID string `json:"job_id"`
	Input string `json:"input,omitempty" doc:"Sent as it is: end a line with a newline"`
	Close bool   `json:"close,omitempty" doc:"Then send the end of input"`
}

func (s *server) writeJobTool() tool.Tool {
	return tool.NewStructured(tool.Spec{
		Name:        "write_job",
		Title:       "Send input to a job",
		Description: "Send input to a job that was started with tty or wait_seconds 0, and get its answer.",
		Hints:       s.hints(),
	}, s.writeJob)
}

func (s *server) writeJob(ctx context.Context, call *tool.Call, args writeArgs) (result, error) {
	c := s.client(ctx)
	j, err := c.jobs.Find(args.JobID)
	if err != nil {
		return result{}, err
	}
	if status := j.State().Status; status != job.Running {
		return result{}, fmt.Errorf("job %s is not running (%s); read_job has its output", j.ID, status)
	}
	output := j.Changed()
	err = j.Write(args.Input, args.Close)
	switch {
	case errors.Is(err, job.ErrNoInput):
		return result{}, fmt.Errorf("cannot write to job %s: %w. It stays open for a command that is run with tty, or with wait_seconds 0 and no stdin", j.ID, err)
	case errors.Is(err, job.ErrLongLine):
		return result{}, fmt.Errorf("nothing was sent to job %s: %w, counting what earlier writes left unfinished. %s", j.ID, err, longLineAdvice)
	case err != nil:
		return result{}, fmt.Errorf("cannot write to job %s: %w. See with read_job whether it is reading", j.ID, err)
	}
	deadline := time.Now().Add(answerWait)
	if args.Close {
		output = j.Done()
	}
	await(ctx, call, j, output, answerWait)
	for j.State().Status == job.Running && time.Now().Before(deadline) {
		select {
		case <-j.Changed():
		case <-time.After(answerPause):
			return c.unreadResult(j, call.MaxOutput), nil
		}
	}
	return c.unreadResult(j, call.MaxOutput), nil
}
