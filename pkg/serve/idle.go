package serve

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
)

// untilIdle returns a context that also ends once the server has had nothing to do for timeout, unless that is 0.
func untilIdle(ctx context.Context, service *Service, server *dispatch.Server, timeout time.Duration) context.Context {
	if timeout == 0 {
		return ctx
	}
	var running atomic.Int64
	var used atomic.Bool // since the last tick
	server.Hooks.AddBeforeAny(func(request context.Context, _ any, method mcp.MCPMethod, _ any) {
		// Hosts ping, and listen for changes to lists, for as long as they run.
		if method != mcp.MethodPing && method != mcp.MethodSubscriptionsListen {
			running.Add(1)
			context.AfterFunc(request, func() { // mcp-go ends it when the request is answered
				used.Store(true)
				running.Add(-1)
			})
		}
	})
	busy := func() bool {
		return running.Load() > 0 || server.Subscriptions() > 0 || service.Busy != nil && service.Busy()
	}

	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		ticks := time.Tick(min(max(timeout/10, time.Millisecond), time.Second))
		since := time.Now()
		for time.Since(since) < timeout {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
			// Work that is seen now may go on until just before the next tick.
			working := busy()
			if used.Swap(working) || working {
				since = time.Now()
			}
		}
		slog.Info("exiting after --idle-timeout", "idle", timeout)
	}()
	return ctx
}
