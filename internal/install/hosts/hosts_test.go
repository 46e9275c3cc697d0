package hosts

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestLocations(t *testing.T) {
	local := t.TempDir()
	msix := filepath.Join(local, "Packages", "Claude_abc123", "LocalCache", "Roaming", "Claude")
	must(t, os.MkdirAll(msix, 0o755))
	for _, c := range []struct{ host, goos, variable, want string }{
		{"claude-desktop", "linux", "", "home/.config/Claude/claude_desktop_config.json"},
		{"claude-desktop", "darwin", "XDG_CONFIG_HOME=x", "home/Library/Application Support/Claude/claude_desktop_config.json"},
		{"claude-desktop", "windows", "APPDATA=x", "x/Claude/claude_desktop_config.json"},
		{"claude-desktop", "windows", "LOCALAPPDATA=" + local, filepath.ToSlash(msix) + "/claude_desktop_config.json"},
		{"claude-code", "windows", "", "profile/.claude.json"},
		{"claude-code", "linux", "CLAUDE_CONFIG_DIR=x", "x/.claude.json"},
		{"codex", "darwin", "", "home/.codex/config.toml"},
		{"codex", "linux", "CODEX_HOME=x", "x/config.toml"},
		{"cursor", "windows", "", "profile/.cursor/mcp.json"},
		{"vscode", "linux", "XDG_CONFIG_HOME=x", "x/Code/User/mcp.json"},
		{"vscode", "windows", "", "profile/AppData/Roaming/Code/User/mcp.json"},
		{"gemini", "linux", "", "home/.gemini/settings.json"},
	} {
		host, err := Find(c.host)
		must(t, err)
		name, value, _ := strings.Cut(c.variable, "=")
		variables := map[string]string{"HOME": "home", "USERPROFILE": "profile", name: value}
		wantSame(t, filepath.ToSlash(host.locate(system{c.goos, func(name string) string { return variables[name] }})), c.want)
	}
}

func TestLastingPath(t *testing.T) {
	for _, c := range []struct{ actual, link, target, invoked, want string }{
		{actual: "go/bin/x", want: "go/bin/x"},
		{actual: "go-builder/x", want: "go-builder/x"},
		{actual: "Cellar/m/1.0/bin/x", link: "bin/x", target: "Cellar/m/1.0/bin/x", invoked: "Cellar/m/1.0/bin/x", want: "bin/x"},
		{actual: "Cellar/m/1.0/bin/x", link: "opt/m", target: "Cellar/m/1.0", want: "opt/m/bin/x"},
		{actual: "Caskroom/m/1.0/x", link: "bin/x", target: "Caskroom/m/1.0/x", want: "bin/x"},
		{actual: "scoop/apps/m/1.0/x", link: "scoop/apps/m/current", target: "scoop/apps/m/1.0", want: "scoop/apps/m/current/x"},
		{actual: "store/abc/x", link: "profile/x", target: "store/abc/x", invoked: "profile/x", want: "profile/x"},
		{actual: "Caskroom/m/1.0/x", link: "bin/x", target: "Caskroom", want: "Caskroom/m/1.0/x"},
	} {
		t.Run(c.actual, func(t *testing.T) {
			top, err := filepath.EvalSymlinks(t.TempDir())
			must(t, err)
			create(t, filepath.Join(top, c.actual), "")
			if c.link != "" {
				link(t, filepath.Join(top, c.target), filepath.Join(top, c.link))
			}
			got, err := stablePath(filepath.Join(top, c.actual), filepath.Join(top, c.invoked))
			must(t, err)
			wantSame(t, got, filepath.Join(top, c.want))
		})
	}
	for _, folder := range []string{"go-build123/b001/exe", "go-build/ab", "cache/" + strings.Repeat("ab", 32) + "-d"} {
		path := filepath.Join(t.TempDir(), folder, "x")
		create(t, path, "")
		_, err := stablePath(path, path)
		wantError(t, err, "go install")
	}
}

func TestCommandHasTheHostsEnvironment(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	t.Setenv("FROM_PROFILE", "1")
	t.Setenv("PATH", filepath.Dir(self))
	for name, inherits := range map[string]bool{"claude-code": true, "codex": false} {
		host, _ := Find(name)
		cmd, err := host.Command(t.Context(), Entry{Command: filepath.Base(self), Env: map[string]string{"OWN": "2"}, Dir: "project"})
		must(t, err)
		wantSame(t, []string{cmd.Path, cmd.Dir}, []string{self, "project"})
		wantSame(t, []bool{slices.Contains(cmd.Env, "FROM_PROFILE=1"), slices.Contains(cmd.Env, "OWN=2")}, []bool{inherits, true})
	}
	desktop, _ := Find("claude-desktop")
	refusals := map[string]string{"": "no command", "./x": "not an absolute path"}
	if runtime.GOOS != "windows" {
		refusals[filepath.Base(self)] = "not on the PATH that Claude Desktop has"
		refusals[`C:\bin\x.exe`] = "a Windows path"
	}
	for command, want := range refusals {
		_, err := desktop.Command(t.Context(), Entry{Command: command})
		wantError(t, err, want)
	}
}
