// Package serve runs an MCP server.
package serve

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/service"
)

// A Program is a server with its command line.
type Program struct {
	Definition Definition
	// Command is the root command, which serves. Its persistent flags are the server's.
	Command *cobra.Command

	shared  sharedFlags
	serving serveFlags
}

// Main runs a server's command line and exits.
func Main(definition Definition, extensions ...func(*Program)) {
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Otherwise a client that closes our output kills us in the middle of a write.
	// signal.Ignore would do too, but the commands that we start would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	err := NewProgram(definition, extensions...).Command.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", definition.Name, err)
		os.Exit(1)
	}
}

// NewProgram returns a server's command line, for running it or for documenting it.
func NewProgram(definition Definition, extensions ...func(*Program)) *Program {
	p := &Program{Definition: definition}
	var onlyVersion bool
	root := &cobra.Command{
		Use:           definition.Name + " [flags]" + p.FoldersUsage(),
		Short:         definition.Summary,
		Args:          p.CheckArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(command *cobra.Command, folders []string) error {
			if onlyVersion {
				_, err := fmt.Fprintln(command.OutOrStdout(), definition.Name, Version())
				return err
			}
			return p.serve(command, folders)
		},
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			return p.finishFlags(command.Root().PersistentFlags())
		},
	}
	cobra.MousetrapHelpText = "" // hosts on Windows may be taken for Explorer, and cobra would then exit
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	p.shared.declare(root.PersistentFlags())
	if definition.Flags != nil {
		definition.Flags(root.PersistentFlags())
	}
	p.declareServing(root)
	// Not cobra's own flag: wording that takes a template, and templates keep the linker from dropping megabytes of unused methods.
	root.Flags().BoolVarP(&onlyVersion, "version", "v", false, "print the version")
	root.AddCommand(p.callCommand(), p.toolsCommand())
	p.Command = root
	for _, extend := range extensions {
		extend(p)
	}
	return p
}

// Check opens the server on the folders, with the flags that have been parsed, and returns what [Service.Check] finds.
func (p *Program) Check(ctx context.Context, folders []string) (findings []Finding, err error) {
	err = p.run(p.config(folders), func(runtime *service.Runtime) error {
		if runtime.Service.Check != nil {
			findings = runtime.Service.Check(ctx)
		}
		return nil
	})
	return findings, err
}

func (p *Program) FoldersUsage() string {
	if p.Definition.TakesFolders {
		return " [DIR[:ro]...]"
	}
	return ""
}

func (p *Program) CheckArgs(command *cobra.Command, folders []string) error {
	if len(folders) > 0 && !p.Definition.TakesFolders {
		return fmt.Errorf("unknown command %q, and this server takes no folders; see '%s --help'", folders[0], command.Root().Name())
	}
	return nil
}

// config returns what the shared flags say.
func (p *Program) config(folders []string) service.Config {
	return service.Config{Version: Version(), Folders: folders, Tools: p.shared.tools, MaxOutput: int(p.shared.maxOutput)}
}

// run opens the server, hands it to use, and closes it.
func (p *Program) run(config service.Config, use func(*service.Runtime) error) error {
	runtime, err := service.Start(p.Definition, config)
	if err != nil {
		return err
	}
	defer func() {
		if err := runtime.Close(); err != nil {
			slog.Warn("closing failed", "cause", err)
		}
	}()
	return use(runtime)
}
