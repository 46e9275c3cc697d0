package wire

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
)

func decoded(t *testing.T, encoded []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(encoded, &value); err != nil {
		t.Fatalf("%s: %v", encoded, err)
	}
	return value
}

func written(t *testing.T, message mcp.JSONRPCMessage) []byte {
	t.Helper()
	var line bytes.Buffer
	if err := WriteLine(&line, message); err != nil {
		t.Fatal(err)
	}
	return line.Bytes()
}

func TestBatchSurvivesAnAnswerThatCannotBeEncoded(t *testing.T) {
	got := written(t, Batch{
		mcp.JSONRPCResponse{JSONRPC: "2.0", ID: mcp.NewRequestId(1), Result: mcp.NewToolResultText("<a>")},
		mcp.JSONRPCResponse{JSONRPC: "2.0", ID: mcp.NewRequestId(2), Result: math.NaN()},
		mcp.NewJSONRPCError(mcp.RequestId{}, 3, "no id", nil),
	})
	want := `[{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"<a>"}]}},` +
		`{"jsonrpc":"2.0","id":2,"error":{"code":-32603,"message":"The answer could not be encoded; the server's log has the details."}},` +
		`{"jsonrpc":"2.0","error":{"code":3,"message":"no id"}}]` + "\n"
	if string(got) != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestWriteLineAgreesWithMCPGo(t *testing.T) {
	full := &mcp.CallToolResult{
		ResultType: mcp.ResultTypeComplete, Meta: &mcp.Meta{ProgressToken: "t"},
		Content:              []mcp.Content{mcp.NewTextContent("<\"\n\x00\xff é"), mcp.NewImageContent("AA==", "image/png")},
		RawStructuredContent: []byte(`{"a":[1]}`),
		IsError:              true,
	}
	long := mcp.NewToolResultText(strings.Repeat("😀\x80\"é\n中", 1<<16))
	for _, result := range []*mcp.CallToolResult{full, long, mcp.NewToolResultText("")} {
		response := mcp.JSONRPCResponse{JSONRPC: "2.0", ID: mcp.NewRequestId("id"), Result: result}
		want, _ := json.Marshal(response, rawjson.MCPOptions)
		got := written(t, response)
		if bytes.IndexByte(got, '\n') != len(got)-1 {
			t.Fatalf("no single line: %.300q", got)
		}
		if diff := cmp.Diff(decoded(t, want), decoded(t, got)); diff != "" {
			t.Error(diff)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"id":1,"method":"tools/call","params":{"arguments" : {"a":"\"}"} ,"name":"x"}}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		message, err := Parse(raw)
		if err != nil {
			return
		}
		if _, detached := message.DetachArguments(context.Background()); !jsontext.Value(raw).IsValid(rawjson.MCPOptions) || !jsontext.Value(detached).IsValid(rawjson.MCPOptions) {
			t.Errorf("accepted %q, and made %q of it", raw, detached)
		}
	})
}
