package httpd

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	// cleanupTimeout is how long interrupted calls get to clean up and be answered.
	cleanupTimeout = 5 * time.Second
	interrupted    = "The server is stopping, and cut this call short. Once it is back, check how much was done and call again."
)

// drain stops listening, ends the streams and waits for the calls. It interrupts those that take too long.
func (s *Server) drain(web *http.Server, interrupt func()) error {
	overdue := time.AfterFunc(s.limits.drain, func() {
		slog.Warn("cancelling the calls that outlasted the drain")
		interrupt()
	})
	defer overdue.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), s.limits.drain+cleanupTimeout)
	defer cancel()
	if err := s.streamable.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return web.Close()
}

// interruptCalls cancels the tools that outlast the drain. Cancelling their requests would leave them unanswered.
func interruptCalls(overdue context.Context) server.ToolHandlerMiddleware {
	return func(next server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			stop := context.AfterFunc(overdue, cancel)
			defer stop()
			result, err := next(ctx, request)
			if overdue.Err() != nil && err == nil && result.IsError {
				return mcp.NewToolResultError(interrupted), nil
			}
			return result, err
		}
	}
}
