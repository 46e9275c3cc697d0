package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// bytesPerToken is the usual rule of thumb for English and code.
const bytesPerToken = 4

// Stats sums up audit logs. Call [Stats.Read] on the zero value for each log, then [Stats.Write], all from one goroutine.
type Stats struct {
	// Skipped counts the lines that were not records, such as one that a full disk cut short.
	Skipped int

	tools map[string]*toolStats
	total toolStats
}

type toolStats struct {
	errors, bytes int
	durations     []float64
}

func (t *toolStats) add(record *Record) {
	t.durations = append(t.durations, record.DurationMS)
	t.bytes += record.BytesOut
	if record.Outcome == Failed || record.Outcome == Refused {
		t.errors++
	}
}

// Read adds the records of one log.
func (s *Stats) Read(log io.Reader) error {
	if s.tools == nil {
		s.tools = map[string]*toolStats{}
	}
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, 8<<20) // far more than a record can hold
	for lines.Scan() {
		var record Record
		line := bytes.Trim(lines.Bytes(), "\ufeff \t")
		if len(line) == 0 {
			continue
		}
		if json.Unmarshal(line, &record) != nil || record.Outcome == "" {
			s.Skipped++
			continue
		}
		s.tools[record.Tool] = cmp.Or(s.tools[record.Tool], new(toolStats))
		s.tools[record.Tool].add(&record)
		s.total.add(&record)
	}
	return lines.Err()
}

// Write prints a table with the most used tool first.
func (s *Stats) Write(out io.Writer) error {
	if len(s.tools) == 0 && s.Skipped > 0 {
		return errors.New("no line is an audit record; name a file that --audit-log wrote")
	}
	if len(s.tools) == 0 {
		_, err := fmt.Fprintln(out, "No calls are recorded.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "tool\tcalls\terrors\terror rate\tp50 ms\tp95 ms\tmax ms\test. tokens\tper call")
	names := slices.Sorted(maps.Keys(s.tools))
	slices.SortStableFunc(names, func(a, b string) int { return len(s.tools[b].durations) - len(s.tools[a].durations) })
	for _, name := range names {
		s.tools[name].write(table, tool.OneLine(name))
	}
	s.total.write(table, "total")
	return table.Flush()
}

func (t *toolStats) write(table io.Writer, name string) {
	slices.Sort(t.durations)
	calls, tokens := len(t.durations), t.bytes/bytesPerToken
	percentile := func(percent int) float64 { return t.durations[(calls*percent+99)/100-1] } // by nearest rank
	fmt.Fprintf(table, "%s\t%d\t%d\t%.1f%%\t%.2f\t%.2f\t%.2f\t%d\t%d\n",
		name, calls, t.errors, 100*float64(t.errors)/float64(calls), percentile(50), percentile(95), percentile(100), tokens, tokens/calls)
}
