package install

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/internal/install/hosts"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// An entryPlan is this command line, restated so that it means the same wherever a host starts it.
type entryPlan struct {
	program string
	flags   []string
	folders []sandbox.Root
}

func (a *installer) planEntry(command *cobra.Command, folders []string) (plan entryPlan, err error) {
	if err := a.CheckArgs(command, folders); err != nil {
		return plan, err
	}
	if command.Flags().Changed("http") {
		return plan, errors.New("a host talks to the server that it starts over stdio, so leave out --http; to use HTTP, run the server yourself and give the host its URL")
	}
	for _, folder := range folders {
		path, readOnly := strings.CutSuffix(folder, ":ro")
		if path, err = sandbox.RootPath(path); err != nil {
			return plan, fmt.Errorf("cannot use the folder %q: %w", folder, err)
		}
		plan.folders = append(plan.folders, sandbox.Root{Path: path, ReadOnly: readOnly})
	}
	if plan.program, err = hosts.Executable(); err != nil {
		return plan, err
	}
	plan.flags, err = a.givenFlags(command)
	return plan, err
}

// givenFlags returns the server's flags as they were typed, since a parsed
// value may print rounded. Those set by an environment twin follow: the host will not have it.
func (a *installer) givenFlags(command *cobra.Command) ([]string, error) {
	serverFlags := command.Root().PersistentFlags()
	var words []string
	typed := map[string]bool{}
	err := command.Flags().ParseAll(os.Args[1:], func(flag *pflag.Flag, value string) error {
		if serverFlags.Lookup(flag.Name) != nil {
			words, typed[flag.Name] = append(words, flagWords(flag, value)...), true
		}
		return nil
	})
	serverFlags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed || typed[flag.Name] {
			return
		}
		for _, value := range a.EnvValues(flag) {
			words = append(words, flagWords(flag, value)...)
		}
	})
	return words, err
}

func flagWords(flag *pflag.Flag, value string) []string {
	if flag.NoOptDefVal != "" {
		if value == flag.NoOptDefVal {
			return []string{"--" + flag.Name}
		}
		return []string{"--" + flag.Name + "=" + value}
	}
	// The help's name for the value says whether it is a path. But - is a stream, and a program's bare name is for PATH.
	if kind, _ := pflag.UnquoteUsage(flag); value != "" && value != "-" && (kind == "file" || kind == "program" && filepath.Base(value) != value) {
		if absolute, err := filepath.Abs(value); err == nil {
			value = absolute
		}
	}
	return []string{"--" + flag.Name, value}
}

func folderWord(path string, readOnly bool) string {
	if readOnly {
		return path + ":ro"
	}
	if strings.HasSuffix(path, ":ro") { // a folder that is really named so
		return path + "/"
	}
	return path
}

func (p entryPlan) entry() hosts.Entry {
	args := slices.Clone(p.flags)
	for _, folder := range p.folders {
		args = append(args, folderWord(folder.Path, folder.ReadOnly))
	}
	return hosts.Entry{Command: p.program, Args: args}
}

// dockerEntry mounts each folder at its own path, so that the model and the user name files alike.
func (p entryPlan) dockerEntry(server string) hosts.Entry {
	options, args := []string{"run", "--rm", "-i", "--init"}, slices.Clone(p.flags)
	volume := "mcptrio-state"
	if uid := os.Getuid(); uid >= 0 { // Windows has none
		options = append(options, "--user", fmt.Sprintf("%d:%d", uid, os.Getgid()))
		volume += fmt.Sprintf("-%d", uid) // state is readable by its owner alone
	}
	if len(p.folders) > 0 {
		options = append(options, "--volume", volume+":/state")
	}
	for _, folder := range p.folders {
		inside := "/" + strings.TrimLeft(filepath.ToSlash(strings.Replace(folder.Path, `:\`, `\`, 1)), "/")
		fields := []string{"type=bind", "src=" + folder.Path, "dst=" + inside}
		if folder.ReadOnly {
			fields = append(fields, "readonly")
		}
		var mount strings.Builder
		_ = csv.NewWriter(&mount).WriteAll([][]string{fields}) // Docker reads the value as CSV
		options = append(options, "--mount", strings.TrimSuffix(mount.String(), "\n"))
		args = append(args, folderWord(inside, folder.ReadOnly))
	}
	return hosts.Entry{Command: "docker", Args: slices.Concat(options, []string{imageName(server)}, args)}
}
