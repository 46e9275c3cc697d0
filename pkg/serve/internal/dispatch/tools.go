package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// addTools registers every tool, offered or not. A call to one that is withheld
// then learns why, where mcp-go's own filter would say only "not found".
func (s *Server) addTools() error {
	all := s.options.Tools
	if err := withholdUnselected(all, s.options.Selection); err != nil {
		return fmt.Errorf("--tools: %w", err)
	}
	var handlers []server.ServerTool
	for i := range all {
		t := &all[i]
		if t.Name == "" {
			return errors.New("a tool has no name")
		}
		if s.Tool(t.Name) != t {
			return fmt.Errorf("two tools are called %s", t.Name)
		}
		if t.Withheld == "" {
			s.Tools = append(s.Tools, *t)
		}
		handlers = append(handlers, server.ServerTool{Tool: t.Definition(), Handler: unlessWithheld(t, t.Handler(s.options.MaxOutput))})
	}
	s.MCP.AddTools(handlers...)
	s.Hooks.AddBeforeCallTool(s.beforeCall)
	s.Hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, list *mcp.ListToolsResult) {
		list.Tools = slices.DeleteFunc(list.Tools, func(t mcp.Tool) bool { return whyWithheld(ctx, s.Tool(t.Name)) != "" })
	})
	return nil
}

// withholdUnselected withholds the tools that neither have one of the names nor belong to a group of that name.
// An empty selection leaves all on offer.
func withholdUnselected(tools []tool.Tool, selection []string) error {
	if len(selection) == 0 {
		return nil
	}
	var known []string
	for _, t := range tools {
		if t.Withheld == "" {
			known = slices.Concat(known, t.Groups(), []string{t.Name})
		}
	}
	slices.Sort(known)
	selected := map[string]bool{}
	for _, name := range selection {
		if !slices.Contains(known, strings.TrimSpace(name)) {
			return fmt.Errorf("there is no tool or group %q. %s", name, tool.Suggest(name, slices.Compact(known)))
		}
		selected[strings.TrimSpace(name)] = true
	}
	tool.Withhold(tools, "the server's --tools leaves it out", func(t tool.Tool) bool {
		return !selected[t.Name] && !slices.ContainsFunc(t.Groups(), func(group string) bool { return selected[group] })
	})
	return nil
}

// whyWithheld returns the reason why the client behind a request may not use a tool, or "".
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
			return nil, Error(cause, mcp.INVALID_PARAMS, nil)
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

// beforeCall puts back the arguments that [WithArguments] took out, and replaces an alias by its tool's name.
func (s *Server) beforeCall(ctx context.Context, _ any, request *mcp.CallToolRequest) {
	if arguments, ok := ctx.Value(argumentsKey{}).([]byte); ok {
		request.Params.RawArguments = arguments
	}
	if t := s.Tool(request.Params.Name); t != nil {
		request.Params.Name = t.Name
	}
}

// Tool returns the tool with that name or alias, offered or not, or nil.
func (s *Server) Tool(name string) *tool.Tool {
	for i := range s.options.Tools {
		if t := &s.options.Tools[i]; name != "" && (t.Name == name || t.Alias == name) {
			return t
		}
	}
	return nil
}
