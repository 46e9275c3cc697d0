package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type jobList struct {
	Jobs  []jobSummary `json:"jobs"`
	Notes []string     `json:"notes,omitempty"`
}

type jobSummary struct {
	JobID      string `json:"job_id"`
	Status     string `json:"status"`
	ExitCode   *int   `json:"exit_code,omitzero"`
	Background bool   `json:"background,omitzero"`
	Seconds    int    `json:"seconds"`
	Command    string `json:"command"`
}

func (s *server) listJobsTool() tool.Tool {
	return tool.NewStructured(tool.Spec{
		Name:        "list_jobs",
		Title:       "List jobs",
		Description: "List running and recent jobs, newest first.",
		Hints:       tool.Reads,
	}, s.listJobs)
}

func (s *server) listJobs(ctx context.Context, call *tool.Call, _ struct{}) (jobList, error) {
	list := jobList{Jobs: []jobSummary{}}
	room, leftOut := call.Budget(), 0
	for _, j := range s.client(ctx).jobs.List() {
		state := j.State()
		summary := jobSummary{JobID: j.ID, Status: string(state.Status), Background: state.Lingering, Seconds: int(state.Elapsed.Seconds()), Command: shorten(j.Command)}
		if state.Status != job.Running {
			summary.ExitCode = &state.ExitCode
		}
		if room -= len(summary.line()); room < 0 {
			leftOut++
		} else {
			list.Jobs = append(list.Jobs, summary)
		}
	}
	if leftOut > 0 {
		list.Notes = []string{fmt.Sprintf("%d older jobs are left out to fit --max-output.", leftOut)}
	}
	return list, nil
}

func shorten(command string) string {
	if short := tool.Cut(command, 120); short != command {
		return short + "..."
	}
	return command
}

func (s jobSummary) line() string {
	status := s.Status
	if s.ExitCode != nil {
		status += fmt.Sprintf(" (%d)", *s.ExitCode)
	}
	if s.Background {
		status += ", processes left in the background"
	}
	return fmt.Sprintf("%s  %s  %ds  %s\n", s.JobID, status, s.Seconds, tool.OneLine(s.Command))
}

func (l jobList) Text() tool.Result {
	var text strings.Builder
	for _, summary := range l.Jobs {
		text.WriteString(summary.line())
	}
	if len(l.Jobs)+len(l.Notes) == 0 {
		text.WriteString("There are no jobs.")
	}
	return tool.Result{Text: text.String(), Notes: l.Notes}
}
