package install

import (
	"strings"
	"testing"
)

func TestAppArmorProfileNamesOnePathLiterally(t *testing.T) {
	profile := appArmorProfile("/home/a b/*\"\nEND\n/mcp-shell")
	if want := `profile mcp-shell "/home/a b/\052\042\012END\012/mcp-shell" flags=(unconfined) {`; !strings.Contains(profile, want) {
		t.Errorf("no %s in:\n%s", want, profile)
	}
}
