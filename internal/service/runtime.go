package service

import (
	"context"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/internal/tool"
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

// Close ends whatever the service still has running.
func (r *Runtime) Close() error {
	if r.Service.Close == nil {
		return nil
	}
	return r.Service.Close()
}
