package audit

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const maxOutput = 1000

var secretText = "key \"" + awsKey + "\"\n"

// leaky is a server that returns secretText in every way that it can.
func leaky(t *testing.T) *dispatch.Server {
	type arguments struct {
		Path    string   `json:"path,omitempty"`
		Paths   []string `json:"paths,omitempty"`
		Command string   `json:"command,omitempty"`
		Content string   `json:"content,omitempty"`
	}
	type output struct {
		Lines []string `json:"lines"`
	}
	resource := mcp.TextResourceContents{URI: "note://a", Text: secretText}
	offer := dispatch.Options{
		MaxOutput: maxOutput,
		Tools: []tool.Tool{
			tool.NewStructured(tool.Spec{Name: "read", Hints: tool.Reads}, func(_ context.Context, _ *tool.Call, args arguments) (output, error) {
				return output{[]string{secretText + args.Content}}, nil
			}),
			tool.New(tool.Spec{Name: "write"}, func(context.Context, *tool.Call, arguments) (tool.Result, error) { return tool.Textf("written"), nil }),
			tool.New(tool.Spec{Name: "fail"}, func(context.Context, *tool.Call, arguments) (tool.Result, error) {
				return tool.Result{}, errors.New(secretText)
			}),
		},
		Templates: []server.ServerResourceTemplate{{
			Template: mcp.NewResourceTemplate("note://{name}", "note"),
			Handler: func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
				return []mcp.ResourceContents{resource}, nil
			},
		}},
		Prompts: []server.ServerPrompt{{
			Prompt: mcp.NewPrompt("review"),
			Handler: func(context.Context, mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				return mcp.NewGetPromptResult("", []mcp.PromptMessage{
					mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(secretText)),
					mcp.NewPromptMessage(mcp.RoleUser, mcp.NewEmbeddedResource(resource)),
				}), nil
			},
		}},
	}
	runtime, err := dispatch.New(offer)
	must(t, err)
	return runtime
}

func request(ctx context.Context, runtime *dispatch.Server, method, params string) string {
	answer, _ := json.Marshal(runtime.MCP.HandleMessage(ctx, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)), rawjson.MCPOptions)
	return string(answer)
}

func TestRecords(t *testing.T) {
	runtime, path := leaky(t), filepath.Join(t.TempDir(), "audit.log")
	(&Observer{Server: "s", Log: openLog(t, path, DefaultLogSize)}).Attach(runtime.Hooks)
	ctx := t.Context()
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	request(ctx, runtime, "tools/list", `{}`)
	request(ctx, runtime, "tools/call", `{"name":"write","arguments":{"Pa_th":"a\nb","content":"private words"}}`)
	request(ctx, runtime, "tools/call", `{"name":"write","arguments":{"paths":"[\"a\",\"b\"]","path":null}}`)
	request(ctx, runtime, "tools/call", `{"name":"write","arguments":{"paths":[`+strings.Repeat(`"p",`, maxPaths+1)+`"p"]}}`)
	request(ctx, runtime, "tools/call", `{"name":"fail","arguments":{"command":"TOKEN=abc make"}}`)
	request(tool.WithCaller(ctx, tool.Caller{Name: "ci", ReadOnly: true}), runtime, "tools/call", `{"name":"write","arguments":{"paths":"a"}}`)
	request(cancelled, runtime, "tools/call", `{"name":"write"}`)
	request(ctx, runtime, "resources/read", `{"uri":"note://a"}`)
	request(ctx, runtime, "prompts/get", `{"name":"review","arguments":{"path":"a"}}`)

	want := []Record{
		{Client: "local", Tool: "write", Paths: []string{"a\nb"}, Outcome: OK, BytesOut: 7},
		{Client: "local", Tool: "write", Paths: []string{"a", "b"}, Outcome: OK, BytesOut: 7},
		{Client: "local", Tool: "write", Paths: strings.Fields(strings.Repeat("p ", maxPaths)), MorePaths: 2, Outcome: OK, BytesOut: 7},
		{Client: "local", Tool: "fail", Command: "TOKEN=" + Mask + " make", Outcome: Failed, BytesOut: len(secretText)},
		{Client: "ci", Tool: "write", Paths: []string{"a"}, Outcome: Refused},
		{Client: "local", Tool: "write", Outcome: Cancelled, BytesOut: len(context.Canceled.Error())},
		{Client: "local", Tool: "resources/read", Paths: []string{"note://a"}, Outcome: OK, BytesOut: len(secretText)},
		{Client: "local", Tool: "prompts/get", Paths: []string{"a"}, ID: "review", Outcome: OK, BytesOut: 2 * len(secretText)},
	}
	for i := range want {
		want[i].Version, want[i].Server = 1, "s"
	}
	if diff := cmp.Diff(want, records(t, path), cmpopts.IgnoreFields(Record{}, "Time", "DurationMS")); diff != "" {
		t.Error(diff)
	}
	if log, _ := os.ReadFile(path); strings.Contains(string(log), "private words") || strings.Contains(string(log), awsKey) {
		t.Errorf("content is in the log:\n%s", log)
	}
}

func TestRedactCoversEveryKindOfResult(t *testing.T) {
	runtime := leaky(t)
	Redact(runtime, maxOutput)
	for _, c := range []struct {
		method, params string
		masks          int
	}{
		{"tools/call", `{"name":"read"}`, 2},
		{"tools/call", `{"name":"fail"}`, 1},
		{"resources/read", `{"uri":"note://a"}`, 1},
		{"prompts/get", `{"name":"review"}`, 2},
	} {
		if answer := request(t.Context(), runtime, c.method, c.params); strings.Contains(answer, awsKey) || strings.Count(answer, Mask) != c.masks {
			t.Errorf("%s: got %s", c.params, answer)
		}
	}
}

func TestMasksStayWithinMaxOutput(t *testing.T) {
	runtime := leaky(t)
	Redact(runtime, maxOutput)
	const passwords = 100
	answer := request(t.Context(), runtime, "tools/call", `{"name":"read","arguments":{"content":"`+strings.Repeat("a://:7@h ", passwords)+`"}}`)
	var response struct{ Result mcp.CallToolResult }
	must(t, json.Unmarshal([]byte(answer), &response, rawjson.MCPOptions))
	if size := sizeOf(&response.Result); size > maxOutput || strings.Count(answer, "a://"+shortMask+"h") != 2*passwords {
		t.Errorf("got %d bytes: %s", size, answer)
	}
}

func TestMaskIsNotWrittenBack(t *testing.T) {
	runtime := leaky(t)
	Redact(runtime, maxOutput)
	for params, want := range map[string]string{
		`{"name":"write","arguments":{"content":"key=` + Mask + `"}}`:       "nothing was done",
		`{"name":"write","arguments":{"paths":["\u005b` + Mask[1:] + `"]}}`: "nothing was done",
		`{"name":"write","arguments":{"content":"[REDACTED] \u00e9"}}`:      "written",
		`{"name":"write","arguments":{"content":"` + shortMask + `"}}`:      "nothing was done",
		`{"name":"read","arguments":{"content":"` + Mask + `"}}`:            "lines",
	} {
		if answer := request(t.Context(), runtime, "tools/call", params); !strings.Contains(answer, want) {
			t.Errorf("%s: got %s", params, answer)
		}
	}
}

func FuzzSubject(f *testing.F) {
	f.Add([]byte(`{"paths":"[1,\"a\",null]","command":["x"],"job_id":3}`))
	f.Fuzz(func(t *testing.T, arguments []byte) {
		call := new(mcp.CallToolRequest)
		call.Params.RawArguments = arguments
		if s := subjectOf(call); len(s.Paths) > maxPaths || len(s.Command) > maxCommand+30 {
			t.Errorf("got %v", s)
		}
	})
}

var must = testenv.Must
