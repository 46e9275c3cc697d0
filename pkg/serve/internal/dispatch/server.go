// Package dispatch puts a server's tools, prompts and resources behind mcp-go's dispatcher, and adds what that lacks:
// withheld tools, ordered requests, subscriptions, and checks on cursors. Every transport serves the same [Server].
package dispatch

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/subscribe"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// Options say what a [Server] offers. The fields from Tools on are those of serve.Service, which documents them.
type Options struct {
	Name, Version, Instructions string
	MaxOutput                   int
	// Selection holds the names and groups of the tools to offer. If it is empty, all are offered.
	Selection []string

	Tools         []tool.Tool
	Prompts       []server.ServerPrompt
	Templates     []server.ServerResourceTemplate
	Access        func(t *tool.Tool, arguments []byte) tool.Access
	ListResources func(ctx context.Context, cursor string) (page []mcp.Resource, next string)
	Complete      func(ctx context.Context, argument, typed string) []string
	Watch         func(ctx context.Context, uri string, changed func(uri string)) (stop func(), err error)
	WatchList     func(ctx context.Context, changed func()) (stop func(), err error)
	RootsChanged  func()
}

// A Server answers the requests of any number of clients. A transport may add hooks and middleware
// before it serves; from then on the server is safe for concurrent use. It holds nothing that needs closing.
type Server struct {
	MCP   *server.MCPServer
	Hooks *server.Hooks
	// Tools are those that the flags leave on offer.
	Tools []tool.Tool

	options       Options
	subscriptions *subscribe.Registry
}

// New returns a server. It fails if a tool is badly declared or the selection names none.
func New(options Options) (*Server, error) {
	s := &Server{options: options, Hooks: &server.Hooks{}}
	settings := append(s.resourceSettings(),
		server.WithInstructions(options.Instructions), server.WithHooks(s.Hooks), server.WithToolCapabilities(false))
	s.MCP = server.NewMCPServer(options.Name, options.Version, settings...)
	// A request waits for its turn inside mcp-go, where a cancellation finds it.
	s.Hooks.AddBeforeAny(func(ctx context.Context, _ any, _ mcp.MCPMethod, _ any) { schedule.Wait(ctx) })
	if err := s.addTools(); err != nil {
		return nil, err
	}
	s.addResources()
	if options.RootsChanged != nil {
		s.MCP.AddNotificationHandler(mcp.MethodNotificationRootsListChanged, func(context.Context, mcp.JSONRPCNotification) { options.RootsChanged() })
	}
	return s, nil
}

// Access says what a request works on. name and arguments are those of a tool call.
func (s *Server) Access(method mcp.MCPMethod, name string, arguments []byte) schedule.Access {
	if method == mcp.MethodResourcesSubscribe || method == mcp.MethodResourcesUnsubscribe {
		// If these two were swapped, they would mean the opposite.
		return schedule.Access{Writes: true, Keys: func() []string { return []string{"subscriptions"} }}
	}
	if s.options.Access == nil {
		return schedule.Access{}
	}
	switch method {
	case mcp.MethodResourcesRead, mcp.MethodResourcesList, mcp.MethodPromptsGet:
		return schedule.Access(s.options.Access(nil, arguments))
	case mcp.MethodToolsCall:
		if t := s.Tool(name); t != nil {
			return schedule.Access(s.options.Access(t, arguments))
		}
	}
	return schedule.Access{}
}
