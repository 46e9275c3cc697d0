package service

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

// resources is the runtime's state for resources, prompts and completion.
type resources struct{ subscriptions *subscribe.Registry }

func (r *Runtime) resourceOptions() []server.ServerOption {
	options := []server.ServerOption{server.WithPromptHandlerMiddleware(askInPrompt), server.WithResourceHandlerMiddleware(askInResource)}
	if s := r.Service; s.Watch != nil || s.WatchList != nil || s.ListResources != nil {
		options = append(options, server.WithResourceCapabilities(s.Watch != nil, s.WatchList != nil))
	}
	if complete := completer(r.Service.Complete); complete != nil {
		options = append(options, server.WithCompletions(), server.WithPromptCompletionProvider(complete), server.WithResourceCompletionProvider(complete))
	}
	return options
}

func (r *Runtime) addResources() {
	r.resources.subscriptions = subscribe.New(subscribe.Source{Watch: r.Service.Watch, WatchList: r.Service.WatchList}, r.Hooks)
	if len(r.Service.Prompts) > 0 {
		r.MCP.AddPrompts(r.Service.Prompts...)
	}
	if len(r.Service.Templates) > 0 {
		r.MCP.AddResourceTemplates(r.Service.Templates...)
		r.Hooks.AddAfterReadResource(unwrapResourceQuestion)
		r.Hooks.AddBeforeReadResource(func(_ context.Context, _ any, request *mcp.ReadResourceRequest) {
			request.Params.URI = wellFormed(tool.Cut(request.Params.URI, longURI))
		})
	}
	if r.Service.ListResources != nil {
		r.Hooks.AddAfterListResources(r.listResources)
	}
}

// Prepare returns the context in which a transport has mcp-go handle a request.
// ctx already holds the client's session and caller, and must end once the request has been answered.
func (r *Runtime) Prepare(ctx context.Context, method mcp.MCPMethod) context.Context {
	return subscribe.Prepare(ctx, r.MCP, method)
}

// Subscriptions returns how many resources clients are subscribed to.
func (r *Runtime) Subscriptions() int { return r.resources.subscriptions.Open() }

// listResources fills in the result, since mcp-go lists only fixed resources.
func (r *Runtime) listResources(ctx context.Context, _ any, request *mcp.ListResourcesRequest, result *mcp.ListResourcesResult) {
	page, next := r.Service.ListResources(ctx, decodeCursor(request.Params.Cursor))
	result.Resources = append([]mcp.Resource{}, page...)
	result.NextCursor = encodeCursor(next)
}

// longURI is more than any handler accepts. Matching megabytes against a template would take seconds.
const longURI = 40 << 10

// wellFormed mends a URI as people and hosts write it, with raw spaces or any
// script, or a file: URI with a host. mcp-go would match it to no template.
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

type completer func(ctx context.Context, argument, typed string) []string

func (c completer) CompletePromptArgument(ctx context.Context, _ string, argument mcp.CompleteArgument, _ mcp.CompleteContext) (*mcp.Completion, error) {
	return &mcp.Completion{Values: append([]string{}, c(ctx, argument.Name, argument.Value)...)}, nil
}

func (c completer) CompleteResourceArgument(ctx context.Context, uri string, argument mcp.CompleteArgument, known mcp.CompleteContext) (*mcp.Completion, error) {
	return c.CompletePromptArgument(context.WithValue(ctx, templateKey{}, true), uri, argument, known)
}

type templateKey struct{}

// CompletesTemplate tells [Service.Complete] that the argument is a resource template's, not a prompt's.
func CompletesTemplate(ctx context.Context) bool { return ctx.Value(templateKey{}) != nil }
