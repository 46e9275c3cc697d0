// Package e2e drives the built binaries from outside, as a host does.
package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

// patience bounds every wait, so that a hang fails instead of blocking. It measures nothing.
const patience = 60 * time.Second

// binDir holds the servers. Set MCPTRIO_TEST_BIN to test ones that are already built.
var binDir = os.Getenv("MCPTRIO_TEST_BIN")

func TestMain(m *testing.M) { os.Exit(run(m)) }

func run(m *testing.M) int {
	if binDir != "" {
		return m.Run()
	}
	var err error
	if binDir, err = os.MkdirTemp("", "mcptrio-bin-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	arguments := []string{"build", "-o", binDir}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		arguments = append(arguments, "-race")
	}
	if output, err := exec.Command("go", append(arguments, "../cmd/...")...).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building the servers: %v\n%s", err, output)
		return 1
	}
	return m.Run()
}

func binary(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(binDir, name)
}

// command prepares a server with a state folder of its own. Its log is shown if the test fails.
func command(t *testing.T, name string, arguments ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(binary(name), arguments...)
	cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+t.TempDir(), "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	log := new(logBuffer)
	cmd.Stderr = log
	t.Cleanup(func() {
		if strings.Contains(log.String(), "DATA RACE") {
			t.Errorf("%s has a data race", name)
		}
		if t.Failed() {
			t.Logf("%s's log:\n%s", name, log)
		}
	})
	return cmd
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return ctx
}

// files maps slash-separated paths to contents.
type files map[string]string

// tree makes a folder that holds the files, and returns its real path.
func tree(t *testing.T, content files) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, text := range content {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func contentOf(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

var must = testenv.Must

func wantEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.2000q\nwant %.2000q", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func wantContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.2000s", part, text)
		}
	}
}
