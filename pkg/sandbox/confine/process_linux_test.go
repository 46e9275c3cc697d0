package confine

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// daemon leaves its parent and its session, ignores SIGTERM, and holds stdout open until it dies.
const daemon = `(setsid sh -c 'trap "" TERM; echo ready; exec sleep 600' &)`

func (j *testJail) spawnReady(script string) *Process {
	j.t.Helper()
	p := j.spawn(script)
	line, err := bufio.NewReader(p.Stdout).ReadString('\n')
	must(j.t, err)
	wantEqual(j.t, line, "ready\n")
	return p
}

func eachLevel(t *testing.T, test func(*testing.T, Level)) {
	for _, level := range levels {
		t.Run(level.String(), func(t *testing.T) { test(t, level) })
	}
}

func wantDead(t *testing.T, p *Process) {
	t.Helper()
	waitFor(t, p.Gone())
	_, err := io.ReadAll(p.Stdout)
	must(t, err)
}

func TestStopEndsOneCommandsDaemons(t *testing.T) {
	t.Parallel()
	eachLevel(t, func(t *testing.T, level Level) {
		t.Parallel()
		j := newFixture(t, nil).jail(level)
		first, second := j.spawnReady(daemon), j.spawnReady(daemon+"; sleep 600")
		wantEqual(t, first.Wait(), Exit{Lingering: true})
		second.Stop()
		wantDead(t, second)
		wantEqual(t, second.Wait().Code, 128+int(syscall.SIGTERM))
		wantEqual(t, first.running.IsGone(), false)
		j.Close()
		wantDead(t, first)
	})
}

func TestBackgroundProcessIsSeenToEnd(t *testing.T) {
	j := newFixture(t, nil).jail(Full)
	wantDead(t, j.spawn("sleep 0.1 &"))
}

func TestKilledHelperTakesItsCommandsAlong(t *testing.T) {
	eachLevel(t, func(t *testing.T, level Level) {
		j := newFixture(t, nil).jail(level)
		p := j.spawnReady(daemon + "; sleep 600")
		// Tests that run in parallel have not started their helpers yet.
		dirs, _ := filepath.Glob("/proc/[0-9]*")
		for _, dir := range dirs {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			stat, _ := os.ReadFile(dir + "/stat")
			name, _ := os.ReadFile(dir + "/cmdline")
			if strings.HasSuffix(string(name), "--mcptrio-confine-helper\x00") && strings.Fields(string(stat))[3] == strconv.Itoa(os.Getpid()) {
				must(t, syscall.Kill(pid, syscall.SIGKILL))
			}
		}
		wantDead(t, p)
		waitFor(t, j.Done())
		if _, err := j.Run(Command{Args: []string{"/bin/sh"}, Dir: j.dir}); !errors.Is(err, ErrBroken) {
			t.Errorf("got %v, want ErrBroken", err)
		}
	})
}

func TestHelperSurvivesItsCommandsSignals(t *testing.T) {
	j := newFixture(t, nil).jail(Full)
	j.ok("for signal in TERM INT HUP QUIT SEGV ABRT KILL STOP; do kill -$signal 1 || :; done")
	j.ok("true")
}

func TestSuspendingTheHelperEndsTheCommand(t *testing.T) {
	t.Parallel()
	p := newFixture(t, nil)
	config := p.config(Reduced, sandbox.Policy{})
	config.landlockCap = abiScopes - 1
	j := p.start(config)
	wantDead(t, j.spawn("sleep 0.2; kill -STOP $PPID; sleep 600"))
}

func TestTooManyProcesses(t *testing.T) {
	p := newFixture(t, nil)
	config := p.config(Full, sandbox.Policy{})
	config.MaxProcesses = 5
	_, exit := p.start(config).run("for i in 1 2 3 4 5 6 7 8; do sleep 600 & done; wait")
	wantEqual(t, exit.Cause, "it had more than 5 processes at once")
}

func TestCommandsInheritNoOtherDescriptor(t *testing.T) {
	leaked, err := syscall.Open(os.DevNull, syscall.O_RDONLY, 0)
	must(t, err)
	defer syscall.Close(leaked)
	wantEqual(t, newFixture(t, nil).jail(Full).ok("ls /proc/$$/fd; :"), "0\n1\n2\n")
}

func TestReplacedRootBreaksTheJail(t *testing.T) {
	p := newFixture(t, nil)
	j := p.jail(Full)
	must(t, errors.Join(os.Rename(p.work, p.outside+"/old"), os.Mkdir(p.work, 0o755)))
	if _, err := j.Run(Command{Args: []string{"/bin/sh"}, Dir: p.work}); !errors.Is(err, ErrBroken) {
		t.Errorf("got %v, want ErrBroken", err)
	}
}
