package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

var ripgrepPatterns = []string{
	`Copyright 2011`, `deadlock`, `zzzz_not_there`, `ErrUnexpectedEOF`, `@@`, `~0`, `qz`, `é`, `世界`, `→`,
	`(?i)timed out`, `(?i)checksum mismatch`, `(?i)kelvin`, `(?i)ÜBER|ÄR`, `(?i)привет`, `(?i:Fixme)[:(]`, `(?i)\bsks?\b`,
	`Alice|Bob`, `red|green|blue|yellow|purple`, `(?i)monday|tuesday|wednesday`, `(Read|Write)(At|To|From)\(`, `colou?r space`, `gr[ae]y\b`,
	`(foo.*bar|baz)\b`, `sha(1|256|512)\.`, `(ab){2,}`, `x{8}`, `-{70}$`, `0x[0-9a-f]{16}\b`, `https?://\S+\.pdf`,
	`^package \w+_test$`, `^\s*goto \w+$`, `^#\s*error\b`, `^\}\)$`, `[ \t]+$`, `^$^x`, `\Bsocket\B`, `\bnil\b.*\bpanic\b`,
	`^func \(\w+ \*\w+\) Close`, `^static (inline )?bool \w+_empty\(`, `\w+@\w+\.edu`, `if \(?err != \w+\)? \{ return`, `"[^"]*%q[^"]*%d`,
	`\d{4}-\d\d-\d\d`, `\b\d{1,3}(\.\d{1,3}){3}\b`, `[a-z]{28}`, `\b[A-Z]{4}\d{6}\b`, `\w{12}\s+\w{12}\s+\w{12}`, `^[^a-z]{300}`,
	`\p{Greek}{3}`, `\p{Han}+`, `[[:upper:]]{24}`, `[a-q][^u-z]{13}xq`, `^.{400,}$`, `\t \t \t`,
}

// TestSameMatchesAsRipgrep searches a part of Go's source, or the trees that
// MCPTRIO_TEST_TREES lists. On a large one, most searches use the index.
func TestSameMatchesAsRipgrep(t *testing.T) {
	rg := testenv.Program(t, "rg")
	trees := filepath.SplitList(os.Getenv("MCPTRIO_TEST_TREES"))
	if len(trees) == 0 {
		goRoot, err := exec.Command("go", "env", "GOROOT").Output()
		must(t, err)
		trees = []string{filepath.Join(strings.TrimSpace(string(goRoot)), "src", "go")}
	}
	for _, dir := range trees {
		c := connect(t, modern, command(t, "mcp-fs", dir, "--max-output", "4MiB", "--allow", "*"))
		total := 0
		for _, pattern := range ripgrepPatterns {
			peer := exec.Command(rg, "--no-config", "--hidden", "--no-ignore", "--crlf", "--line-number", "--path-separator=/",
				"--regexp", pattern)
			peer.Dir = dir
			output, err := peer.Output()
			if peer.ProcessState.ExitCode() != 1 { // which means no match
				must(t, err)
			}
			want := linesByPlace(string(output))
			got := linesByPlace(strings.Join(allPages(c, "grep_files", args{"pattern": pattern, "includeIgnored": true}), "\n"))
			for place, text := range want {
				if shown, ok := got[place]; !ok || shown != text && !strings.Contains(text, strings.Trim(shown, "…")) {
					t.Errorf("%s: %s is %.100q, want %.100q", pattern, place, shown, text)
				}
				delete(got, place)
			}
			for place := range got {
				t.Errorf("%s: ripgrep does not find %s", pattern, place)
			}
			total += len(want)
		}
		t.Logf("%s: %d patterns, %d lines", dir, len(ripgrepPatterns), total)
		wantEqual(t, total > 0, true)
	}
}

func linesByPlace(output string) map[string]string {
	lines := map[string]string{}
	for line := range strings.Lines(output) {
		if fields := strings.SplitN(strings.TrimRight(line, "\r\n"), ":", 3); len(fields) == 3 {
			lines[fields[0]+":"+fields[1]] = string([]rune(fields[2])) // invalid bytes as JSON has them
		}
	}
	return lines
}
