package tool

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
)

// Access says what a call works on, so that a client which sends many calls at once gets the results that it would get
// by sending them one by one. Two calls conflict if either writes and a key of one is a prefix of a key of the other.
// The later one then waits. The zero value conflicts with nothing.
type Access struct {
	// Writes is set if the call changes what its keys name.
	Writes bool
	// Keys names what the call works on, such as paths. It is called at most once, and only if another call may conflict.
	Keys func() []string
	// Urgent calls wait for no other.
	Urgent bool
}

// Yield lets the client's later calls go ahead of the one in ctx. A tool calls it before it waits for something.
func Yield(ctx context.Context) { schedule.Yield(ctx) }

// Reserve waits until the client has read enough earlier answers to leave room for one of size bytes.
// A tool calls it before it loads a large answer, so that a client which does not read cannot exhaust memory.
func Reserve(ctx context.Context, size int64) error { return schedule.Reserve(ctx, size) }
