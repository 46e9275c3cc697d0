package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// atHome prepares a server's command so that every host's config file lies in home.
func atHome(t *testing.T, home, name string, arguments ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t, name, arguments...)
	cmd.Env = append(cmd.Env, "HOME="+home, "USERPROFILE="+home, "LOCALAPPDATA="+filepath.Join(home, "local"))
	for _, variable := range []string{"APPDATA", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_TRUSTED_FOLDERS_PATH", "WSL_DISTRO_NAME"} {
		cmd.Env = append(cmd.Env, variable+"=")
	}
	return cmd
}

// printed runs a command, which must succeed or fail as said, and returns all that it printed.
func printed(t *testing.T, cmd *exec.Cmd, succeeds bool) string {
	t.Helper()
	cmd.Stderr = nil
	output, err := cmd.CombinedOutput()
	if (err == nil) != succeeds {
		t.Fatalf("%v ended with the error %v:\n%s", cmd.Args, err, output)
	}
	return string(output)
}

func TestInstallInEveryHost(t *testing.T) {
	home, project := tree(t, nil), tree(t, nil)
	hosts := []string{"claude-desktop", "claude-code", "codex", "cursor", "vscode", "gemini"}
	for _, host := range hosts {
		wantContains(t, printed(t, atHome(t, home, "mcp-time", "install", host), true), "get_current_time answered", home, "Restart")
	}
	wantContains(t, printed(t, atHome(t, home, "mcp-fs", "install", "claude-desktop", project), true), "list_allowed_directories answered")

	// One server's doctor examines the others too.
	report := printed(t, atHome(t, home, "mcp-fs", "doctor"), true)
	wantEqual(t, strings.Count(report, "zone data"), len(hosts))
	wantContains(t, report, "folders: "+project)

	for _, host := range hosts {
		wantContains(t, printed(t, atHome(t, home, "mcp-time", "uninstall", host), true), "Removed")
	}
	wantEqual(t, strings.Count(printed(t, atHome(t, home, "mcp-fs", "doctor"), true), " answered"), 1)
}

func TestInstallInClaudeCodesOlderFile(t *testing.T) {
	for variable, folder := range map[string]string{"UNUSED": ".claude", "CLAUDE_CONFIG_DIR": "elsewhere"} {
		home := tree(t, files{folder + "/.config.json": "{}", ".claude.json": "{}"})
		older := filepath.Join(home, folder, ".config.json")
		run := func(arguments ...string) string {
			cmd := atHome(t, home, "mcp-time", arguments...)
			cmd.Env = append(cmd.Env, variable+"="+filepath.Dir(older))
			return printed(t, cmd, true)
		}
		wantContains(t, run("install", "claude-code"), "Wrote mcp-time to "+older)
		wantContains(t, run("doctor"), "mcp-time in Claude Code ("+older+")")
		wantContains(t, run("uninstall", "claude-code"), "Removed mcp-time from "+older)
		wantEqual(t, contentOf(t, filepath.Join(home, ".claude.json")), "{}")
	}
}

func TestDoctorSaysThatGeminiDoesNotTrustTheFolder(t *testing.T) {
	home := tree(t, nil)
	wantContains(t, printed(t, atHome(t, home, "mcp-time", "install", "gemini"), true), "is not trusted")
	wantContains(t, printed(t, atHome(t, home, "mcp-time", "doctor"), true), "note   trust: Gemini CLI disables all servers")
}

func TestDoctorFaultsARelativeFolderInADesktopHost(t *testing.T) {
	home, project := tree(t, nil), tree(t, nil)
	output := printed(t, atHome(t, home, "mcp-fs", "install", "claude-desktop", project), true)
	_, config, _ := strings.Cut(output, "Wrote mcp-fs to ")
	config, _, _ = strings.Cut(config, "\n")
	must(t, os.WriteFile(config, []byte(strings.Replace(contentOf(t, config), `"args": [`, `"args": [".", `, 1)), 0o600))
	wantContains(t, printed(t, atHome(t, home, "mcp-fs", "doctor"), false), `FAULT  folders: "." is relative`)
}

func TestInstallRefusesATemporaryBuild(t *testing.T) {
	home := tree(t, nil)
	cmd := atHome(t, home, "mcp-time", "install", "cursor")
	built := filepath.Join(t.TempDir(), "go-build123", filepath.Base(cmd.Path))
	must(t, os.Mkdir(filepath.Dir(built), 0o755))
	must(t, os.WriteFile(built, []byte(contentOf(t, cmd.Path)), 0o755))
	cmd.Path = built
	wantContains(t, printed(t, cmd, false), "go-build", "go install")
	written, err := os.ReadDir(home)
	must(t, err)
	wantEqual(t, len(written), 0)
}
