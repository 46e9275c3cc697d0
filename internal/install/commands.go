// Package install adds a server to the hosts on this machine, takes it out again, and finds out why it does not show up.
package install

import (
	"github.com/spf13/cobra"

	"github.com/mcptrio/mcptrio/pkg/serve"
)

// An installer holds the commands of one server.
type installer struct{ *serve.Program }

// AddCommands gives a server the commands install, uninstall and doctor. Pass it to [serve.Main].
func AddCommands(program *serve.Program) {
	a := &installer{program}
	root := program.Command
	root.AddCommand(a.installCommand(), a.uninstallCommand(), a.doctorCommand())

	onlyFindings := root.Flags().Bool(findingsFlag, false, "")
	root.Flags().Lookup(findingsFlag).Hidden = true
	runServer := root.RunE
	root.RunE = func(command *cobra.Command, folders []string) error {
		if *onlyFindings {
			return a.printOwnFindings(command, folders)
		}
		return runServer(command, folders)
	}
}

// registry is where the release's images are, such as ghcr.io/OWNER. The release build sets it, with -X.
var registry string

// imageName returns the image of this release, or else the name that one built from a clone is given.
func imageName(server string) string {
	if registry == "" {
		return "localhost/" + server
	}
	return registry + "/" + server + ":" + serve.Version()
}
