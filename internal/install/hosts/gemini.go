package hosts

import (
	"cmp"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// geminiSettings are those of Gemini CLI's settings that decide whether it starts a server.
type geminiSettings struct {
	MCP struct {
		Allowed  []string `json:"allowed"`
		Excluded []string `json:"excluded"`
	} `json:"mcp"`
	Security struct {
		FolderTrust struct {
			Enabled *bool `json:"enabled"`
		} `json:"folderTrust"`
	} `json:"security"`
}

// decodeSettings decodes JSON that may have comments. What cannot be read stays unset.
func decodeSettings[T any](text string) (settings T) {
	plain, _ := hujson.Standardize([]byte(text + "\n"))
	_ = json.Unmarshal(plain, &settings)
	return settings
}

// geminiDisabledBy reads the switches that Gemini CLI keeps outside the entry. One that cannot be read disables nothing.
func geminiDisabledBy(c *Config, name string) string {
	lists := decodeSettings[geminiSettings](c.text).MCP
	var switches map[string]Entry
	stored, _ := os.ReadFile(filepath.Join(filepath.Dir(c.Path), "mcp-server-enablement.json"))
	_ = json.Unmarshal(stored, &switches)
	switch {
	case slices.Contains(lists.Excluded, name):
		return `the "mcp.excluded" setting`
	case len(lists.Allowed) > 0 && !slices.Contains(lists.Allowed, name):
		return `the "mcp.allowed" setting`
	case isFalse(switches[strings.ToLower(name)].Enabled):
		return "'gemini mcp disable'"
	}
	return ""
}

// geminiUntrusted follows checkPathTrust in Gemini CLI's packages/core/src/utils/trust.ts.
func geminiUntrusted(c *Config, dir string) (reason, remedy string) {
	const variable = "GEMINI_CLI_TRUST_WORKSPACE"
	switch os.Getenv(variable) {
	case "true":
		return "", ""
	case "false":
		return "Gemini CLI starts no server, since " + variable + " is false", "unset that variable"
	}
	path := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(filepath.Dir(c.Path), "trustedFolders.json"))
	if isFalse(decodeSettings[geminiSettings](c.text).Security.FolderTrust.Enabled) || geminiTrusts(path, dir) {
		return "", ""
	}
	return "Gemini CLI disables all servers in a folder that is not trusted, and " + dir + " is not trusted",
		"start gemini in your project's folder and trust it when asked, or with /permissions trust; the choices are kept in " + path
}

// geminiTrusts applies the rule with the longest path among those that cover dir.
// Without such a rule, or a file that can be read, the folder is not trusted.
func geminiTrusts(rulesPath, dir string) (trusted bool) {
	rules, _ := os.ReadFile(rulesPath)
	longest := -1
	for path, level := range decodeSettings[map[string]string](string(rules)) {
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
