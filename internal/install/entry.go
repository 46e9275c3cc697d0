package install

import (
	"cmp"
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
	"github.com/mcptrio/mcptrio/pkg/serve"
)

// registry is where the release's images are, such as ghcr.io/OWNER. The release build sets it, with -X.
var registry string

// An entryPlan is this command line, restated so that it means the same wherever a host starts it.
type entryPlan struct {
	program string
	flags   []string
	folders []sandbox.Root
}

func (inst *installer) planEntry(command *cobra.Command, folders []string) (plan entryPlan, err error) {
	if err := inst.CheckArgs(command, folders); err != nil {
		return plan, err
	}
	if command.Flags().Changed("http") {
		return plan, errors.New("a host talks to the server that it starts over stdio, so leave out --http; to use HTTP, run the server yourself and give the host its URL")
	}
	plan.folders = serve.Config{Folders: folders}.Policy().Roots
	for i, folder := range plan.folders {
		plan.folders[i].Path, err = sandbox.RootPath(folder.Path)
		if err != nil {
			return plan, fmt.Errorf("cannot use the folder %q: %w", folders[i], err)
		}
	}
	plan.program, err = hosts.Executable()
	if err != nil {
		return plan, err
	}
	plan.flags, err = inst.givenFlags(command)
	return plan, err
}

// givenFlags returns the server's flags as they were typed, since a parsed
// value may print rounded. Flags that environment variables set follow, because the host will not pass those on.
func (inst *installer) givenFlags(command *cobra.Command) ([]string, error) {
	serverFlags := command.Root().PersistentFlags()
	var words []string
	typed := map[string]bool{}
	err := command.Flags().ParseAll(os.Args[1:], func(flag *pflag.Flag, value string) error {
		if serverFlags.Lookup(flag.Name) != nil {
			typed[flag.Name] = true
			words = append(words, flagWords(flag, value)...)
		}
		return nil
	})
	serverFlags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !typed[flag.Name] {
			for _, value := range inst.EnvValues(flag) {
				words = append(words, flagWords(flag, value)...)
			}
		}
	})
	return words, err
}

// flagWords writes a flag and its value as arguments, with a path made absolute.
func flagWords(flag *pflag.Flag, value string) []string {
	// The help's name for the value says whether it is a path. A program's bare name is left for PATH to find.
	kind, _ := pflag.UnquoteUsage(flag)
	isPath := kind == "file" || kind == "program" && filepath.Base(value) != value
	switch {
	case flag.NoOptDefVal != "" && value == flag.NoOptDefVal:
		return []string{"--" + flag.Name}
	case flag.NoOptDefVal != "":
		return []string{"--" + flag.Name + "=" + value}
	case isPath && value != "" && value != "-": // - is a stream
		absolute, _ := filepath.Abs(value)
		value = cmp.Or(absolute, value)
	}
	return []string{"--" + flag.Name, value}
}

// folderWord writes a folder as an argument of the server.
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
	options := []string{"run", "--rm", "-i", "--init"}
	args := slices.Clone(p.flags)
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
	image := "localhost/" + server // the name of one that is built from a clone
	if registry != "" {
		image = registry + "/" + server + ":" + serve.Version()
	}
	return hosts.Entry{Command: "docker", Args: slices.Concat(options, []string{image}, args)}
}
