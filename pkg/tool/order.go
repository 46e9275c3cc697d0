package tool

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
)

// Access says what a call works on, so that calls which conflict run in the order sent.
type Access = schedule.Access

// Yield lets the client's later calls go ahead of the one in ctx. A tool calls it before it waits for something.
func Yield(ctx context.Context) { schedule.Yield(ctx) }

// Reserve waits until the client has read enough earlier answers to leave room for one of size bytes.
// A tool calls it before it loads a large answer, so that a client which does not read cannot exhaust memory.
func Reserve(ctx context.Context, size int64) error { return schedule.Reserve(ctx, size) }
