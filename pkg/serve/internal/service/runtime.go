package service

import (
	"context"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A Runtime is an open service behind mcp-go's dispatcher.
type Runtime struct {
	MCP     *server.MCPServer
	Service *Service
	// Tools are those that the flags leave on offer.
	Tools []tool.Tool
	// Hooks are MCP's. A transport may add its own before it serves.
	Hooks *server.Hooks

	resources resources
}

// Start opens a server.
func Start(definition Definition, config Config) (*Runtime, error) {
	service, err := definition.Open(config)
	if err != nil {
		return nil, err
	}
	r := &Runtime{Service: service, Hooks: &server.Hooks{}}
	r.MCP = server.NewMCPServer(definition.Name, config.Version, slices.Concat([]server.ServerOption{
		server.WithInstructions(definition.Instructions),
		server.WithHooks(r.Hooks),
		server.WithToolCapabilities(false),
	}, r.resourceOptions())...)
	// A request waits for its turn inside mcp-go, where a cancellation finds it.
	r.Hooks.AddBeforeAny(func(ctx context.Context, _ any, _ mcp.MCPMethod, _ any) { schedule.Wait(ctx) })
	if err := r.addTools(config); err != nil {
		_ = r.Close()
		return nil, err
	}
	r.addResources()
	if service.RootsChanged != nil {
		r.MCP.AddNotificationHandler(mcp.MethodNotificationRootsListChanged, func(context.Context, mcp.JSONRPCNotification) { service.RootsChanged() })
	}
	return r, nil
}

// Access says what a request works on. name and arguments are those of a tool call.
func (r *Runtime) Access(method mcp.MCPMethod, name string, arguments []byte) schedule.Access {
	if method == mcp.MethodResourcesSubscribe || method == mcp.MethodResourcesUnsubscribe { // swapped, they mean the opposite
		return schedule.Access{Writes: true, Keys: func() []string { return []string{"subscriptions"} }}
	}
	if r.Service.Access == nil {
		return schedule.Access{}
	}
	switch method {
	case mcp.MethodResourcesRead, mcp.MethodResourcesList, mcp.MethodPromptsGet:
		return r.Service.Access(nil, arguments)
	case mcp.MethodToolsCall:
		if t := r.Tool(name); t != nil {
			return r.Service.Access(t, arguments)
		}
	}
	return schedule.Access{}
}

// Close ends whatever the service still has running.
func (r *Runtime) Close() error {
	if r.Service.Close == nil {
		return nil
	}
	return r.Service.Close()
}
