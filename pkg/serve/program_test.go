package serve

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

func run(definition Definition, arguments ...string) (string, error) {
	var out strings.Builder
	command := NewProgram(definition).Command
	command.SetOut(&out)
	command.SetArgs(arguments)
	err := command.Execute()
	return out.String(), err
}

func TestFaultyDefinitionsAreErrors(t *testing.T) {
	offering := func(service *Service) Definition {
		return Definition{Name: "s", Open: func(Config) (*Service, error) { return service, nil }}
	}
	twin := tool.New(tool.Spec{Name: "twin"}, func(context.Context, *tool.Call, struct{}) (tool.Result, error) { return tool.Result{}, nil })
	for want, definition := range map[string]Definition{
		"needs a Name and an Open":  {},
		"returned no Service":       offering(nil),
		"a tool has no name":        offering(&Service{Tools: []tool.Tool{{}}}),
		"two tools are called twin": offering(&Service{Tools: []tool.Tool{twin, twin}}),
	} {
		if _, err := run(definition, "tools"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHelpStartsWithAnExampleAndGroupsFlags(t *testing.T) {
	help, err := run(Definition{Name: "s", Summary: "Serve", Example: "s --port 1", Flags: func(flags *pflag.FlagSet) {
		flags.Int("port", 0, "")
		flags.Bool("loose", false, "")
		GroupFlags(flags, "Network", "port")
	}}, "--help")
	want := `(?s)^Serve\n\nExamples:\n  s --port 1\n.*\nNetwork:\n +--port.*\nLogging:\n.*\nServing over HTTP:\n +--http.*\nOther flags:\n +--loose`
	if err != nil || !regexp.MustCompile(want).MatchString(help) {
		t.Errorf("%v\n%s", err, help)
	}
}
