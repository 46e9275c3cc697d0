// Package hosts knows the applications that start MCP servers: where each keeps
// its config file, how to change one entry there and nothing else, and how it starts a server.
//
// A change keeps every other byte of the file, comments included (json.go, toml.go). It is made
// in one step, after a backup, and starts again if another program writes meanwhile (write.go).
package hosts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// A Host is an application that starts MCP servers. [All] and [Find] return
// the known ones. It holds no state: each method reads the config file anew.
type Host struct {
	Name    string // on the command line
	Title   string
	Restart string // how the user makes it read its config again
	// GivesRoots says that it names its open folders to a server that was given none.
	GivesRoots bool

	locate func(system) string
	format format
	// variable matches what the host would replace in a command or an argument.
	variable string
	// rejects lists what we accept in a config file but the host does not.
	rejects []extension
	// disabledBy, if set, returns the setting outside an entry that disables it.
	disabledBy func(c *Config, name string) string
	// untrusted, if set, implements [Config.Untrusted].
	untrusted func(c *Config, dir string) (reason, remedy string)
	// filtersEnv says that it passes on little of its environment.
	filtersEnv bool
	// desktop says that it is an Electron application with neither a project folder nor the PATH
	// that a shell's profile sets. While it runs, it saves its own copy of the config file.
	desktop bool
}

const bracedVariable = `\$\{[^}]*\}`

// All lists the known hosts.
func All() []Host {
	mcpServers := jsonFormat{section: "mcpServers"}
	return []Host{{
		Name: "claude-desktop", Title: "Claude Desktop", Restart: "quit it from its menu, since closing the window leaves it running",
		locate: claudeDesktopFile, format: mcpServers, rejects: []extension{byteOrderMark, comment, trailingComma},
		filtersEnv: true, desktop: true,
	}, {
		Name: "claude-code", Title: "Claude Code", Restart: "start a new session", GivesRoots: true,
		locate: claudeCodeFile, format: mcpServers, variable: bracedVariable, rejects: []extension{comment, trailingComma},
	}, {
		Name: "codex", Title: "Codex", Restart: "start a new session",
		locate: func(s system) string {
			return filepath.Join(cmp.Or(s.getenv("CODEX_HOME"), filepath.Join(s.home(), ".codex")), "config.toml")
		},
		format: tomlFormat{}, filtersEnv: true,
	}, {
		Name: "cursor", Title: "Cursor", Restart: "quit it and open it again", GivesRoots: true,
		locate: func(s system) string { return filepath.Join(s.home(), ".cursor", "mcp.json") },
		format: mcpServers, variable: bracedVariable,
	}, {
		Name: "vscode", Title: "VS Code", Restart: "run Developer: Reload Window", GivesRoots: true,
		locate: func(s system) string { return filepath.Join(s.appData(), "Code", "User", "mcp.json") },
		format: jsonFormat{section: "servers", typed: true, numbersInEnv: true}, variable: bracedVariable,
	}, {
		Name: "gemini", Title: "Gemini CLI", Restart: "start a new session", GivesRoots: true,
		locate: func(s system) string {
			return filepath.Join(cmp.Or(s.getenv("GEMINI_CLI_HOME"), s.home()), ".gemini", "settings.json")
		},
		format: mcpServers, variable: bracedVariable + `|\$\w+`, rejects: []extension{byteOrderMark, trailingComma},
		disabledBy: geminiDisabledBy, untrusted: geminiUntrusted,
	}}
}

// Names returns the hosts' names.
func Names() []string {
	var names []string
	for _, host := range All() {
		names = append(names, host.Name)
	}
	return names
}

// Find returns the host of that name.
func Find(name string) (Host, error) {
	for _, host := range All() {
		if strings.EqualFold(host.Name, name) {
			return host, nil
		}
	}
	return Host{}, fmt.Errorf("unknown host %q; use one of %s", name, strings.Join(Names(), ", "))
}

// Path returns the user's config file for the host, which may not exist.
func (h Host) Path() (string, error) {
	path := h.locate(system{runtime.GOOS, os.Getenv})
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("cannot find %s's config file, since %s is not an absolute path here; set HOME (USERPROFILE on Windows) to your home folder", h.Title, path)
	}
	return path, nil
}

// Variable returns the first part of the words that the host would replace by a value of its own, or "".
func (h Host) Variable(words ...string) string {
	pattern := regexp.MustCompile(h.variable)
	for _, word := range words {
		if found := pattern.FindString(word); found != "" {
			return found
		}
	}
	return ""
}

// OutsideWSL reports whether we run in WSL while the host is a Windows
// application, which would never read a file in the Linux home.
func (h Host) OutsideWSL() bool {
	if !h.desktop || WSLDistro() == "" {
		return false
	}
	path, _ := h.Path()
	_, err := os.Stat(filepath.Dir(path))
	return err != nil
}

// WSLDistro returns the name of the WSL distribution that we run in, or "".
func WSLDistro() string {
	if runtime.GOOS != "linux" {
		return ""
	}
	return os.Getenv("WSL_DISTRO_NAME")
}

// A system is what decides where the files are. Tests describe other systems than their own.
type system struct {
	goos   string
	getenv func(string) string
}

func (s system) home() string {
	if s.goos == "windows" {
		return s.getenv("USERPROFILE")
	}
	return s.getenv("HOME")
}

// appData is where Electron applications keep their settings.
func (s system) appData() string {
	switch s.goos {
	case "windows":
		return cmp.Or(s.getenv("APPDATA"), filepath.Join(s.home(), "AppData", "Roaming"))
	case "darwin":
		return filepath.Join(s.home(), "Library", "Application Support")
	}
	return cmp.Or(s.getenv("XDG_CONFIG_HOME"), filepath.Join(s.home(), ".config"))
}

// claudeCodeFile prefers the file of Claude Code's first releases, as Claude Code does wherever that exists.
func claudeCodeFile(s system) string {
	dir := s.getenv("CLAUDE_CONFIG_DIR")
	older := filepath.Join(cmp.Or(dir, filepath.Join(s.home(), ".claude")), ".config.json")
	if _, err := os.Stat(older); err == nil {
		return older
	}
	return filepath.Join(cmp.Or(dir, s.home()), ".claude.json")
}

// claudeDesktopFile prefers the private folder of an MSIX package, to which Windows redirects that build's %APPDATA%.
func claudeDesktopFile(s system) string {
	dir := filepath.Join(s.appData(), "Claude")
	if s.goos == "windows" {
		packages := filepath.Join(cmp.Or(s.getenv("LOCALAPPDATA"), filepath.Join(s.home(), "AppData", "Local")), "Packages")
		installed, _ := os.ReadDir(packages)
		for _, item := range installed {
			private := filepath.Join(packages, item.Name(), "LocalCache", "Roaming", "Claude")
			if _, err := os.Stat(private); err == nil && strings.HasPrefix(item.Name(), "Claude_") {
				dir = private
			}
		}
	}
	return filepath.Join(dir, "claude_desktop_config.json")
}
