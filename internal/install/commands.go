// Package install gives a server the commands install, uninstall and doctor. They add it to the config
// files of the hosts on this machine, take it out again, and find out why it does not show up.
//
// Install restates its own command line as an entry (entry.go), starts that entry as the host would
// and calls a tool (probe.go), and writes it only if that worked (install.go). Doctor probes the
// entries that are already there (doctor.go). Package hosts reads and changes the files.
package install

import (
	"github.com/spf13/cobra"

	"github.com/mcptrio/mcptrio/pkg/serve"
)

// An installer implements the commands for one server. [AddCommands] makes it, and it runs one command.
type installer struct{ *serve.Program }

// AddCommands gives a server the commands install, uninstall and doctor. Pass it to [serve.Main].
func AddCommands(program *serve.Program) {
	inst := &installer{program}
	root := program.Command
	root.AddCommand(inst.installCommand(), inst.uninstallCommand(), inst.doctorCommand())

	onlyFindings := root.Flags().Bool(findingsFlag, false, "")
	root.Flags().Lookup(findingsFlag).Hidden = true
	runServer := root.RunE
	root.RunE = func(command *cobra.Command, folders []string) error {
		if *onlyFindings {
			return inst.printOwnFindings(command, folders)
		}
		return runServer(command, folders)
	}
}
