package server

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

// candidateShells returns the shells to look for, best first.
// It ignores $SHELL, because models write for bash whichever shell the user prefers.
func candidateShells(chosen string) []string {
	switch {
	case chosen != "":
		return []string{chosen}
	case runtime.GOOS == "windows":
		return []string{"pwsh", "powershell"}
	}
	return []string{"bash", "sh"}
}

func findShell(chosen string) (string, error) {
	for _, name := range candidateShells(chosen) {
		if path, err := confine.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot find the shell %s on PATH; give one's absolute path with --shell", strings.Join(candidateShells(chosen), " or "))
}

func shellName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}

func isPOSIX(shell string) bool {
	return slices.Contains([]string{"ash", "bash", "dash", "ksh", "mksh", "sh", "zsh"}, shellName(shell))
}

// shellArgs returns the command line that makes a shell run a script.
func shellArgs(shell, script string) []string {
	switch name := shellName(shell); {
	case name == "pwsh" || name == "powershell":
		// By default PowerShell writes in the console's code page and turns every failure into exit code 1.
		const before = "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); $ProgressPreference = 'SilentlyContinue'\n"
		const after = "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }"
		return []string{shell, "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", before + script + after}
	case name == "cmd":
		return []string{shell, "/d", "/c", script}
	case isPOSIX(shell):
		return []string{shell, "-c", "--", script}
	}
	return []string{shell, "-c", script}
}
