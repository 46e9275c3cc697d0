package e2e

import (
	"strings"
	"testing"
)

func TestShellNamesTheFlagOnlyForANameThatItHides(t *testing.T) {
	needNamespaces(t)
	s := startShell(t, tree(t, nil))
	wantContains(t, s.run("touch .env").notes(), "Later commands cannot read, add or remove them; the user can lift that with --allow.")
	notes := s.run("echo {} > .mcp.json").notes()
	if !strings.Contains(notes, "Protected names were created") || strings.Contains(notes, "--allow") {
		t.Errorf("a new protected name got the notes %q", notes)
	}
}
