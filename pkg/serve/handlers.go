package serve

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
)

// ResourceError is how a resource's handler says that it cannot give a URI. The error has the code
// that the client's revision of the protocol asks for; any plain error would be reported as an internal one.
func ResourceError(ctx context.Context, uri string, cause error) error {
	code := mcp.RESOURCE_NOT_FOUND
	if server.IsModernRequest(ctx) {
		code = mcp.INVALID_PARAMS
	}
	return dispatch.Error(cause, code, struct {
		URI string `json:"uri"`
	}{uri})
}

// PromptError is how a prompt's handler refuses its arguments.
func PromptError(cause error) error { return dispatch.Error(cause, mcp.INVALID_PARAMS, nil) }

// Answers returns the client's replies to a prompt or a resource whose handler returned a tool.InputNeeded.
// canAsk is false in other requests: the protocol allows a question only in these two and in a tool call.
func Answers(ctx context.Context) (answers mcp.InputResponses, canAsk bool) {
	answers, canAsk = ctx.Value(dispatch.AnswersKey{}).(mcp.InputResponses)
	return answers, canAsk
}

// CompletesTemplate tells [Service.Complete] that the argument is a resource template's, not a prompt's.
func CompletesTemplate(ctx context.Context) bool { return ctx.Value(dispatch.TemplateKey{}) != nil }
