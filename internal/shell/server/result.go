package server

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// reservedBytes is the part of a reply that is kept free for the status line and the notes on what was cut.
const reservedBytes = 520

var streamNames = [2]string{"stdout", "stderr"}

// A result is the answer of every tool that acts on one job. Its notes are added
// before its output, so that the output can take the room that they leave.
type result struct {
	Status     string   `json:"status" enum:"exited,running,timed_out,stopped"`
	ExitCode   *int     `json:"exit_code,omitzero"`
	Stdout     string   `json:"stdout"`
	Stderr     string   `json:"stderr"`
	JobID      string   `json:"job_id"`
	NextOffset int64    `json:"next_offset,omitzero"`
	Notes      []string `json:"notes,omitempty"`
}

// Text puts the status first, where no output can imitate it.
func (r result) Text() tool.Result {
	var text strings.Builder
	text.WriteString("status: " + r.Status)
	if r.ExitCode != nil {
		fmt.Fprintf(&text, ", exit_code: %d", *r.ExitCode)
	}
	text.WriteString(", job_id: " + r.JobID + "\n")
	for i, output := range [2]string{r.Stdout, r.Stderr} {
		if output != "" {
			text.WriteString("--- " + streamNames[i] + " ---\n" + strings.TrimSuffix(output, "\n") + "\n")
		}
	}
	return tool.Result{Text: text.String(), Notes: r.Notes}
}

func (r *result) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// budget cuts the notes so far to a third of a reply, and returns how much output fits beside them.
func (r *result) budget(maxOutput int) int {
	size := 0
	for i, note := range r.Notes {
		if room := maxOutput/3 - size; job.Cost(note) > room {
			r.Notes = r.Notes[:i]
			if i == 0 {
				r.Notes = []string{tool.Cut(note, room)}
				size = room
			}
			break
		}
		size += job.Cost(note) + len(`"",`)
	}
	return max(maxOutput/8, maxOutput-reservedBytes-size)
}

// newResult returns a result with all but the output. Taking the state first means
// that a job shown as finished has no output still to come.
func newResult(j *job.Job) result {
	state := j.State()
	r := result{Status: string(state.Status), ExitCode: state.ExitCode, JobID: j.ID}
	switch {
	case state.Status == job.TimedOut:
		r.notef("It was killed after %v; timeout_seconds sets that.", j.Timeout)
	case state.Cause != "":
		r.notef("The sandbox ended it: %s.", state.Cause)
	case state.LeftoversTimedOut:
		r.notef("The processes that it left in the background were killed after %v; timeout_seconds sets that.", j.Timeout)
	case state.Lingering:
		r.notef("It left processes in the background. They end with stop_job job_id=%s, or at its time-out.", j.ID)
	}
	for i, log := range j.Logs {
		from, to := log.Dropped()
		if err := log.Err(); err != nil && from < to {
			r.notef("Bytes %d to %d of %s could not be kept: %v.", from, to, streamNames[i], explainFault(err))
		}
	}
	return r
}

// resultFor is newResult with the sandbox's notes added, among them its diagnosis of the output past the given offsets.
func (c *client) resultFor(j *job.Job, from [2]int64) result {
	r := newResult(j)
	if runner := c.currentRunner(); runner != nil {
		for _, note := range runner.jail.Notes() {
			if note.Masked {
				note.Text = strings.TrimSuffix(note.Text, ".") + "; the user can lift that with --allow."
			}
			r.Notes = append(r.Notes, note.Text)
		}
		failed := r.ExitCode != nil && *r.ExitCode != 0
		r.Notes = append(r.Notes, runner.diagnose(j, from, failed)...)
	}
	r.Notes = append(r.Notes, c.takeNotes()...)
	return r
}

// unreadResult returns a whole result, with the output that no earlier one has had.
func (c *client) unreadResult(j *job.Job, maxOutput int) result {
	r := c.resultFor(j, j.Cursor())
	r.setOutput(j.Unread(r.budget(maxOutput)))
	return r
}

// setOutput adds the output, with notes on how to get what it leaves out.
func (r *result) setOutput(excerpts [2]job.Excerpt) {
	r.Stdout, r.Stderr = excerpts[0].Text, excerpts[1].Text
	var foldedFrom []int64
	for i, e := range excerpts {
		if e.CutFrom < e.CutTo {
			r.notef("Bytes %d to %d of %s are left out; read_job job_id=%s offset=%[1]d pages through them.", e.CutFrom, e.CutTo, streamNames[i], r.JobID)
		}
		if e.Folded {
			foldedFrom = append(foldedFrom, e.Start)
		}
	}
	if foldedFrom != nil {
		r.notef("Text that a terminal would overwrite or hide is left out; read_job job_id=%s offset=%d shows it.", r.JobID, slices.Min(foldedFrom))
	}
}
