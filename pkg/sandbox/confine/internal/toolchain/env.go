// Package toolchain lets the user's compilers, package managers and git work inside a jail, without the user's secrets.
//
// It chooses the environment variables that commands get (env.go), finds the installations that they may
// read (grants.go), gives them caches of their own (cache.go), and passes on git's harmless settings (git.go).
// It reads the host's environment once for the process, by running the user's login shell.
package toolchain

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// passedVariables say who and where the user is, and where toolchains are. None holds a secret.
var passedVariables = strings.Fields(`
	PATH HOME USER LOGNAME LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_MESSAGES LC_NUMERIC LC_TIME TZ
	GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
	GOROOT JAVA_HOME DOTNET_ROOT RUSTUP_HOME RUSTUP_TOOLCHAIN PYENV_ROOT PYENV_VERSION RBENV_ROOT NVM_DIR VOLTA_HOME
	ASDF_DIR ASDF_DATA_DIR VIRTUAL_ENV CONDA_PREFIX HOMEBREW_PREFIX DEVELOPER_DIR SDKROOT
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT PSMODULEPATH TEMP TMP USERNAME USERPROFILE HOMEDRIVE HOMEPATH
	APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS`)

var certificateVariables = []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"}

// unattended keeps programs from waiting for a person.
var unattended = []string{
	"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "EDITOR=true", "VISUAL=true", "GIT_EDITOR=true",
	"GIT_TERMINAL_PROMPT=0", "DEBIAN_FRONTEND=noninteractive", "PYTHONUNBUFFERED=1", "PYTHONUTF8=1",
}

// Env returns the variables that commands get at every level. Proxies are passed on only with the network.
func Env(network bool) []string {
	env := slices.Clone(unattended)
	// C.UTF-8 differs from C in one category, and every program would load all twelve from disk.
	plain := runtime.GOOS == "linux" && cmp.Or(hostEnv()["LANG"], "C.UTF-8") == "C.UTF-8"
	if plain {
		env = append(env, "LC_CTYPE=C.UTF-8")
	}
	for _, name := range slices.Concat(passedVariables, certificateVariables) {
		if value := hostEnv()[name]; value != "" && (name != "LANG" || !plain) {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"} {
		if value := hostEnv()[name]; network && value != "" && !strings.Contains(value, "@") { // An @ follows a password.
			env = append(env, name+"="+value)
		}
	}
	return env
}

// hostEnv is this process's environment over that of the user's login shell. A program
// started from a desktop lacks what nvm, Homebrew and the like set in start-up files.
var hostEnv = sync.OnceValue(func() map[string]string {
	env := map[string]string{}
	set := func(pairs []string) {
		for _, pair := range pairs {
			name, value, _ := strings.Cut(pair, "=")
			if runtime.GOOS == "windows" {
				name = strings.ToUpper(name)
			}
			env[name] = value
		}
	}
	set(loginEnv())
	path := mergePaths(os.Getenv("PATH"), env["PATH"])
	set(os.Environ())
	env["PATH"] = path
	return env
})

// hostPath returns the path in one of the host's variables or, if that is not set, a name in the home folder.
func hostPath(variable, name string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(hostEnv()[variable], filepath.Join(home, name))
}

// mergePaths puts the login PATH before the system's folders, but after whatever
// this process has in front of those, such as an activated virtual environment.
func mergePaths(own, login string) string {
	dirs := filepath.SplitList(cmp.Or(own, "/usr/local/bin:/usr/bin:/bin"))
	system := slices.IndexFunc(dirs, func(dir string) bool {
		return slices.Contains([]string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}, dir)
	})
	if system < 0 {
		system = len(dirs)
	}
	var merged []string
	for _, dir := range slices.Insert(dirs, system, filepath.SplitList(login)...) {
		if filepath.IsAbs(dir) && !slices.Contains(merged, dir) {
			merged = append(merged, dir)
		}
	}
	return strings.Join(merged, string(filepath.ListSeparator))
}

// LookPath finds a program on the PATH that commands get. It passes over the folders that lie in notIn.
func LookPath(name string, notIn ...string) (string, error) {
	if path, err := filepath.Abs(name); err == nil && filepath.Base(name) != name {
		return exec.LookPath(path)
	}
	for _, dir := range filepath.SplitList(hostEnv()["PATH"]) {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && !spec.WithinAny(dir, notIn) && !spec.WithinAny(RealPath(dir), notIn) {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}
