package httpd

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/audit"
)

// serveMetrics answers in Prometheus's text format.
func (s *Server) serveMetrics(_ context.Context, x *exchange) *refusal {
	b := s.metrics.Append(nil)
	b = audit.AppendFamily(b, "mcp_http_refusals_total", "counter", "Requests that were turned away.")
	var requests, sessions int
	s.mu.Lock()
	for _, status := range slices.Sorted(maps.Keys(s.refusals)) {
		b = fmt.Appendf(b, "mcp_http_refusals_total{status=\"%d\"} %d\n", status, s.refusals[status])
	}
	for _, c := range s.clients {
		requests += c.requests
		sessions += len(c.sessions)
	}
	s.mu.Unlock()

	gauge := func(name, help string, value int) {
		b = audit.AppendFamily(b, name, "gauge", help)
		b = fmt.Appendf(b, "%s %d\n", name, value)
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	gauge("mcp_http_open_requests", "Requests and streams that are open, this one included.", requests)
	gauge("mcp_sessions", "Legacy sessions.", sessions)
	gauge("mcp_subscriptions", "Subscriptions to resources.", s.dispatcher.Subscriptions())
	gauge("go_goroutines", "Goroutines that exist.", runtime.NumGoroutine())
	gauge("go_gc_heap_live_bytes", "Heap in use at the last garbage collection.", int(heap[0].Value.Uint64()))

	x.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = x.Write(b)
	return nil
}
