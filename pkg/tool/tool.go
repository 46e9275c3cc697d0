package tool

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"

	"github.com/mark3labs/mcp-go/mcp"
)

// A Spec is everything about a tool but its arguments and its work.
type Spec struct {
	// Name is what the model calls. Lower-case letters and underscores suit every host.
	Name string
	// Title is a few words that a host shows to a person in place of the name.
	Title string
	// Description tells the model what the tool does. Two sentences should be enough.
	Description string
	Hints       Hints
	// Group is a name by which --tools selects the tool, besides "read" or "write", which follow from the hints.
	Group string
	// Alias is another name that is accepted but not listed.
	Alias string
}

// Hints tell a host what a tool may do, so that it knows when to ask its user. ReadOnly also admits read-only clients.
// The zero value promises nothing: the tool is announced as one that may destroy data and reach other systems.
type Hints struct {
	ReadOnly, Destructive, Idempotent, OpenWorld bool

	stated bool // tells Adds from the zero value
}

var (
	// Reads are the hints of a tool that changes nothing.
	Reads = Hints{ReadOnly: true, Idempotent: true}
	// Adds are the hints of a tool that makes something new and destroys nothing.
	Adds = Hints{stated: true}
)

// A Tool is a declared tool, as [New] or [NewStructured] returns it. Its function may be called from many goroutines at once.
type Tool struct {
	Spec
	// Withheld says why the tool is not on offer, if a flag has turned it off.
	Withheld string

	input  shape
	output *shape // nil unless the answer is structured
	run    func(context.Context, *Call) (Result, error)
}

// New declares a tool that answers in text. An error from run becomes an isError
// result, so it should say what failed, on which value, and what to try.
func New[Args any](spec Spec, run func(context.Context, *Call, Args) (Result, error)) Tool {
	input := shapeOf(reflect.TypeFor[Args]())
	return Tool{Spec: spec, input: *input, run: func(ctx context.Context, call *Call) (Result, error) {
		var args Args
		if err := input.bindArguments(call.arguments, reflect.ValueOf(&args).Elem()); err != nil {
			return Result{}, fmt.Errorf("Input validation error: %w", err)
		}
		return run(ctx, call, args)
	}}
}

// NewStructured declares a tool whose answer is also sent as structuredContent.
// Its text is the same JSON, unless Out is a [Texter].
func NewStructured[Args, Out any](spec Spec, run func(context.Context, *Call, Args) (Out, error)) Tool {
	tool := New(spec, func(ctx context.Context, call *Call, args Args) (Result, error) {
		out, err := run(ctx, call, args)
		if err != nil {
			return Result{}, err
		}
		return structuredResult(out, call.MaxOutput)
	})
	tool.output = shapeOf(reflect.TypeFor[Out]())
	return tool
}

// A Texter is a structured answer with a text form of its own. Hosts show the
// model only one of the two forms, so each must be complete.
type Texter interface{ Text() Result }

func structuredResult(out any, maxOutput int) (Result, error) {
	encoded, err := json.Marshal(out, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		return Result{}, err
	}
	if texter, ok := out.(Texter); ok {
		result := texter.Text()
		result.structured = encoded
		return result, nil
	}
	if len(encoded) > maxOutput { // JSON that is cut is of no use
		return Result{}, fmt.Errorf("the answer takes %d bytes, and --max-output is %d. Ask for less at a time, or the user can raise that", len(encoded), maxOutput)
	}
	text, err := jsontext.AppendFormat(nil, encoded, jsontext.WithIndent("  "))
	if len(text) > maxOutput {
		text = encoded
	}
	return Result{Text: string(text), structured: encoded}, err
}

// Definition returns the tool as tools/list shows it.
func (t Tool) Definition() mcp.Tool {
	if t.Hints == (Hints{}) {
		t.Hints = Hints{Destructive: true, OpenWorld: true}
	}
	definition := mcp.Tool{
		Name:           t.Name,
		Title:          t.Title,
		Description:    t.Description,
		RawInputSchema: t.input.encodedSchema(),
		Annotations: mcp.ToolAnnotation{
			ReadOnlyHint:    &t.Hints.ReadOnly,
			DestructiveHint: &t.Hints.Destructive,
			IdempotentHint:  &t.Hints.Idempotent,
			OpenWorldHint:   &t.Hints.OpenWorld,
		},
	}
	if t.output != nil {
		definition.RawOutputSchema = t.output.encodedSchema()
	}
	return definition
}

// Groups returns the names besides its own by which --tools selects the tool.
func (t Tool) Groups() []string {
	groups := []string{"write"}
	if t.Hints.ReadOnly {
		groups[0] = "read"
	}
	if t.Group != "" {
		groups = append(groups, t.Group)
	}
	return groups
}

// Withhold takes the tools that match off the offer. Whoever calls one is told why.
func Withhold(tools []Tool, why string, matches func(Tool) bool) {
	for i, t := range tools {
		if t.Withheld == "" && matches(t) {
			tools[i].Withheld = why
		}
	}
}

// Arguments describes the tool's arguments, in the order of their declaration.
func (t Tool) Arguments() []Argument { return t.input.fields }
