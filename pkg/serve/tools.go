package serve

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

func (p *Program) toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tools",
		Short: "List the tools, their arguments, and the bytes that each adds to a conversation",
		Args:  p.CheckArgs,
		RunE: func(command *cobra.Command, folders []string) error {
			return p.open(Config{Folders: folders}, func(_ *Service, server *dispatch.Server) error {
				return printTools(command.OutOrStdout(), server.Tools)
			})
		},
	}
}

func printTools(out io.Writer, tools []tool.Tool) error {
	var listing strings.Builder
	total := 0
	for _, t := range tools {
		definition, err := json.Marshal(t.Definition(), rawjson.MCPOptions)
		if err != nil {
			return err
		}
		total += len(definition)
		fmt.Fprintf(&listing, "%s (%s; %d bytes)\n  %s\n", t.Name, strings.Join(t.Groups(), ", "), len(definition), t.Description)
		for _, argument := range t.Arguments() {
			fmt.Fprintf(&listing, "    %-16s %s\n", argument.Name, argument.Summary())
		}
	}
	_, err := fmt.Fprintf(out, "%s\n%d tools, %d bytes\n", &listing, len(tools), total)
	return err
}
