package server

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const progressInterval = 500 * time.Millisecond

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// await waits for an event, the time limit or the call's end, and reports the job's progress meanwhile.
// It first lets later calls on the same job go ahead.
func await(ctx context.Context, call *tool.Call, j *job.Job, event <-chan struct{}, limit time.Duration) {
	tool.Yield(ctx)
	for start := time.Now(); time.Since(start) < limit; {
		select {
		case <-event:
			return
		case <-ctx.Done():
			return
		case <-time.After(min(progressInterval, limit-time.Since(start))):
			call.Progress(time.Since(start).Seconds(), 0, fmt.Sprintf("job %s: %s", j.ID, lastLine(j)))
		}
	}
}

func lastLine(j *job.Job) string {
	for _, log := range j.Logs {
		if text := strings.TrimSpace(log.Tail(0, 200)); text != "" {
			return text[strings.LastIndexByte(text, '\n')+1:]
		}
	}
	return "no output yet"
}
