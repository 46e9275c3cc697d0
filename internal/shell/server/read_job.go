package server

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const defaultUntilWait = 30 * time.Second

type readArgs struct {
	JobID       string   `json:"job_id"`
	Offset      *int64   `json:"offset,omitempty" min:"0" doc:"Page from this byte of the output instead"`
	WaitSeconds *float64 `json:"wait_seconds,omitempty" min:"0" max:"55" doc:"Wait this long, at most 55, for it to end. Default 0, or 30 with until"`
	Until       string   `json:"until,omitempty" doc:"Stop waiting once new output matches this regular expression"`
}

func (s *server) readJobTool() tool.Tool {
	return tool.NewStructured(tool.Spec{
		Name:        "read_job",
		Title:       "Read a job's output",
		Description: "Get a job's status and its output since the last read.",
		Hints:       tool.Hints{ReadOnly: true},
	}, s.readJob)
}

func (s *server) readJob(ctx context.Context, call *tool.Call, args readArgs) (result, error) {
	c := s.client(ctx)
	j, err := c.jobs.Find(args.JobID)
	if err != nil {
		return result{}, err
	}
	from := j.Cursor()
	if args.Offset != nil {
		from = [2]int64{*args.Offset, *args.Offset}
	}
	var wait time.Duration
	if args.WaitSeconds != nil {
		wait = seconds(*args.WaitSeconds)
	} else if args.Until != "" {
		wait = defaultUntilWait
	}
	matched := true
	if args.Until == "" {
		await(ctx, call, j, j.NextEnd(), wait)
	} else {
		pattern, err := regexp.Compile("(?m)" + args.Until)
		if err != nil {
			return result{}, fmt.Errorf("until is not a regular expression (%w); put a backslash before a character that is meant literally", err)
		}
		matched = awaitMatch(ctx, call, j, pattern, from, wait)
	}
	if ctx.Err() != nil {
		return result{}, ctx.Err() // without marking anything as read
	}
	var r result
	if args.Offset == nil {
		r = c.unreadResult(j, call.MaxOutput)
	} else {
		r = c.resultFor(j, from)
		r.setPage(j, *args.Offset, r.budget(call.MaxOutput))
	}
	if !matched {
		r.notef("No new output matched until.")
	}
	return r, nil
}

// awaitMatch reports whether the output past the given offsets matches in time. It searches once even if wait is 0.
func awaitMatch(ctx context.Context, call *tool.Call, j *job.Job, pattern *regexp.Regexp, from [2]int64, wait time.Duration) (matched bool) {
	matching, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		matched = j.WaitFor(matching, pattern, from)
	}()
	await(ctx, call, j, done, wait)
	cancel()
	<-done
	return matched
}

// setPage adds the output from an offset on. It passes over a range that neither log has kept.
func (r *result) setPage(j *job.Job, offset int64, budget int) {
	start := offset
	for i, log := range j.Logs {
		from, to := log.Dropped()
		if from <= start && start < to && j.Logs[1-i].Size() <= start {
			start = to
		}
	}
	texts, next := job.Page(j.Logs, start, budget)
	for i, log := range j.Logs {
		if from, to := log.Dropped(); max(from, offset) < min(to, next) {
			r.notef("Bytes %d to %d of %s were not kept; send such long output to a file.", from, to, streamNames[i])
		}
	}
	r.Stdout, r.Stderr = texts[0], texts[1]
	if size := max(j.Logs[0].Size(), j.Logs[1].Size()); next < size {
		r.NextOffset = next
		r.notef("There are %d more bytes; go on with offset=%d.", size-next, next)
	} else if offset > size {
		r.notef("The output has only %d bytes.", size)
	}
}
