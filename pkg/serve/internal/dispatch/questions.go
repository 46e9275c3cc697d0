package dispatch

import (
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// AnswersKey is the context key of the client's replies, in a request that may ask a question.
type AnswersKey struct{}

// askInPrompt lets a prompt's handler ask the client a question as a tool does, by returning a [tool.InputNeeded].
func askInPrompt(next server.PromptHandlerFunc) server.PromptHandlerFunc {
	return func(ctx context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		result, err := next(context.WithValue(ctx, AnswersKey{}, request.Params.InputResponses), request)
		if question, ok := errors.AsType[tool.InputNeeded](err); ok {
			return question.PromptResult(), nil
		}
		return result, err
	}
}

// A resourceQuestion poses as contents, which are all that mcp-go lets a resource handler return.
type resourceQuestion struct {
	mcp.TextResourceContents
	result *mcp.ReadResourceResult
}

// askInResource is [askInPrompt] for a resource's handler.
func askInResource(next server.ResourceHandlerFunc) server.ResourceHandlerFunc {
	return func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		defer schedule.Yield(ctx) // nothing need wait while the answer is sent
		contents, err := next(context.WithValue(ctx, AnswersKey{}, request.Params.InputResponses), request)
		if question, ok := errors.AsType[tool.InputNeeded](err); ok {
			return []mcp.ResourceContents{resourceQuestion{result: question.ResourceResult()}}, nil
		}
		return contents, err
	}
}

func unwrapResourceQuestion(_ context.Context, _ any, _ *mcp.ReadResourceRequest, result *mcp.ReadResourceResult) {
	for _, contents := range result.Contents {
		if question, ok := contents.(resourceQuestion); ok {
			*result = *question.result
			result.Contents = []mcp.ResourceContents{}
		}
	}
}
