package tool

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
)

// Handler adapts the tool to mcp-go, for a program that does not use package serve. Every failure, even a panic, becomes an
// isError result, since that is the only kind of error that a model gets to read.
func (t Tool) Handler(maxOutput int) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		call := &Call{Tool: t.Name, Caller: CallerFrom(ctx), MaxOutput: maxOutput, Answers: request.Params.MultiRoundTripParams}
		call.arguments = request.Params.RawArguments
		call.progress.start(ctx, request.Params.Meta)
		defer call.progress.stop()
		defer schedule.Yield(ctx) // nothing need wait while the answer is sent, or the user is asked

		result, err := t.runRecovering(ctx, call)
		if question, ok := errors.AsType[InputNeeded](err); ok {
			return question.ToolResult(), nil
		}
		if err != nil {
			result = Result{Text: err.Error()}
		}
		rendered := result.render(maxOutput)
		rendered.IsError = err != nil
		return rendered, nil
	}
}

// runRecovering turns a panic into an error. Its details go to the log only, since they may hold private data.
func (t Tool) runRecovering(ctx context.Context, call *Call) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("tool panicked", "tool", t.Name, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s failed because of a bug in the server; its log has the details. Other calls still work", t.Name)
		}
	}()
	if t.run == nil {
		return Result{}, fmt.Errorf("%s has no function; declare it with tool.New", t.Name)
	}
	if err := ctx.Err(); err != nil { // cancelled while it waited its turn
		return Result{}, err
	}
	return t.run(ctx, call)
}
