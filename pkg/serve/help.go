package serve

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const groupAnnotation = "group"

// GroupFlags puts flags that have been declared under a heading of --help, such as "Network".
// Headings appear in the order in which their first flags were declared.
func GroupFlags(flags *pflag.FlagSet, heading string, names ...string) {
	for _, name := range names {
		if err := flags.SetAnnotation(name, groupAnnotation, []string{heading}); err != nil {
			panic(err) // the program names a flag that it does not have
		}
	}
}

func groupOf(flag *pflag.Flag) string { return strings.Join(flag.Annotations[groupAnnotation], "") }

// printHelp shows what a command does, an example, its subcommands, and then its flags by purpose.
func printHelp(command *cobra.Command, _ []string) {
	out := command.OutOrStdout()
	fmt.Fprintln(out, cmp.Or(command.Long, command.Short))
	if command.Example != "" {
		fmt.Fprintf(out, "\nExamples:\n  %s\n", strings.ReplaceAll(command.Example, "\n", "\n  "))
	}
	fmt.Fprintf(out, "\nUsage:\n  %s\n", command.UseLine())
	if command.HasAvailableSubCommands() {
		fmt.Fprintf(out, "  %s COMMAND\n\nCommands:\n", command.CommandPath())
	}
	for _, subcommand := range command.Commands() {
		if subcommand.IsAvailableCommand() {
			fmt.Fprintf(out, "  %-11s %s\n", subcommand.Name(), subcommand.Short)
		}
	}
	printFlags(out, command)
}

func printFlags(out io.Writer, command *cobra.Command) {
	const other = "Other flags"
	var headings []string
	groups := map[string]*pflag.FlagSet{other: {}}
	add := func(flag *pflag.Flag) {
		heading := cmp.Or(groupOf(flag), other)
		if groups[heading] == nil {
			groups[heading] = new(pflag.FlagSet)
			headings = append(headings, heading)
		}
		groups[heading].AddFlag(flag)
	}
	serverFlags := command.Root().PersistentFlags()
	serverFlags.SortFlags = false
	serverFlags.VisitAll(add)
	command.LocalNonPersistentFlags().VisitAll(add)
	for _, heading := range append(headings, other) {
		const boolSuffix = "[=true|false]" // pflag adds it to every switch
		usages := strings.ReplaceAll(groups[heading].FlagUsages(), boolSuffix, strings.Repeat(" ", len(boolSuffix)))
		fmt.Fprintf(out, "\n%s:\n%s", heading, usages)
	}
}
