package dispatch

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/subscribe"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// resourceSettings announces the capabilities that the server has.
func (s *Server) resourceSettings() []server.ServerOption {
	options := []server.ServerOption{server.WithPromptHandlerMiddleware(askInPrompt), server.WithResourceHandlerMiddleware(askInResource)}
	if o := s.options; o.Watch != nil || o.WatchList != nil || o.ListResources != nil {
		options = append(options, server.WithResourceCapabilities(o.Watch != nil, o.WatchList != nil))
	}
	if complete := completer(s.options.Complete); complete != nil {
		options = append(options, server.WithCompletions(), server.WithPromptCompletionProvider(complete), server.WithResourceCompletionProvider(complete))
	}
	return options
}

func (s *Server) addResources() {
	s.subscriptions = subscribe.New(subscribe.Source{Watch: s.options.Watch, WatchList: s.options.WatchList}, s.Hooks)
	if len(s.options.Prompts) > 0 {
		s.MCP.AddPrompts(s.options.Prompts...)
	}
	if len(s.options.Templates) > 0 {
		s.MCP.AddResourceTemplates(s.options.Templates...)
		s.Hooks.AddAfterReadResource(unwrapResourceQuestion)
		s.Hooks.AddBeforeReadResource(func(_ context.Context, _ any, request *mcp.ReadResourceRequest) {
			request.Params.URI = wellFormed(tool.Cut(request.Params.URI, maxURI))
		})
	}
	if s.options.ListResources != nil {
		s.Hooks.AddAfterListResources(s.listResources)
	}
}

// Prepare returns the context in which a transport has mcp-go handle a request.
// ctx already holds the client's session and caller, and must end once the request has been answered.
func (s *Server) Prepare(ctx context.Context, method mcp.MCPMethod) context.Context {
	return subscribe.Prepare(ctx, s.MCP, method)
}

// Subscriptions returns how many resources clients are subscribed to.
func (s *Server) Subscriptions() int { return s.subscriptions.Open() }

// listResources fills in the result, since mcp-go lists only fixed resources.
func (s *Server) listResources(ctx context.Context, _ any, request *mcp.ListResourcesRequest, result *mcp.ListResourcesResult) {
	page, next := s.options.ListResources(ctx, decodeCursor(request.Params.Cursor))
	result.Resources = append([]mcp.Resource{}, page...)
	result.NextCursor = encodeCursor(next)
}

// maxURI is more than any handler accepts. Matching megabytes against a template would take seconds.
const maxURI = 40 << 10

// wellFormed escapes a URI that people or hosts have written with raw spaces or letters of any script,
// and drops the host of a file: URI. Otherwise mcp-go would match it to no template.
func wellFormed(uri string) string {
	if path, ok := strings.CutPrefix(uri, "file:/"); ok && !strings.HasPrefix(path, "//") {
		uri = "file:///" + strings.TrimPrefix(path, "/localhost/")
	}
	_, strayPercent := url.PathUnescape(uri)
	var mended strings.Builder
	for _, b := range []byte(uri) {
		if b <= ' ' || b > '~' || strings.IndexByte("\"<>\\^`{|}", b) >= 0 || b == '%' && strayPercent != nil {
			fmt.Fprintf(&mended, "%%%02X", b)
		} else {
			mended.WriteByte(b)
		}
	}
	return mended.String()
}

// A completer gives mcp-go's two kinds of completion from one function.
type completer func(ctx context.Context, argument, typed string) []string

func (c completer) CompletePromptArgument(ctx context.Context, _ string, argument mcp.CompleteArgument, _ mcp.CompleteContext) (*mcp.Completion, error) {
	return &mcp.Completion{Values: append([]string{}, c(ctx, argument.Name, argument.Value)...)}, nil
}

func (c completer) CompleteResourceArgument(ctx context.Context, uri string, argument mcp.CompleteArgument, known mcp.CompleteContext) (*mcp.Completion, error) {
	return c.CompletePromptArgument(context.WithValue(ctx, TemplateKey{}, true), uri, argument, known)
}

// TemplateKey is the context key that marks a completion as a resource template's.
type TemplateKey struct{}
