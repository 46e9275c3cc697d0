package audit

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func openLog(t *testing.T, path string, size int64) *Log {
	t.Helper()
	log, err := OpenLog(path, size)
	must(t, err)
	t.Cleanup(func() { _ = log.Close() })
	return log
}

func records(t *testing.T, paths ...string) (all []Record) {
	t.Helper()
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		for line := range bytes.Lines(content) {
			var record Record
			must(t, json.Unmarshal(line, &record))
			all = append(all, record)
		}
	}
	return all
}

func TestRotationKeepsTheNewestInFilesThatAreListed(t *testing.T) {
	log := openLog(t, filepath.Join(t.TempDir(), "new", "audit.log"), 1)
	for i := range 15 {
		log.append(&Record{BytesOut: i})
	}
	for n := 1; n <= keptLogs; n++ {
		if got := records(t, log.rotated(n)); len(got) != 1 || got[0].BytesOut != 14-n {
			t.Errorf("file %d holds %v", n, got)
		}
	}
	files, _ := filepath.Glob(log.path + "*")
	for _, file := range files {
		if !slices.Contains(log.Files(), file) {
			t.Errorf("%s would not be hidden from tools", file)
		}
	}
	if mode := log.opened.Mode().Perm(); len(files) != keptLogs+2 || mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("got %v, with mode %v", files, mode)
	}
}

func TestServersThatShareALogLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.log")
	var servers sync.WaitGroup
	for i := range 4 {
		log := openLog(t, path, 16<<10)
		servers.Go(func() {
			for j := range 200 {
				log.append(&Record{Client: fmt.Sprint(i, "-", j)})
			}
		})
	}
	servers.Wait()
	files, _ := filepath.Glob(path + "*")
	seen := map[string]bool{}
	for _, record := range records(t, files...) {
		seen[record.Client] = true
	}
	if len(seen) != 800 || len(files) < 3 {
		t.Errorf("%d records are in %d files", len(seen), len(files))
	}
}

func TestLogMustBeAFile(t *testing.T) {
	if _, err := OpenLog(t.TempDir(), DefaultLogSize); err == nil || !strings.Contains(err.Error(), "- for stderr") {
		t.Errorf("got %v", err)
	}
}

const sampleLog = "\ufeff" + `{"v":1,"tool":"read","outcome":"ok","duration_ms":1,"bytes_out":400}` + "\r\n" + `
{"v":1,"tool":"read","outcome":"error","duration_ms":30,"bytes_out":40,"added_later":true}
{"v":1,"tool":"read","outcome":"cancelled","duration_ms":2,"bytes_out":40}
{"v":1,"tool":"a\nb","outcome":"refused","duration_ms":0.25,"bytes_out":0}
{"v":1,"tool":"re`

func TestStats(t *testing.T) {
	var stats Stats
	var out strings.Builder
	must(t, stats.Read(strings.NewReader(sampleLog)))
	must(t, stats.Write(&out))
	const want = `tool    calls  errors  error rate  p50 ms  p95 ms  max ms  est. tokens  per call
read    3      1       33.3%       2.00    30.00   30.00   120          40
"a\nb"  1      1       100.0%      0.25    0.25    0.25    0            0
total   4      2       50.0%       1.00    30.00   30.00   120          30
`
	if out.String() != want || stats.Skipped != 1 {
		t.Errorf("skipped %d, and got:\n%s", stats.Skipped, &out)
	}
}

func FuzzStats(f *testing.F) {
	f.Add(sampleLog)
	f.Fuzz(func(t *testing.T, log string) {
		var stats Stats
		must(t, stats.Read(strings.NewReader(log)))
		if err := stats.Write(io.Discard); (err != nil) != (len(stats.tools) == 0 && stats.Skipped > 0) {
			t.Errorf("got %v", err)
		}
	})
}
