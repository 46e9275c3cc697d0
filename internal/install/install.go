package install

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mcptrio/mcptrio/internal/install/hosts"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func (inst *installer) installCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "install HOST [flags]" + inst.FoldersUsage(),
		Short: "Add this server to a host's config file",
		Long: "Add this server, with the flags given, to a host's config file, once a real call has shown that it works.\n" +
			"The rest of the file stays as it is, and a backup is kept.\n\nHOST is one of " + strings.Join(hosts.Names(), ", ") + ".",
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     completeHost,
		RunE: withHost(func(command *cobra.Command, host hosts.Host, folders []string) error {
			plan, err := inst.planEntry(command, folders)
			if err != nil {
				return err
			}
			if len(plan.folders) == 0 && inst.Definition.TakesFolders && !host.GivesRoots {
				return fmt.Errorf("name the folders to work in, since %s tells a server of none: %s %s DIR", host.Title, command.CommandPath(), host.Name)
			}
			if dryRun {
				return inst.printEntry(command, host, plan)
			}
			return inst.install(command, host, plan)
		}),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the entry, also in its Docker form, and change nothing")
	return command
}

func (inst *installer) install(command *cobra.Command, host hosts.Host, plan entryPlan) error {
	out, name := command.OutOrStdout(), inst.Definition.Name
	if host.OutsideWSL() {
		return errors.Join(inst.printEntry(command, host, plan),
			fmt.Errorf("%s runs on Windows and reads no file in WSL; paste the first entry above into its config (Settings, Developer, Edit Config)", host.Title))
	}
	// What cannot be written should fail before anything is run or asked.
	config, err := host.ReadToEdit()
	if err != nil {
		return err
	}
	if _, err := host.Render(name, plan.entry()); err != nil {
		return err
	}
	if err := inst.verify(command, host, config.Entries[name], &plan); err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	change, err := host.Set(name, plan.entry())
	if err != nil {
		return err
	}
	printFindings(out, trustFindings(config))
	if err := config.Unreadable(); err != nil {
		fmt.Fprintf(command.ErrOrStderr(), "Warning: %v. That was there before; mend it in an editor, or the host will start no server.\n", err)
	}
	if setting := config.DisabledBy(name); setting != "" {
		fmt.Fprintf(command.ErrOrStderr(), "Warning: the entry is disabled by %s; undo that, or %s will not start it.\n", setting, host.Title)
	}
	if change.Changed {
		reportChange(out, host, "Wrote "+name+" to", change)
	} else {
		fmt.Fprintf(out, "%s already has this entry; nothing changed.\nRestart %s if it does not show the server: %s.\n", change.Path, host.Title, host.Restart)
	}
	return nil
}

// verify probes the planned entry, with the settings of the existing one, since they are kept. If a flag
// could accept a fault, it asks the user, adds the flag to the plan and probes once more.
func (inst *installer) verify(command *cobra.Command, host hosts.Host, existing hosts.Entry, plan *entryPlan) error {
	out := command.OutOrStdout()
	for asked := false; ; asked = true {
		entry := plan.entry()
		entry.Env, entry.Dir = existing.Env, existing.Dir
		findings := probe(command.Context(), host, entry)
		if printFindings(out, findings) == 0 {
			return nil
		}
		i := slices.IndexFunc(findings, needsConsent)
		if i < 0 || asked {
			return errors.New("the entry would not work; mend the fault above and try again")
		}
		fmt.Fprint(out, appArmorOffer(findings, entry.Command))
		flags := strings.Join(findings[i].Consent, " ")
		if !confirm(command, "Accept that, and add "+flags+" to the entry?") {
			return fmt.Errorf("to accept what is described above, repeat the command with %s", flags)
		}
		plan.flags = append(plan.flags, findings[i].Consent...)
	}
}

// confirm asks a person. Where there is none the answer is no: a script consents by giving the flag.
func confirm(command *cobra.Command, question string) bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return false
	}
	fmt.Fprint(command.ErrOrStderr(), question, " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-command.Context().Done(): // Ctrl-C does not end the read
		return false
	}
}

// printEntry puts only the entries on stdout, so that they can be piped.
func (inst *installer) printEntry(command *cobra.Command, host hosts.Host, plan entryPlan) error {
	path, err := host.Path()
	if err != nil {
		return err
	}
	direct := plan.entry()
	if host.OutsideWSL() {
		path = host.Title + "'s config on Windows"
		direct = hosts.Entry{Command: "wsl.exe", Args: append([]string{"--distribution", hosts.WSLDistro(), "--exec"}, direct.Words()...)}
	}
	dockerHeading := "The same in Docker:"
	if !inst.Definition.TakesFolders {
		dockerHeading = "The same in Docker; for your own time zone, add --env=TZ=ZONE after run:"
	} else if len(plan.folders) == 0 {
		dockerHeading = "In Docker, which cannot see the host's open folders, with the current one:"
		here, err := os.Getwd()
		if err != nil {
			return err
		}
		plan.folders = []sandbox.Root{{Path: here}}
	}
	printForm := func(heading string, entry hosts.Entry) error {
		text, err := host.Render(inst.Definition.Name, entry)
		if err == nil {
			fmt.Fprintln(command.ErrOrStderr(), heading)
			fmt.Fprint(command.OutOrStdout(), text)
		}
		return err
	}
	if err := printForm("For "+path+":", direct); err != nil {
		return err
	}
	return printForm(dockerHeading, plan.dockerEntry(inst.Definition.Name))
}

func (inst *installer) uninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "uninstall HOST",
		Short:             "Take this server out of a host's config file",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeHost,
		RunE: withHost(func(command *cobra.Command, host hosts.Host, _ []string) error {
			change, err := host.Remove(inst.Definition.Name)
			if err != nil {
				return err
			}
			if change.Changed {
				reportChange(command.OutOrStdout(), host, "Removed "+inst.Definition.Name+" from", change)
			} else {
				fmt.Fprintf(command.OutOrStdout(), "%s has no entry %s; nothing changed.\n", change.Path, inst.Definition.Name)
			}
			return nil
		}),
	}
}

func reportChange(out io.Writer, host hosts.Host, what string, change hosts.Change) {
	fmt.Fprintln(out, what, change.Path)
	if change.Backup != "" {
		fmt.Fprintln(out, "The file as it was is in", change.Backup)
	}
	fmt.Fprintf(out, "Restart %s: %s.\n", host.Title, host.Restart)
}

// withHost returns the action of a command whose first argument names a host.
func withHost(run func(command *cobra.Command, host hosts.Host, rest []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, words []string) error {
		if len(words) == 0 {
			return fmt.Errorf("name a host: %s", strings.Join(hosts.Names(), ", "))
		}
		host, err := hosts.Find(words[0])
		if err != nil {
			return err
		}
		return run(command, host, words[1:])
	}
}

func completeHost(_ *cobra.Command, words []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(words) > 0 {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return hosts.Names(), cobra.ShellCompDirectiveNoFileComp
}
