package install

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcptrio/mcptrio/internal/install/hosts"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

func (inst *installer) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [flags]" + inst.FoldersUsage(),
		Short: "Check the hosts' entries for all three servers, and this machine",
		Long: "Start each entry for mcp-fs, mcp-time or mcp-shell as its host would, and report what is wrong and the cure.\n" +
			"This program is checked too if no host has it, or if flags or folders are given. The exit status is 1 after a fault.",
		DisableFlagsInUseLine: true,
		Args:                  inst.CheckArgs,
		RunE:                  inst.doctor,
	}
}

// A report is the output of one run of doctor. It is printed section by section, as the checks finish.
type report struct {
	out     io.Writer
	faults  int
	servers []string // those for which some host has an entry
}

func (r *report) section(heading string, findings []serve.Finding) {
	fmt.Fprintln(r.out, heading)
	r.faults += printFindings(r.out, findings)
}

func (inst *installer) doctor(command *cobra.Command, folders []string) error {
	ctx, name := command.Context(), inst.Definition.Name
	r := &report{out: command.OutOrStdout()}
	for _, host := range hosts.All() {
		r.checkHost(ctx, host)
	}
	installed := slices.Contains(r.servers, name)
	// Beside an entry that works, a check without that entry's flags would only mislead.
	if !installed || len(folders) > 0 || command.Flags().NFlag() > 0 {
		findings, err := inst.ownFindings(ctx, folders)
		if err != nil {
			findings = append(fault("start", err, ""), findings...)
		}
		r.section(fmt.Sprintf("This %s %s", name, serve.Version()), findings)
		if program, err := hosts.Executable(); err == nil {
			fmt.Fprint(r.out, appArmorOffer(findings, program))
		}
	}
	if !installed {
		fmt.Fprintf(r.out, "No host has an entry for %s; '%[1]s install HOST' adds one.\n", name)
	}
	if r.faults > 0 {
		return fmt.Errorf("faults found: %d", r.faults)
	}
	fmt.Fprintln(r.out, "No faults.")
	return nil
}

// checkHost reads only the user's own file. A project's file may come from a stranger, and checking an entry runs it.
func (r *report) checkHost(ctx context.Context, host hosts.Host) {
	config, err := host.Read()
	if err != nil {
		r.section(host.Title, fault("config", err, "mend that, or put back a .bak copy from beside the file; until then the host may start no server"))
		return
	}
	if err := config.Unreadable(); err != nil {
		r.section(host.Title, fault("config", err, "mend that in an editor; until then the host starts no server"))
	}
	for _, name := range slices.Sorted(maps.Keys(config.Entries)) {
		entry := config.Entries[name]
		server := serverOf(name, entry)
		if server == "" {
			continue
		}
		r.servers = append(r.servers, server)
		findings := checkEntry(ctx, host, entry, config.DisabledBy(name))
		findings = append(findings, trustFindings(config)...)
		r.section(fmt.Sprintf("%s in %s (%s)", tool.OneLine(name), host.Title, config.Path), findings)
		if strings.HasSuffix(entry.Command, "/"+server) {
			fmt.Fprint(r.out, appArmorOffer(findings, entry.Command))
		}
	}
}

// checkEntry probes an entry, unless the host would not start it or only the host can.
func checkEntry(ctx context.Context, host hosts.Host, entry hosts.Entry, disabledBy string) []serve.Finding {
	switch variable := host.Variable(entry.Words()...); {
	case disabledBy != "":
		return notTried("it is disabled by "+disabledBy, "undo that to use the server")
	case entry.Malformed != nil:
		return fault("config", entry.Malformed, "make command a string, args a list of strings, env a map of strings, and enabled or disabled true or false")
	case entry.Remote():
		return notTried("the entry connects to a URL", "check the server's /healthz")
	case variable != "":
		if _, err := host.Command(ctx, entry); err != nil && host.Variable(entry.Command) == "" {
			return noBinary(err)
		}
		return notTried("only the host knows "+variable, "run doctor with the entry's flags and folders")
	}
	return probe(ctx, host, entry)
}

// trustFindings says if the host would start no server in the current folder.
// That is no fault, since the user may run the host only in other folders.
func trustFindings(config *hosts.Config) []serve.Finding {
	here, _ := os.Getwd()
	reason, remedy := config.Untrusted(here)
	if reason == "" {
		return nil
	}
	return []serve.Finding{{Subject: "trust", Detail: tool.OneLine(reason), Remedy: tool.OneLine(remedy)}}
}

func notTried(reason, remedy string) []serve.Finding {
	return []serve.Finding{{Subject: "start", Detail: "not tried, since " + reason, Remedy: remedy}}
}

// serverOf returns which of our servers an entry is for, by its command or else its name, or "".
func serverOf(name string, entry hosts.Entry) string {
	ours := regexp.MustCompile(`(?:^|[/\\])(mcp-(?:fs|time|shell))(?:\.exe)?$`)
	for _, word := range []string{entry.Command, name} {
		if match := ours.FindStringSubmatch(word); match != nil {
			return match[1]
		}
	}
	return ""
}
