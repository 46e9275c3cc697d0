package hosts

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// SwitchedOff names the setting by which the user has disabled an entry, or returns "".
func (c *Config) SwitchedOff(name string) string {
	switch entry := c.Entries[name]; {
	case entry.Disabled:
		return `its "disabled" setting`
	case entry.Enabled != nil && !*entry.Enabled:
		return `its "enabled" setting`
	case c.host.switchedOff != nil:
		return c.host.switchedOff(c, name)
	}
	return ""
}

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

func geminiSettingsOf(c *Config) (settings geminiSettings) {
	plain, _ := hujson.Standardize([]byte(c.text + "\n"))
	_ = json.Unmarshal(plain, &settings)
	return settings
}

// geminiSwitchedOff reads the switches that Gemini CLI keeps outside the entry. One that cannot be read switches nothing off.
func geminiSwitchedOff(c *Config, name string) string {
	lists := geminiSettingsOf(c).MCP
	if slices.Contains(lists.Excluded, name) {
		return `the "mcp.excluded" setting`
	}
	if len(lists.Allowed) > 0 && !slices.Contains(lists.Allowed, name) {
		return `the "mcp.allowed" setting`
	}
	var switches map[string]Entry
	stored, _ := os.ReadFile(filepath.Join(filepath.Dir(c.Path), "mcp-server-enablement.json"))
	_ = json.Unmarshal(stored, &switches)
	if on := switches[strings.ToLower(name)].Enabled; on != nil && !*on {
		return "'gemini mcp disable'"
	}
	return ""
}
