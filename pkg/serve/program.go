package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
)

// A Program is a server with its command line. Most servers need only [Main], which makes one and runs it.
// An extension, which is a function that Main or [NewProgram] calls with the program, can add commands of its own.
type Program struct {
	Definition Definition
	// Command is the root command, which serves. Its persistent flags are the server's.
	Command *cobra.Command

	flags sharedFlags
}

// ballast adds to the size of the heap, so that a small one is not collected every few calls.
// It is never touched, and so takes no real memory.
var ballast []byte //nolint:unused // only its size matters

// Main runs a server's command line, and exits with status 1 if that fails.
func Main(definition Definition, extensions ...func(*Program)) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // A large heap, such as a search index, must not cost twice its size.
		ballast = make([]byte, 32<<20)
	}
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

// NewProgram returns a server's command line, for a test to run or for documenting it.
func NewProgram(definition Definition, extensions ...func(*Program)) *Program {
	p := &Program{Definition: definition}
	root := &cobra.Command{
		Use:           definition.Name + " [flags]" + p.FoldersUsage(),
		Short:         definition.Summary,
		Example:       definition.Example,
		Args:          p.CheckArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	p.Command = root
	// cobra's own version flag needs a template, and templates keep the linker from dropping megabytes of unused methods.
	onlyVersion := root.Flags().BoolP("version", "v", false, "print the version")
	root.PersistentPreRunE = func(*cobra.Command, []string) error { return p.finishFlags() }
	root.RunE = func(command *cobra.Command, folders []string) error {
		if *onlyVersion {
			_, err := fmt.Fprintln(command.OutOrStdout(), definition.Name, Version())
			return err
		}
		return p.serve(command, folders)
	}
	cobra.MousetrapHelpText = "" // hosts on Windows may be taken for Explorer, and cobra would then exit
	root.SetHelpFunc(printHelp)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	if definition.Flags != nil {
		definition.Flags(root.PersistentFlags())
	}
	p.flags.declare(root.PersistentFlags())
	root.AddCommand(p.callCommand(), p.toolsCommand(), statsCommand())
	for _, extend := range extensions {
		extend(p)
	}
	return p
}

// Check opens the server on the folders, with the flags that have been parsed, and returns what [Service.Check] finds.
func (p *Program) Check(ctx context.Context, folders []string) (findings []Finding, err error) {
	err = p.open(Config{Folders: folders}, func(service *Service, _ *dispatch.Server) error {
		if service.Check != nil {
			findings = service.Check(ctx)
		}
		return nil
	})
	return findings, err
}

// FoldersUsage returns the end of the usage line of a command that takes the server's folders.
func (p *Program) FoldersUsage() string {
	if p.Definition.TakesFolders {
		return " [DIR[:ro]...]"
	}
	return ""
}

// CheckArgs is the [cobra.PositionalArgs] of a command that takes the server's folders. It refuses folders if the server takes none.
func (p *Program) CheckArgs(_ *cobra.Command, folders []string) error {
	if len(folders) > 0 && !p.Definition.TakesFolders {
		return fmt.Errorf("unknown command %q, and this server takes no folders; see '%s --help'", folders[0], p.Definition.Name)
	}
	return nil
}

// A useFunc is given a server while it is open.
type useFunc func(*Service, *dispatch.Server) error

// open completes the config from the flags, opens the server, hands it to use, and closes it.
func (p *Program) open(config Config, use useFunc) error {
	definition := p.Definition
	if definition.Name == "" || definition.Open == nil {
		return errors.New("the server's Definition needs a Name and an Open function")
	}
	config.MaxOutput = int(p.flags.maxOutput)
	if dir, err := StatePath(); err == nil { // without one, nothing is stored that needs hiding
		config.Private = append([]string{dir}, config.Private...)
	}
	service, err := definition.Open(config)
	if err != nil {
		return err
	}
	if service == nil {
		return errors.New("the server's Open function returned no Service")
	}
	defer service.close()
	server, err := dispatch.New(dispatch.Options{
		Name: definition.Name, Version: Version(), Instructions: definition.Instructions,
		MaxOutput: config.MaxOutput, Selection: p.flags.tools,
		Tools: service.Tools, Prompts: service.Prompts, Templates: service.Templates, Access: service.Access,
		ListResources: service.ListResources, Complete: service.Complete,
		Watch: service.Watch, WatchList: service.WatchList, RootsChanged: service.RootsChanged,
	})
	if err != nil {
		return err
	}
	return use(service, server)
}

func (s *Service) close() {
	if s.Close == nil {
		return
	}
	if err := s.Close(); err != nil {
		slog.Warn("closing failed", "cause", err)
	}
}
