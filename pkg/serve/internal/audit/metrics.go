package audit

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// buckets are the upper bounds of the latency histogram, in seconds.
var buckets = [...]float64{0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 60}

// Metrics counts calls by tool. The counts name no client, since every client may read them.
// The zero value is ready for use, by any goroutine.
type Metrics struct {
	mu    sync.Mutex
	tools map[string]*toolMetrics
}

type toolMetrics struct {
	outcomes     map[Outcome]int
	calls, bytes int
	seconds      float64
	within       [len(buckets)]int // how many calls took no longer than each bucket's bound
}

func (m *Metrics) count(record *Record) {
	name, seconds := record.Tool, record.DurationMS/1000
	if record.Outcome == Refused {
		name = "unknown" // otherwise a client could make any number of series
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.tools[name]
	if t == nil {
		if m.tools == nil {
			m.tools = map[string]*toolMetrics{}
		}
		t = &toolMetrics{outcomes: map[Outcome]int{}}
		m.tools[name] = t
	}
	t.outcomes[record.Outcome]++
	t.calls++
	t.bytes += record.BytesOut
	t.seconds += seconds
	for i, bound := range buckets {
		if seconds <= bound {
			t.within[i]++
		}
	}
}

// Append appends the counts in Prometheus's text format.
func (m *Metrics) Append(b []byte) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	names := slices.Sorted(maps.Keys(m.tools))
	b = AppendFamily(b, "mcp_calls_total", "counter", "Calls that have ended.")
	for _, name := range names {
		outcomes := m.tools[name].outcomes
		for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
			b = fmt.Appendf(b, "mcp_calls_total{tool=%q,outcome=%q} %d\n", name, outcome, outcomes[outcome])
		}
	}
	b = AppendFamily(b, "mcp_result_bytes_total", "counter", "Content that calls have returned.")
	for _, name := range names {
		b = fmt.Appendf(b, "mcp_result_bytes_total{tool=%q} %d\n", name, m.tools[name].bytes)
	}
	b = AppendFamily(b, "mcp_call_duration_seconds", "histogram", "How long calls took.")
	for _, name := range names {
		t := m.tools[name]
		for i, bound := range buckets {
			b = fmt.Appendf(b, "mcp_call_duration_seconds_bucket{tool=%q,le=\"%g\"} %d\n", name, bound, t.within[i])
		}
		b = fmt.Appendf(b, "mcp_call_duration_seconds_bucket{tool=%q,le=\"+Inf\"} %d\n", name, t.calls)
		b = fmt.Appendf(b, "mcp_call_duration_seconds_sum{tool=%q} %g\n", name, t.seconds)
		b = fmt.Appendf(b, "mcp_call_duration_seconds_count{tool=%q} %d\n", name, t.calls)
	}
	return b
}

// AppendFamily appends the lines that introduce a metric.
func AppendFamily(b []byte, name, kind, help string) []byte {
	return fmt.Appendf(b, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}
