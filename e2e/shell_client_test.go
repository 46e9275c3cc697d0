package e2e

import (
	"encoding/json/v2"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

// A shell is a client of mcp-shell.
type shell struct{ *client }

// A ran is the structured answer of a tool that acts on a job.
type ran struct {
	Status, Stdout, Stderr string
	ExitCode               *int   `json:"exit_code"`
	JobID                  string `json:"job_id"`
	NextOffset             int    `json:"next_offset"`
	Notes                  []string

	reply reply
}

func (r ran) notes() string { return strings.Join(r.Notes, "\n") }

func startShell(t *testing.T, arguments ...string) shell {
	t.Helper()
	return confined(connect(t, legacy, command(t, "mcp-shell", arguments...)))
}

// confined ends a test on a machine that cannot confine commands as the server was told to.
func confined(c *client) shell {
	c.t.Helper()
	if runtime.GOOS == "windows" {
		c.t.Skip("needs a POSIX shell")
	}
	if r := c.call("run_command", args{"command": "true"}); r.IsError && strings.Contains(r.text, "--confine") {
		testenv.Missing(c.t, "%s", r.text)
	}
	return shell{c}
}

func needNamespaces(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux namespaces")
	}
}

// withoutUserNamespaces runs a server in a user namespace of its own, in which no more may be made.
func withoutUserNamespaces(t *testing.T, server *exec.Cmd) *exec.Cmd {
	needNamespaces(t)
	unshare := testenv.Program(t, "unshare")
	if err := exec.Command(unshare, "-Ur", "true").Run(); err != nil {
		return server // they are denied already
	}
	server.Path = unshare
	server.Args = append([]string{unshare, "-Ur", "sh", "-c", `echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"`, "sh"}, server.Args...)
	return server
}

func (s shell) job(tool string, arguments args) (r ran) {
	s.t.Helper()
	r.reply = s.ok(tool, arguments)
	encoded, err := json.Marshal(r.reply.StructuredContent, sdkJSON)
	if err != nil || json.Unmarshal(encoded, &r, sdkJSON) != nil {
		s.t.Errorf("%s gave %s", tool, encoded)
	}
	return r
}

func (s shell) run(script string) ran {
	s.t.Helper()
	return s.finish(s.job("run_command", args{"command": script}))
}

// finish follows a job to its end, on a machine of any speed.
func (s shell) finish(r ran) ran {
	s.t.Helper()
	for i := 0; r.Status == "running" && i < 8; i++ {
		next := s.job("read_job", args{"job_id": r.JobID, "wait_seconds": 40})
		next.Stdout, next.Stderr = r.Stdout+next.Stdout, r.Stderr+next.Stderr
		r = next
	}
	return r
}

// succeeds returns the stdout of a script that must exit with 0.
func (s shell) succeeds(script string) string {
	s.t.Helper()
	r := s.run(script)
	if r.ExitCode == nil || *r.ExitCode != 0 {
		s.t.Errorf("%s:\n%s%s", script, r.reply.text, r.reply.notes)
	}
	return r.Stdout
}

// stopped runs a script that must fail, with notes that hold all the parts in both forms.
func (s shell) stopped(script string, parts ...string) {
	s.t.Helper()
	r := s.run(script)
	if r.ExitCode == nil || *r.ExitCode == 0 {
		s.t.Errorf("%s did not fail:\n%s", script, r.reply.text)
	}
	wantContains(s.t, r.notes()+"\nafter "+r.Stderr, parts...)
	wantEqual(s.t, r.reply.notes, r.notes())
}

// background starts a script, and waits until it prints "ready".
func (s shell) background(script string) string {
	s.t.Helper()
	r := s.job("run_command", args{"command": script, "wait_seconds": 0})
	wantContains(s.t, s.job("read_job", args{"job_id": r.JobID, "offset": 0, "until": "ready"}).Stdout, "ready")
	return r.JobID
}
