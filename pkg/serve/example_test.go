package serve_test

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A program's main function passes the definition to [serve.Main]. This example runs one of its commands in place.
func Example() {
	var greeting string
	type greetArgs struct {
		Name string `json:"name"`
	}
	greet := func(_ context.Context, _ *tool.Call, args greetArgs) (tool.Result, error) {
		return tool.Textf("%s, %s.", greeting, args.Name), nil
	}
	definition := serve.Definition{
		Name:  "mcp-greet",
		Flags: func(flags *pflag.FlagSet) { flags.StringVar(&greeting, "greeting", "Hello", "the first `word`") },
		Open: func(serve.Config) (*serve.Service, error) {
			spec := tool.Spec{Name: "greet", Title: "Greet", Description: "Greet someone.", Hints: tool.Reads}
			return &serve.Service{Tools: []tool.Tool{tool.New(spec, greet)}}, nil
		},
	}

	command := serve.NewProgram(definition).Command
	command.SetArgs([]string{"call", "greet", "name=world", "--", "--greeting", "Welcome"})
	if err := command.Execute(); err != nil {
		fmt.Println(err)
	}
	// Output: Welcome, world.
}

func ExampleConfig_Policy() {
	config := serve.Config{Folders: []string{"project", "manuals:ro"}}
	fmt.Printf("%+v\n", config.Policy().Roots)
	// Output: [{Path:project ReadOnly:false} {Path:manuals ReadOnly:true}]
}
