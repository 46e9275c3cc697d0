package install

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/serve"
)

// packagedProfile lets mcp-shell, at packagedPath, make user namespaces on Ubuntu. The deb installs the same file.
//
//go:embed mcp-shell.apparmor
var packagedProfile string

const packagedPath = "/usr/bin/mcp-shell"

// appArmorOffer says how to lift Ubuntu's limit on user namespaces for one program, where that limit may cause a fault.
func appArmorOffer(findings []serve.Finding, program string) string {
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	program, err := filepath.EvalSymlinks(program) // AppArmor knows a program by its real path
	if err != nil || strings.TrimSpace(string(restricted)) != "1" || !slices.ContainsFunc(findings, needsConsent) {
		return ""
	}
	return fmt.Sprintf(`
AppArmor keeps user namespaces from programs that have no profile, and full confinement needs them.
These commands give one to whichever program is at this path; the deb installs the same:

sudo tee /etc/apparmor.d/mcp-shell >/dev/null <<'END'
%sEND
sudo apparmor_parser --replace /etc/apparmor.d/mcp-shell

`, appArmorProfile(program))
}

func appArmorProfile(program string) string {
	// The path is a glob between quotes, inside a here-document.
	literal := regexp.MustCompile(`[\x00-\x1f"\\*?\[\]{}^@]`).ReplaceAllStringFunc(program, func(special string) string {
		return fmt.Sprintf(`\%03o`, special[0])
	})
	return strings.Replace(packagedProfile, packagedPath, literal, 1)
}
