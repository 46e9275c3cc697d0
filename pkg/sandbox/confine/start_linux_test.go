package confine

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func TestStartRefusesAnIncompleteConfig(t *testing.T) {
	p := newFixture(t, nil)
	t.Chdir(p.work)
	for _, test := range []struct {
		want   string
		change func(*Config)
	}{
		{"Sandbox", func(c *Config) { *c = Config{} }},
		{"Sandbox", func(c *Config) { c.Sandbox = new(sandbox.Sandbox) }},
		{"StateDir", func(c *Config) { c.StateDir = "" }},
		{"StateDir", func(c *Config) { c.StateDir = "../state" }},
		{"Least", func(c *Config) { c.Least = -1 }},
		{"MaxProcesses", func(c *Config) { c.MaxProcesses = -1 }},
		{`the best confinement here is "none"`, func(c *Config) { c.Least = 0 }},
	} {
		config := p.config(None, sandbox.Policy{})
		test.change(&config)
		if _, err := Start(config); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("got %v, want an error with %q", err, test.want)
		}
	}
}

func TestRunRefusesAnIncompleteCommand(t *testing.T) {
	eachLevel(t, func(t *testing.T, level Level) {
		p := newFixture(t, nil)
		j := p.jail(level)
		for _, c := range []Command{{}, {Args: []string{""}}, {Args: []string{"/bin/sh"}, Dir: "tmp"}} {
			if _, err := j.Run(c); err == nil {
				t.Errorf("%+v was started", c)
			}
		}
		j.dir = ""
		wantEqual(t, j.ok("pwd -P"), p.work+"\n")
	})
}

func TestHelpersErrorsKeepTheirCause(t *testing.T) {
	_, err := newFixture(t, nil).jail(None).Run(Command{Args: []string{"/missing"}})
	if !errors.Is(err, syscall.ENOENT) {
		t.Errorf("got %v, want ENOENT", err)
	}
}

// startsAtFullOrFails reports whether a jail that accepts any level starts. If not, the error must have the given cause.
func startsAtFullOrFails(t *testing.T, config Config, cause error) bool {
	t.Helper()
	config.Least = None
	j, err := Start(config)
	if err != nil {
		if !errors.Is(err, cause) {
			t.Fatalf("got %v, want %v", err, cause)
		}
		return false
	}
	defer j.Close()
	if report := j.Report(); report.Level != Full {
		t.Fatalf("fell to %v: %v", report.Level, report.Cause)
	}
	return true
}

func TestFullDiskIsNotAMissingLevel(t *testing.T) {
	if !testenv.MayMount(t) {
		return
	}
	p := newFixture(t, nil)
	p.jail(Full)
	// With one more inode each time, the disk fills at every step of the start in turn.
	for inodes := 1; ; inodes++ {
		p.state = testenv.Mount(t, "tmpfs", t.TempDir(), "tmpfs", 0, fmt.Sprint("nr_inodes=", inodes))
		if startsAtFullOrFails(t, p.config(Full, sandbox.Policy{}), syscall.ENOSPC) {
			wantEqual(t, inodes > 1, true)
			return
		}
	}
}

func TestTooFewDescriptorsAreNotAMissingLevel(t *testing.T) {
	if !testenv.MayMount(t) { // for a process of its own
		return
	}
	p := newFixture(t, nil)
	p.jail(Full)
	config := p.config(Full, sandbox.Policy{})
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &before))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &before)) }()
	for spare := range 200 {
		// The limit follows what is open, because package syscall leaks a pipe when a clone into a user namespace fails.
		must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &before))
		open, err := os.ReadDir("/proc/self/fd")
		must(t, err)
		limit := uint64(len(open) - 1 + spare) // One of those was for the listing itself.
		must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: limit, Max: before.Max}))
		if startsAtFullOrFails(t, config, syscall.EMFILE) {
			return
		}
	}
	t.Error("no jail started with 200 descriptors to spare")
}
