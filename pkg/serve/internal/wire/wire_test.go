package wire

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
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

func TestWriteLineAgreesWithMCPGo(t *testing.T) {
	full := &mcp.CallToolResult{
		ResultType: mcp.ResultTypeComplete, Meta: &mcp.Meta{ProgressToken: "t"},
		Content:              []mcp.Content{mcp.NewTextContent("<\"\n\x00\xff é"), mcp.NewImageContent("AA==", "image/png")},
		RawStructuredContent: []byte(`{"a":[1]}`),
		IsError:              true,
	}
	results := []*mcp.CallToolResult{full, mcp.NewToolResultText("")}
	for shift := range 12 { // so that a piece ends at every byte of the pattern
		long := mcp.NewTextContent(strings.Repeat("a", shift) + strings.Repeat("😀\x80\"é\n中", pieceSize/4))
		results = append(results, &mcp.CallToolResult{Content: []mcp.Content{full.Content[0], long, long}, IsError: true})
	}
	for _, result := range results {
		response := mcp.JSONRPCResponse{JSONRPC: "2.0", ID: mcp.NewRequestId("id"), Result: result}
		want, _ := json.Marshal(response, rawjson.MCPOptions)
		var got bytes.Buffer
		if err := WriteLine(&got, response); err != nil || bytes.IndexByte(got.Bytes(), '\n') != got.Len()-1 {
			t.Fatalf("no single line: %v", err)
		}
		if diff := cmp.Diff(decoded(t, want), decoded(t, got.Bytes())); diff != "" {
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
		if _, slim := message.Slim(context.Background()); !jsontext.Value(raw).IsValid(rawjson.MCPOptions) || !jsontext.Value(slim).IsValid(rawjson.MCPOptions) {
			t.Errorf("accepted %q, and made %q of it", raw, slim)
		}
	})
}
