package audit

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const maskedWrite = "The arguments contain " + Mask + " or " + shortMask + ", which stands for a secret that --redact hid from you, " +
	"so nothing was done: writing it would destroy the secret. Change only the text on either side of it."

// Redact masks well-known secrets in what tools, resources and prompts return,
// and keeps the mask from being written back in the secret's place.
func Redact(dispatcher *dispatch.Server, maxOutput int) {
	dispatcher.Hooks.AddOnSuccess(func(_ context.Context, _ any, _ mcp.MCPMethod, _, result any) {
		room := max(maxOutput, sizeOf(result)) // media and resources may be larger
		rewrite(result, maskSecrets)
		if sizeOf(result) > room {
			rewrite(result, shortenMasks) // cutting the reply would lose what the next page does not repeat
		}
	})
	dispatcher.MCP.Use(func(next server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			writes := func(t tool.Tool) bool { return t.Name == request.Params.Name && !t.Hints.ReadOnly }
			if slices.ContainsFunc(dispatcher.Tools, writes) && holdsMask(request.Params.RawArguments) {
				return mcp.NewToolResultError(maskedWrite), nil
			}
			return next(ctx, request)
		}
	})
}

// shortenMasks makes no mask longer than its secret. A URL's password may be a single byte, so its colon and @ go too.
func shortenMasks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, ":"+Mask+"@", shortMask), Mask, shortMask)
}

// rewrite changes each text in a result.
func rewrite(result any, change func(string) string) {
	eachContent(result, func(content any) any {
		switch c := content.(type) {
		case mcp.TextContent:
			c.Text = change(c.Text)
			return c
		case mcp.TextResourceContents:
			c.Text = change(c.Text)
			return c
		}
		return content
	})
	if answer, ok := result.(*mcp.CallToolResult); ok && answer.RawStructuredContent != nil {
		answer.RawStructuredContent = rewriteJSON(answer.RawStructuredContent, change)
	}
}

// rewriteJSON changes each string by itself, since a match in the encoded text could span an escape or a quote.
func rewriteJSON(value []byte, change func(string) string) []byte {
	var out []byte
	done := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value))
	for {
		if decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); err != nil { // the end: our own encoder wrote the value
				return append(out, value[done:]...)
			}
			continue
		}
		quoted, _ := decoder.ReadValue()
		end := int(decoder.InputOffset())
		out = rawjson.AppendString(append(out, value[done:end-len(quoted)]...), change(textOf(quoted)))
		done = end
	}
}

func holdsMask(arguments []byte) bool {
	if bytes.Contains(arguments, []byte(`\u`)) { // formatting undoes needless escapes
		arguments, _ = jsontext.AppendFormat(nil, arguments, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	return bytes.Contains(arguments, []byte(Mask)) || bytes.Contains(arguments, []byte(shortMask))
}
