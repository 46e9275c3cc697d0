package server

import (
	"context"
	"fmt"
	"strings"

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
	jobs := s.client(ctx).jobs.List()
	page := call.Page(0)
	for i, j := range jobs {
		state := j.State()
		summary := jobSummary{
			JobID: j.ID, Status: string(state.Status), ExitCode: state.ExitCode,
			Background: state.Lingering, Seconds: int(state.Elapsed.Seconds()), Command: shorten(j.Command),
		}
		if !page.Add(summary.line()) {
			list.Notes = []string{fmt.Sprintf("%d older jobs are left out to fit --max-output.", len(jobs)-i)}
			break
		}
		list.Jobs = append(list.Jobs, summary)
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
	return fmt.Sprintf("%s  %s  %ds  %s", s.JobID, status, s.Seconds, tool.OneLine(s.Command))
}

func (l jobList) Text() tool.Result {
	if len(l.Jobs) == 0 {
		return tool.Result{Text: "There are no jobs."}
	}
	var text strings.Builder
	for _, summary := range l.Jobs {
		text.WriteString(summary.line() + "\n")
	}
	return tool.Result{Text: text.String(), Notes: l.Notes}
}
