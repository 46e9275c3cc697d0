package service

import (
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type answersKey struct{}

// Answers returns the client's replies to a prompt or a resource that returned a [tool.InputNeeded].
// canAsk is false in other requests: the protocol allows a question only in these two and in a tool call.
func Answers(ctx context.Context) (answers mcp.InputResponses, canAsk bool) {
	answers, canAsk = ctx.Value(answersKey{}).(mcp.InputResponses)
	return answers, canAsk
}

func askInPrompt(next server.PromptHandlerFunc) server.PromptHandlerFunc {
	return func(ctx context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		result, err := next(context.WithValue(ctx, answersKey{}, request.Params.InputResponses), request)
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

func askInResource(next server.ResourceHandlerFunc) server.ResourceHandlerFunc {
	return func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		defer schedule.Yield(ctx) // nothing need wait while the answer is sent
		contents, err := next(context.WithValue(ctx, answersKey{}, request.Params.InputResponses), request)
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
