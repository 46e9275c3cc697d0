package install

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcptrio/mcptrio/internal/install/hosts"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

// findingsFlag makes a server print its findings instead of serving. It is how
// one program learns what another sees with an entry's own flags and environment.
const findingsFlag = "findings"

func (inst *installer) printOwnFindings(command *cobra.Command, folders []string) error {
	findings, err := inst.ownFindings(command.Context(), folders)
	if err != nil {
		return err
	}
	return json.MarshalWrite(command.OutOrStdout(), append(findings, relativeFindings(folders)...), jsontext.AllowInvalidUTF8(true))
}

// relativeFindings names the folders of an entry that depend on where its host starts it.
func relativeFindings(folders []string) (findings []serve.Finding) {
	here, _ := os.Getwd()
	for _, folder := range folders {
		if hosts.IsWindowsPath(folder) || regexp.MustCompile(`^(/|~|(?i:file:))`).MatchString(folder) {
			continue
		}
		findings = append(findings, serve.Finding{
			Subject: "folders", Detail: fmt.Sprintf("%q is relative, and the host starts the server in %s", folder, here),
			Fault:  filepath.Dir(here) == here, // it has no project, and "." would be the whole disk
			Remedy: "write its absolute path, unless it should follow the host's project",
		})
	}
	return findings
}

func (inst *installer) ownFindings(ctx context.Context, folders []string) ([]serve.Finding, error) {
	findings, err := inst.Check(ctx, folders)
	return append(findings, wslFindings(folders)...), err
}

// wslFindings reports a home or a folder that, in WSL, belongs to Windows.
func wslFindings(folders []string) (findings []serve.Finding) {
	if hosts.WSLDistro() == "" {
		return nil
	}
	onWindowsDrive := regexp.MustCompile(`^/mnt/[a-z](/|$)`).MatchString
	if home := os.Getenv("HOME"); !strings.HasPrefix(home, "/") || onWindowsDrive(home) {
		findings = append(findings, serve.Finding{
			Subject: "WSL", Fault: true,
			Detail: fmt.Sprintf("HOME is %q, not a Linux home, so ~ is the wrong folder and history and tokens cannot be kept private", home),
			Remedy: "take HOME out of WSLENV on Windows, or set it to /home/YOU",
		})
	}
	for _, folder := range folders {
		if hosts.IsWindowsPath(folder) {
			findings = append(findings, serve.Finding{
				Subject: "WSL", Detail: folder + " is a Windows path, which works only where the host passes on WSL_DISTRO_NAME",
				Remedy: "write it as wslpath prints it",
			})
		} else if onWindowsDrive(folder) {
			findings = append(findings, serve.Finding{
				Subject: "WSL", Detail: folder + " is on a Windows drive, which is slow from here and reports no changes made in Windows",
				Remedy: "keep the folder in the Linux home, or use the Windows build",
			})
		}
	}
	return findings
}

// printFindings prints one finding a paragraph, and returns the number of faults.
func printFindings(out io.Writer, findings []serve.Finding) (faults int) {
	const indent = "\n         "
	for _, finding := range findings {
		verdict, text := "ok", finding.Detail
		if finding.Remedy != "" {
			verdict = "note"
			text += "\ncure: " + finding.Remedy
		}
		if finding.Fault {
			verdict = "FAULT"
			faults++
		}
		fmt.Fprintf(out, "  %-6s %s: %s\n", verdict, finding.Subject, strings.ReplaceAll(text, "\n", indent))
	}
	return faults
}

// needsConsent reports whether a finding is a fault that a flag could accept.
func needsConsent(f serve.Finding) bool { return f.Fault && len(f.Consent) > 0 }
