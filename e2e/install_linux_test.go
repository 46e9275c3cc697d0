package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestInstallLowersConfinementOnlyOnConsent(t *testing.T) {
	home, project := tree(t, nil), tree(t, nil)
	config := filepath.Join(home, ".cursor", "mcp.json")
	// A process whose user has no number in its namespace may make no further one, so it cannot reach full.
	limited := func(arguments ...string) *exec.Cmd {
		cmd := atHome(t, home, "mcp-shell", arguments...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER}
		return cmd
	}
	if err := limited("--version").Run(); err != nil {
		testenv.Missing(t, "needs user namespaces: %v", err)
	}
	answering := func(answer string) *exec.Cmd {
		keyboard, terminal, err := pty.Open()
		must(t, err)
		t.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
		_, err = io.WriteString(keyboard, answer)
		must(t, err)
		cmd := limited("install", "cursor", project)
		cmd.Stdin = terminal
		return cmd
	}

	wantContains(t, printed(t, limited("install", "cursor", project), false), "FAULT  confinement", "repeat the command with --confine")
	wantContains(t, printed(t, answering("\n"), false), "[y/N]", "nothing was written")
	if _, err := os.Stat(config); err == nil {
		t.Fatal("the entry was written without consent")
	}

	wantContains(t, printed(t, answering("y\n"), true), "run_command answered")
	wantContains(t, contentOf(t, config), `"args": ["--confine", "`)
	wantContains(t, printed(t, limited("doctor"), true), "No faults")
}

func TestInstallWaitsForClaudeDesktopToQuit(t *testing.T) {
	const lockFile = ".config/Claude/Local Storage/leveldb/LOCK"
	home := tree(t, files{lockFile: ""})
	printed(t, atHome(t, home, "mcp-time", "install", "claude-desktop"), true)
	config := filepath.Join(home, ".config/Claude/claude_desktop_config.json")
	before := contentOf(t, config)

	// The test stands in for the application by locking the file as Chromium does.
	file, err := os.OpenFile(filepath.Join(home, lockFile), os.O_RDWR, 0)
	must(t, err)
	defer file.Close()
	must(t, unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}))
	for _, arguments := range [][]string{{"install", "claude-desktop", "--local-timezone=UTC"}, {"uninstall", "claude-desktop"}} {
		wantContains(t, printed(t, atHome(t, home, "mcp-time", arguments...), false), "Claude Desktop is running", "first quit it")
	}
	wantContains(t, printed(t, atHome(t, home, "mcp-time", "install", "claude-desktop"), true), "nothing changed")
	wantEqual(t, contentOf(t, config), before)

	must(t, file.Close())
	wantContains(t, printed(t, atHome(t, home, "mcp-time", "uninstall", "claude-desktop"), true), "Removed")
}
