package dispatch

import (
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
)

var errCursor = errors.New("the cursor is not one that this server gave for this list; list again without one")

// CheckParams finds the invalid parameters that mcp-go accepts, and gives no hook a way to refuse.
func (s *Server) CheckParams(method mcp.MCPMethod, message []byte) error {
	o := &s.options
	switch {
	case method == mcp.MethodToolsList,
		method == mcp.MethodPromptsList && o.Prompts != nil,
		method == mcp.MethodResourcesList && o.Templates != nil && o.ListResources == nil,
		method == mcp.MethodResourcesTemplatesList && o.Templates != nil:
		if paramsOf(message).Cursor != "" { // these lists have one page
			return errCursor
		}
	case method == mcp.MethodResourcesList && o.ListResources != nil:
		cursor := paramsOf(message).Cursor
		if cursor != encodeCursor(decodeCursor(cursor)) {
			return errCursor
		}
	case method == mcp.MethodCompletionComplete && o.Complete != nil:
		ref := paramsOf(message).Ref
		if ref.Type == "ref/prompt" && !slices.ContainsFunc(o.Prompts, func(p server.ServerPrompt) bool { return p.Prompt.Name == ref.Name }) {
			return fmt.Errorf("there is no prompt %.200q; prompts/list names them", ref.Name)
		}
		if ref.Type == "ref/resource" && !slices.ContainsFunc(o.Templates, func(t server.ServerResourceTemplate) bool { return t.Template.URITemplate.Raw() == ref.URI }) {
			return fmt.Errorf("there is no resource template %.200q; resources/templates/list names them", ref.URI)
		}
	}
	return nil
}

type checkedParams struct {
	Cursor mcp.Cursor `json:"cursor"`
	Ref    struct {
		Type string `json:"type"`
		Name string `json:"name"`
		URI  string `json:"uri"`
	} `json:"ref"`
}

func paramsOf(message []byte) checkedParams {
	var request struct {
		Params checkedParams `json:"params"`
	}
	_ = json.Unmarshal(message, &request, rawjson.MCPOptions) // mcp-go reports values of the wrong type
	return request.Params
}

// encodeCursor adds a checksum, by which any replica can tell a made-up cursor. mcp-go insists on base64.
func encodeCursor(place string) mcp.Cursor {
	if place == "" {
		return ""
	}
	return mcp.Cursor(base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%08x%s", crc32.ChecksumIEEE([]byte(place)), place)))
}

func decodeCursor(cursor mcp.Cursor) (place string) {
	decoded, _ := base64.StdEncoding.DecodeString(string(cursor)) // a faulty one does not encode to itself
	return string(decoded[min(len(decoded), 8):])
}
