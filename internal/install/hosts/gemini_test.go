package hosts

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestGeminiTrust(t *testing.T) {
	top := t.TempDir()
	project := filepath.Join(top, "work", "project")
	create(t, filepath.Join(project, "file"), "")
	create(t, filepath.Join(top, "work", "other", "file"), "")
	create(t, filepath.Join(top, "work", "proj", "file"), "")
	rule := func(path, level string) string { return fmt.Sprintf("%q: %q", filepath.Join(top, path), level) }
	gemini, err := Find("gemini")
	must(t, err)
	for name, c := range map[string]struct {
		settings, rules, variable string
		trusted                   bool
	}{
		"no rule":             {},
		"the folder":          {rules: rule("work/project", "TRUST_FOLDER") + " // mine\n", trusted: true},
		"a folder above":      {rules: rule("work", "TRUST_FOLDER"), trusted: true},
		"a sibling's parent":  {rules: rule("work/other", "TRUST_PARENT"), trusted: true},
		"a similar name":      {rules: rule("work/proj", "TRUST_FOLDER")},
		"the longer rule":     {rules: rule("work", "TRUST_FOLDER") + "," + rule("work/project", "DO_NOT_TRUST")},
		"trust switched off":  {settings: `{"security": {"folderTrust": {"enabled": false}}}`, trusted: true},
		"the variable trusts": {variable: "true", trusted: true},
		"the variable denies": {variable: "false", rules: rule("work", "TRUST_FOLDER")},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("GEMINI_CLI_TRUST_WORKSPACE", c.variable)
			t.Setenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH", "")
			create(t, filepath.Join(dir, "trustedFolders.json"), "{"+c.rules+"}")
			config := &Config{Path: filepath.Join(dir, "settings.json"), host: gemini, text: c.settings}
			reason, _ := config.Untrusted(project)
			wantSame(t, reason == "", c.trusted)
		})
	}
}

func TestGeminiAllowsOnlyListedServers(t *testing.T) {
	gemini, err := Find("gemini")
	must(t, err)
	config := &Config{Path: filepath.Join(t.TempDir(), "settings.json"), host: gemini, text: `{"mcp": {"allowed": ["mcp-fs"]}}`}
	wantSame(t, config.DisabledBy("mcp-fs"), "")
	wantSame(t, config.DisabledBy("mcp-time"), `the "mcp.allowed" setting`)
}
