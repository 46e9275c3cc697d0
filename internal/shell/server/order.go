package server

import (
	"encoding/json/v2"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// jobAccess keeps the calls on one job in order, until each begins to wait for it. Commands run in parallel.
func jobAccess(t *tool.Tool, arguments []byte) tool.Access {
	var args stopArgs
	_ = json.Unmarshal(arguments, &args) // the tool reports faulty arguments
	reads := t == nil || t.Hints.ReadOnly
	if args.JobID == "" && !reads {
		return tool.Access{}
	}
	return tool.Access{
		Writes: !reads,
		Keys:   func() []string { return []string{"job:" + args.JobID} },
		Urgent: !reads && t.Hints.Idempotent, // a stop must not wait behind input that the job does not take
	}
}
