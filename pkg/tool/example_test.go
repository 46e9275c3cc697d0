package tool_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// try runs one call, as "SERVER call TOOL name=value" does.
func try(t tool.Tool, arguments ...string) {
	program := serve.NewProgram(serve.Definition{Name: "example", Open: func(serve.Config) (*serve.Service, error) {
		return &serve.Service{Tools: []tool.Tool{t}}, nil
	}})
	program.Command.SetArgs(append([]string{"call", t.Name}, arguments...))
	if err := program.Command.Execute(); err != nil {
		fmt.Println(err)
	}
}

func ExampleNew() {
	type args struct {
		Name  string `json:"name"`
		Times int    `json:"times,omitempty" min:"1" max:"3" default:"1"`
	}
	spec := tool.Spec{Name: "greet", Title: "Greet", Description: "Greet someone.", Hints: tool.Reads}
	greet := tool.New(spec, func(_ context.Context, _ *tool.Call, a args) (tool.Result, error) {
		return tool.Textf("Hello, %s, for time %d.", a.Name, a.Times), nil
	})

	fmt.Println(string(greet.Definition().RawInputSchema))
	try(greet, "name=world")
	try(greet, "name=world", "times=9")
	// Output:
	// {"type":"object","properties":{"name":{"type":"string"},"times":{"type":"integer","minimum":1,"maximum":3,"default":1}},"required":["name"]}
	// Hello, world, for time 1.
	// Input validation error: 'times' is 9, but must be at most 3
}

func ExampleNewStructured() {
	type args struct {
		Numbers []float64 `json:"numbers"`
	}
	type total struct {
		Sum float64 `json:"sum"`
	}
	spec := tool.Spec{Name: "add", Title: "Add", Description: "Add numbers.", Hints: tool.Reads}
	add := tool.NewStructured(spec, func(_ context.Context, _ *tool.Call, a args) (total, error) {
		var t total
		for _, number := range a.Numbers {
			t.Sum += number
		}
		return t, nil
	})

	try(add, "numbers=[1, 2.5]")
	// Output:
	// {
	//   "sum": 3.5
	// }
}

func ExamplePage() {
	// In a tool, call.Page(args.Offset) gives a page with the right budget.
	page := tool.Page{Offset: 1, Budget: 12}
	for _, planet := range []string{"Mercury", "Venus", "Earth", "Mars"} {
		if !page.Add(planet) {
			break
		}
	}
	result := page.Result()
	fmt.Println(result.Text)
	fmt.Println(result.Notes)
	// Output:
	// Venus
	// Earth
	// [More follow: repeat with offset=3.]
}

func ExampleCall_Ask() {
	type args struct {
		Name string `json:"name"`
	}
	spec := tool.Spec{Name: "forget", Title: "Forget", Description: "Delete a note.", Hints: tool.Hints{Destructive: true}}
	forget := tool.New(spec, func(ctx context.Context, call *tool.Call, a args) (tool.Result, error) {
		_, err := call.Ask(ctx, tool.Question{Message: "Delete this note?\n\n" + tool.CodeBlock("Name", a.Name)})
		if errors.Is(err, tool.ErrCannotAsk) {
			return tool.Result{}, fmt.Errorf("%s was kept: %w", a.Name, err)
		} else if err != nil {
			return tool.Result{}, err
		}
		return tool.Textf("Deleted %s.", a.Name), nil
	})

	// The call command has nobody to ask.
	try(forget, "name=plans")
	// Output: plans was kept: it needs the user's approval, and this client cannot ask for that
}
