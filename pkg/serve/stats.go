package serve

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/audit"
)

func statsCommand() *cobra.Command {
	return &cobra.Command{
		Use:                   "stats FILE...",
		Short:                 "Summarise audit logs: calls, errors, latency and estimated tokens for each tool",
		DisableFlagsInUseLine: true,
		RunE: func(command *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a file that --audit-log wrote")
			}
			var stats audit.Stats
			for _, path := range paths {
				file, err := os.Open(path)
				if err != nil {
					return err
				}
				if err := errors.Join(stats.Read(file), file.Close()); err != nil {
					return fmt.Errorf("%s cannot be read as an audit log: %w", path, err)
				}
			}
			if stats.Skipped > 0 {
				command.PrintErrf("Lines skipped because they are not audit records: %d\n", stats.Skipped)
			}
			return stats.Write(command.OutOrStdout())
		},
	}
}
