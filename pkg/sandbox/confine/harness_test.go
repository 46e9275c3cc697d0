//go:build unix

package confine

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/backend"
)

// timeout bounds every wait, so that a hang fails instead of blocking.
const timeout = 60 * time.Second

// levels are those that this system may have, best first.
var levels = func() (all []Level) {
	for _, level := range backend.Levels {
		all = append(all, Level(level))
	}
	return all
}()

// A fixture is a workspace, with a folder outside it and a state folder.
type fixture struct {
	t                    *testing.T
	work, outside, state string
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	p := &fixture{t: t, work: base + "/work", outside: base + "/out", state: base + "/state"}
	for _, dir := range []string{p.work, p.outside, p.state} {
		must(t, os.Mkdir(dir, 0o755))
	}
	for name, content := range files {
		p.write(name, content)
	}
	return p
}

// write replaces a file by renaming, as editors and git do.
func (p *fixture) write(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.work, name)
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(p.t, os.WriteFile(p.outside+"/next", []byte(content), 0o644))
	must(p.t, os.Rename(p.outside+"/next", path))
}

// host runs a script in the workspace, unconfined.
func (p *fixture) host(script string) string {
	p.t.Helper()
	testenv.Program(p.t, "git")
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = p.work, append(os.Environ(), gitIdentity...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

var gitIdentity = []string{"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com"}

func (p *fixture) config(level Level, policy sandbox.Policy) Config {
	p.t.Helper()
	if policy.Roots == nil {
		policy.Roots = []sandbox.Root{{Path: p.work}}
	}
	policy.Private = append(policy.Private, p.state)
	box, err := sandbox.New(policy)
	must(p.t, err)
	return Config{Sandbox: box, Least: level, best: &level, StateDir: p.state}
}

type testJail struct {
	*Jail
	t    *testing.T
	dir  string
	news []string
}

func (p *fixture) start(config Config) *testJail {
	p.t.Helper()
	j, err := Start(config)
	if _, tooLow := errors.AsType[*LevelError](err); tooLow {
		testenv.Missing(p.t, "needs confinement level %s: %v", config.Least, err)
	}
	must(p.t, err)
	p.t.Cleanup(j.Close)
	return &testJail{Jail: j, t: p.t, dir: config.Sandbox.Roots()[0].Path}
}

func (p *fixture) jail(level Level) *testJail { return p.start(p.config(level, sandbox.Policy{})) }

func (j *testJail) spawn(script string) *Process {
	j.t.Helper()
	p, err := j.Run(Command{Args: []string{"/bin/sh", "-ec", "exec 2>&1; " + script}, Dir: j.dir, Env: gitIdentity})
	must(j.t, err)
	j.t.Cleanup(func() {
		p.Stdout.Close()
		p.Stderr.Close()
	})
	must(j.t, p.Stdout.SetReadDeadline(time.Now().Add(timeout)))
	return p
}

func (j *testJail) run(script string) (string, Exit) {
	j.t.Helper()
	p := j.spawn(script)
	output, err := io.ReadAll(p.Stdout)
	must(j.t, err)
	exit := p.Wait()
	j.news = append(j.news, j.News()...)
	return string(output), exit
}

func (j *testJail) ok(script string) string {
	j.t.Helper()
	output, exit := j.run(script)
	if exit.Code != 0 {
		j.t.Errorf("%s: exit %d\n%s", script, exit.Code, output)
	}
	return output
}

func (j *testJail) fails(script string) {
	j.t.Helper()
	if output, exit := j.run(script); exit.Code == 0 {
		j.t.Errorf("%s succeeded:\n%s", script, output)
	}
}

func (j *testJail) wantNews(parts ...string) {
	j.t.Helper()
	news := strings.Join(j.news, "\n")
	j.news = nil
	for _, part := range parts {
		if !strings.Contains(news, part) {
			j.t.Errorf("no %q in the news: %q", part, news)
		}
	}
	if len(parts) == 0 && news != "" {
		j.t.Errorf("unexpected news: %s", news)
	}
}

func waitFor(t *testing.T, event <-chan struct{}) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(timeout):
		t.Fatal("still waiting")
	}
}

var must = testenv.Must

func wantEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
