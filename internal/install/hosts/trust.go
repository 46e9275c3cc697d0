package hosts

import (
	"cmp"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tailscale/hujson"
)

// Untrusted says why the host would start no server when run in dir, and how to
// change that. Both are "" if it would start them.
func (c *Config) Untrusted(dir string) (reason, cure string) {
	if c.host.untrusted == nil {
		return "", ""
	}
	return c.host.untrusted(c, dir)
}

// geminiUntrusted follows checkPathTrust in Gemini CLI's packages/core/src/utils/trust.ts.
func geminiUntrusted(c *Config, dir string) (reason, cure string) {
	const variable = "GEMINI_CLI_TRUST_WORKSPACE"
	switch os.Getenv(variable) {
	case "true":
		return "", ""
	case "false":
		return "Gemini CLI starts no server, since " + variable + " is false", "unset that variable"
	}
	enabled := geminiSettingsOf(c).Security.FolderTrust.Enabled
	if enabled != nil && !*enabled {
		return "", ""
	}
	path := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(filepath.Dir(c.Path), "trustedFolders.json"))
	if geminiTrusts(path, dir) {
		return "", ""
	}
	return "Gemini CLI disables all servers in a folder that is not trusted, and " + dir + " is not trusted",
		"start gemini in your project's folder and trust it when asked, or with /permissions trust; the choices are kept in " + path
}

// geminiTrusts applies the rule with the longest path among those that cover dir.
// Without such a rule, or a file that can be read, the folder is not trusted.
func geminiTrusts(rulesPath, dir string) (trusted bool) {
	var rules map[string]string
	stored, _ := os.ReadFile(rulesPath)
	plain, _ := hujson.Standardize(append(stored, '\n'))
	_ = json.Unmarshal(plain, &rules)
	longest := -1
	for path, level := range rules {
		folder := path
		if level == "TRUST_PARENT" {
			folder = filepath.Dir(filepath.Clean(path))
		}
		below, err := filepath.Rel(canonical(folder), canonical(dir))
		if err == nil && filepath.IsLocal(below) && len(path) > longest {
			longest = len(path)
			trusted = level == "TRUST_FOLDER" || level == "TRUST_PARENT"
		}
	}
	return trusted
}

// canonical resolves a path's symlinks, and folds its case where the system ignores case.
func canonical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(path)
	}
	return path
}
