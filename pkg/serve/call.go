package serve

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/spf13/cobra"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

func (p *Program) callCommand() *cobra.Command {
	rest := "flags"
	if p.Definition.TakesFolders {
		rest += " DIR..."
	}
	return &cobra.Command{
		Use:   "call TOOL [name=value...] [-- " + rest + "]",
		Short: "Run one tool and print its result",
		Long: "Run one tool and print its result. Write a list or an object as JSON. Notes and\n" +
			"errors go to stderr. The folder, where the server takes one, defaults to the current one.",
		DisableFlagsInUseLine: true,
		// The flags that follow "--" are not parsed yet.
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE:             p.call,
	}
}

func (p *Program) call(command *cobra.Command, words []string) error {
	var folders []string
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		flags := command.Flags()
		if err := flags.Parse(slices.Clone(words[dash:])); err != nil {
			return command.FlagErrorFunc()(command, err)
		}
		words, folders = words[:dash], flags.Args()
	}
	if len(words) == 0 {
		return fmt.Errorf("name a tool; '%s tools' lists them", p.Definition.Name)
	}
	arguments, err := argumentsJSON(words[1:])
	if err := errors.Join(err, p.CheckArgs(command, folders), p.finishFlags()); err != nil {
		return err
	}
	if len(folders) == 0 && p.Definition.TakesFolders {
		folders = []string{"."}
	}
	return p.openAudited(Config{Folders: folders, OneCall: true}, nil, func(_ *Service, server *dispatch.Server) error {
		result, err := callTool(command.Context(), server, words[0], arguments)
		if err != nil {
			return err
		}
		return printResult(result, command.OutOrStdout(), command.ErrOrStderr())
	})
}

// argumentsJSON sends every value as a string, since binding reads "2" as 2 and "[1]" as a list.
func argumentsJSON(words []string) ([]byte, error) {
	var members []string
	for _, word := range words {
		name, value, ok := strings.Cut(word, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not name=value; folders go after --", word)
		}
		members = append(members, fmt.Sprintf("%s:%s", rawjson.AppendString(nil, name), rawjson.AppendString(nil, value)))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// callTool goes through the dispatcher, so that a call here is handled exactly as a host's is.
func callTool(ctx context.Context, server *dispatch.Server, name string, arguments []byte) (*mcp.CallToolResult, error) {
	request := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%s}}`, rawjson.AppendString(nil, name))
	answer := server.MCP.HandleMessage(dispatch.WithArguments(ctx, arguments), request)
	failure, failed := answer.(mcp.JSONRPCError)
	if !failed {
		return answer.(mcp.JSONRPCResponse).Result.(*mcp.CallToolResult), nil
	}
	if server.Tool(name) != nil {
		return nil, errors.New(failure.Error.Message)
	}
	var names []string
	for _, t := range server.Tools {
		names = append(names, t.Name)
	}
	return nil, fmt.Errorf("there is no tool %q. %s", name, tool.Suggest(name, names))
}

// printResult writes the answer to stdout and its notes to stderr. A tool's failure is returned.
func printResult(result *mcp.CallToolResult, stdout, stderr io.Writer) error {
	out := stdout
	for _, content := range result.Content {
		block, isText := content.(mcp.TextContent)
		if result.IsError {
			return errors.New(block.Text)
		}
		if !isText {
			encoded, err := json.Marshal(content, rawjson.MCPOptions)
			if err != nil {
				return err
			}
			block.Text = string(encoded)
		}
		if block.Text != "" && !strings.HasSuffix(block.Text, "\n") {
			block.Text += "\n"
		}
		if _, err := io.WriteString(out, block.Text); err != nil {
			return err
		}
		out = stderr // the notes follow
	}
	return nil
}
