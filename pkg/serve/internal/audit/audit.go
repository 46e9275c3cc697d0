// Package audit shows what clients did: a log with one line a call, counters
// for Prometheus, and the masking of secrets in both the log and the results.
//
// It works through mcp-go's hooks, so it sees the same calls on every transport.
package audit

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// formatVersion changes only if a field of [Record] changes its meaning. Fields may be added at any time.
const formatVersion = 1

// A Record is one line of the log.
type Record struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Server  string    `json:"server"`
	Client  string    `json:"client"`
	// Tool is the tool's name, or the method for a resource or a prompt.
	Tool string `json:"tool"`
	Subject
	Outcome    Outcome `json:"outcome"`
	DurationMS float64 `json:"duration_ms"`
	BytesOut   int     `json:"bytes_out"`
}

// An Outcome says how a call ended.
type Outcome string

const (
	OK        Outcome = "ok"
	Failed    Outcome = "error"
	Refused   Outcome = "refused" // the tool does not exist, or not for this client
	Cancelled Outcome = "cancelled"
	Asked     Outcome = "input_required" // the client is to answer a question and call again
)

// An Observer turns a server's calls into records, and gives each to its Log and its Metrics.
// Set the fields, then call [Observer.Attach] before serving. It handles concurrent calls, and needs no closing.
type Observer struct {
	Server  string
	Log     *Log     // may be nil
	Metrics *Metrics // may be nil

	started sync.Map // from a request to the time.Time of its start, since hooks share nothing else
}

// Attach starts observing.
func (o *Observer) Attach(hooks *server.Hooks) {
	hooks.AddBeforeAny(func(_ context.Context, _ any, method mcp.MCPMethod, request any) {
		if isCall(method) {
			o.started.Store(request, time.Now())
		}
	})
	hooks.AddOnSuccess(func(ctx context.Context, _ any, method mcp.MCPMethod, request, result any) {
		outcome := OK
		if answer, ok := result.(*mcp.CallToolResult); ok && answer.IsError {
			outcome = Failed
		} else if ok && answer.NeedsInput() {
			outcome = Asked
		}
		o.finish(ctx, method, request, outcome, sizeOf(result))
	})
	hooks.AddOnError(func(ctx context.Context, _ any, method mcp.MCPMethod, request any, err error) {
		outcome := Failed
		if errors.Is(err, server.ErrToolNotFound) {
			outcome = Refused
		}
		o.finish(ctx, method, request, outcome, 0)
	})
}

// isCall reports whether a method acts or returns content. Only those are recorded.
func isCall(method mcp.MCPMethod) bool {
	return method == mcp.MethodToolsCall || method == mcp.MethodResourcesRead || method == mcp.MethodPromptsGet
}

func (o *Observer) finish(ctx context.Context, method mcp.MCPMethod, request any, outcome Outcome, size int) {
	if !isCall(method) {
		return
	}
	started, ok := o.started.LoadAndDelete(request)
	if !ok { // the request was too malformed to be started
		return
	}
	start := started.(time.Time)
	if outcome == Failed && ctx.Err() != nil {
		outcome = Cancelled
	}
	record := Record{
		Version: formatVersion, Time: start.UTC().Truncate(time.Millisecond), Server: o.Server,
		Client: cmp.Or(tool.CallerFrom(ctx).Name, "local"), Tool: string(method),
		Outcome: outcome, DurationMS: float64(time.Since(start).Microseconds()) / 1000, BytesOut: size,
	}
	if call, ok := request.(*mcp.CallToolRequest); ok {
		record.Tool = call.Params.Name
		if outcome == Refused { // the client chose this name, so it could hold anything
			record.Tool = loggable(record.Tool, maxName)
		}
	}
	if o.Metrics != nil {
		o.Metrics.count(&record)
	}
	if o.Log != nil {
		record.Subject = subjectOf(request)
		o.Log.append(&record)
	}
}

// sizeOf counts the content of a result. structuredContent repeats it, and a model is shown only one of the two.
func sizeOf(result any) (size int) {
	eachContent(result, func(content any) any {
		switch c := content.(type) {
		case mcp.TextContent:
			size += len(c.Text)
		case mcp.TextResourceContents:
			size += len(c.Text)
		case mcp.ImageContent:
			size += len(c.Data)
		case mcp.AudioContent:
			size += len(c.Data)
		case mcp.BlobResourceContents:
			size += len(c.Blob)
		}
		return content
	})
	return size
}

// eachContent replaces each block in the result of a tool, a resource or a prompt with what visit makes of it.
func eachContent(result any, visit func(content any) any) {
	block := func(content mcp.Content) mcp.Content {
		if embedded, ok := content.(mcp.EmbeddedResource); ok {
			embedded.Resource = visit(embedded.Resource).(mcp.ResourceContents)
			return embedded
		}
		return visit(content).(mcp.Content)
	}
	switch r := result.(type) {
	case *mcp.CallToolResult:
		for i, content := range r.Content {
			r.Content[i] = block(content)
		}
	case *mcp.GetPromptResult:
		for i, message := range r.Messages {
			r.Messages[i].Content = block(message.Content)
		}
	case *mcp.ReadResourceResult:
		for i, content := range r.Contents {
			r.Contents[i] = visit(content).(mcp.ResourceContents)
		}
	}
}
