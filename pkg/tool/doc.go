// Package tool declares an MCP tool once, as a struct of arguments and a function. The schema, the checking of
// arguments and the command-line syntax all follow from that declaration. Package serve runs the result.
//
//	type greetArgs struct {
//		Name string `json:"name" doc:"Whom to greet"`
//	}
//
//	var greet = tool.New(tool.Spec{Name: "greet", Title: "Greet", Description: "Greet someone.", Hints: tool.Reads},
//		func(_ context.Context, _ *tool.Call, args greetArgs) (tool.Result, error) {
//			return tool.Textf("Hello, %s.", args.Name), nil
//		})
//
// # Arguments
//
// A field is a string, bool, int, int64, float64, slice, struct or map with string keys. A pointer to one tells an absent
// argument from a zero one. Any other type makes [New] panic, because some hosts drop a server whose schema is not strict.
// Tags describe each field:
//
//	json:"name"            required; add ",omitempty" to make it optional
//	doc:"text"             for the model; every byte is paid for in every conversation
//	enum:"a,b"             the allowed strings
//	min:"1" max:"55"       bounds of a number, or of a list's length
//	default:"30"           used when the argument is absent
//
// What a model plainly means is accepted: dry_run for dryRun, "2" for 2, and one value for a list.
// An unknown argument is refused, with the one that was probably meant.
//
// # Results
//
// An error, or a panic, becomes a result with isError set, which the model gets to read. No reply exceeds the
// server's limit on output. Within a call, a tool can:
//
//   - fit a long list to that limit, with [Call.Page];
//   - report how far it is, with [Call.Progress];
//   - ask the person for a decision, with [Call.Ask].
package tool
