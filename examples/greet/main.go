// Command greet is a complete MCP server with one tool.
package main

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type greetArgs struct {
	Name string `json:"name,omitempty" default:"world" doc:"Whom to greet"`
}

func greet(_ context.Context, _ *tool.Call, args greetArgs) (tool.Result, error) {
	return tool.Textf("Hello, %s.", args.Name), nil
}

func main() {
	spec := tool.Spec{Name: "greet", Title: "Greet", Description: "Greet someone.", Hints: tool.Reads}
	serve.Main(serve.Definition{
		Name:    "greet",
		Summary: "Greet people",
		Example: "greet call greet name=world",
		Open: func(serve.Config) (*serve.Service, error) {
			return &serve.Service{Tools: []tool.Tool{tool.New(spec, greet)}}, nil
		},
	})
}
