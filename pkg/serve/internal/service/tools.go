package service

import (
	"context"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// addTools registers every tool, offered or not. A call to one that is withheld
// then learns why, where mcp-go's own filter would say only "not found".
func (r *Runtime) addTools(config Config) (err error) {
	all := r.Service.Tools
	r.Tools, err = tool.Select(slices.DeleteFunc(slices.Clone(all), func(t tool.Tool) bool { return t.Withheld != "" }), config.Tools)
	if err != nil {
		return fmt.Errorf("--tools: %w", err)
	}
	tool.Withhold(all, "the server's --tools leaves it out", func(t tool.Tool) bool {
		return !slices.ContainsFunc(r.Tools, func(offered tool.Tool) bool { return offered.Name == t.Name })
	})
	byName := map[string]*tool.Tool{}
	var handlers []server.ServerTool
	for _, t := range all {
		byName[t.Name] = &t
		handlers = append(handlers, server.ServerTool{Tool: t.Definition(), Handler: unlessWithheld(&t, t.Handler(config.MaxOutput))})
	}
	r.MCP.AddTools(handlers...)
	r.Hooks.AddBeforeCallTool(r.beforeCall)
	r.Hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, list *mcp.ListToolsResult) {
		list.Tools = slices.DeleteFunc(list.Tools, func(t mcp.Tool) bool { return whyWithheld(ctx, byName[t.Name]) != "" })
	})
	return nil
}

func whyWithheld(ctx context.Context, t *tool.Tool) string {
	if t.Withheld == "" && !t.Hints.ReadOnly && tool.CallerFrom(ctx).ReadOnly {
		return "this client's token is read-only"
	}
	return t.Withheld
}

func unlessWithheld(t *tool.Tool, handle server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if why := whyWithheld(ctx, t); why != "" {
			cause := fmt.Errorf("%w: %s is not offered, because %s. The user can change that", server.ErrToolNotFound, t.Name, why)
			return nil, server.NewHandlerError(protocolError{cause, mcp.INVALID_PARAMS, nil})
		}
		return handle(ctx, request)
	}
}

type argumentsKey struct{}

// WithArguments carries a call's arguments past mcp-go, which would parse
// them five times. The message itself should then hold none.
func WithArguments(ctx context.Context, arguments []byte) context.Context {
	return context.WithValue(ctx, argumentsKey{}, arguments)
}

func (r *Runtime) beforeCall(ctx context.Context, _ any, request *mcp.CallToolRequest) {
	if arguments, ok := ctx.Value(argumentsKey{}).([]byte); ok {
		request.Params.RawArguments = arguments
	}
	if t := r.Tool(request.Params.Name); t != nil {
		request.Params.Name = t.Name
	}
}

// Tool returns the tool with that name or alias, offered or not, or nil.
func (r *Runtime) Tool(name string) *tool.Tool {
	for i := range r.Service.Tools {
		if t := &r.Service.Tools[i]; t.Answers(name) {
			return t
		}
	}
	return nil
}
