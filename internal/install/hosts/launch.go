package hosts

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Command prepares an entry as the host would start it: with no shell, and in the
// host's environment rather than the terminal's. Our working folder stands in for the one that the host has open.
// A setting in env or cwd that only the host can fill in is left out.
func (h Host) Command(ctx context.Context, entry Entry) (*exec.Cmd, error) {
	environment, searchPath := os.Environ(), os.Getenv("PATH")
	if h.filtersEnv {
		environment = slices.DeleteFunc(environment, func(variable string) bool { return !alwaysPassed(variable) })
	}
	if h.desktop && runtime.GOOS != "windows" {
		searchPath = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
		environment = append(environment, "PATH="+searchPath)
	}
	for name, value := range entry.Env {
		if h.Variable(value) != "" {
			continue
		}
		environment = append(environment, name+"="+value)
		if name == "PATH" {
			searchPath = value
		}
	}
	program, err := h.lookPath(entry.Command, searchPath)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, entry.Args...)
	cmd.Env = environment
	cmd.WaitDelay = time.Second
	if h.Variable(entry.Dir) == "" {
		cmd.Dir = entry.Dir
	}
	if h.desktop && cmd.Dir == "" {
		cmd.Dir = string(filepath.Separator)
	}
	return cmd, nil
}

// alwaysPassed reports whether even the hosts that filter their environment pass on a NAME=VALUE.
func alwaysPassed(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{
		"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER",
		"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES",
		"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
	}, strings.ToUpper(name))
}

// lookPath finds an entry's program as the host would.
func (h Host) lookPath(command, searchPath string) (string, error) {
	switch {
	case command == "":
		return "", errors.New("the entry has no command")
	case filepath.IsAbs(command):
		return exec.LookPath(command)
	case runtime.GOOS != "windows" && IsWindowsPath(command):
		return "", fmt.Errorf("%s is a Windows path, but this file is read on %s", command, runtime.GOOS)
	case filepath.Base(command) != command:
		return "", fmt.Errorf("%s is not an absolute path, so what it names depends on where %s starts", command, h.Title)
	}
	for _, dir := range filepath.SplitList(searchPath) {
		if program, err := exec.LookPath(filepath.Join(dir, command)); err == nil && filepath.IsAbs(program) {
			return program, nil
		}
	}
	return "", fmt.Errorf("%s is not on the PATH that %s has", command, h.Title)
}

// IsWindowsPath reports whether a path starts with a drive or a share.
func IsWindowsPath(path string) bool {
	return strings.HasPrefix(path, `\\`) || len(path) > 2 && (path[1:3] == `:\` || path[1:3] == ":/")
}
