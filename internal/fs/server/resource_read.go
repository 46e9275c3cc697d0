package server

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/internal/fs/document"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

func (s *server) fileTemplate() mcpserver.ServerResourceTemplate {
	return mcpserver.ServerResourceTemplate{
		Template: mcp.NewResourceTemplate("file:///{+path}", "file", mcp.WithTemplateDescription("A file or folder in the allowed folders, by its absolute path")),
		Handler: func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			contents, err := s.readResource(ctx, request.Params.URI)
			if err != nil {
				return nil, serve.ResourceError(ctx, request.Params.URI, explain(err))
			}
			return []mcp.ResourceContents{contents}, nil
		},
	}
}

func (s *server) readResource(ctx context.Context, uri string) (mcp.ResourceContents, error) {
	box, err := s.grants.Sandbox(ctx, nil)
	if err != nil {
		return nil, err
	}
	entry, err := box.Resolve(uri, sandbox.Read)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	if entry.Exists && entry.Info.Mode.IsDir() {
		if err := tool.Reserve(ctx, maxBlob); err != nil {
			return nil, err
		}
		listing, err := listDirectory(ctx, request{Call: &tool.Call{MaxOutput: maxBlob}, box: box}, listDirectoryArgs{Path: entry.Path})
		lines := append([]string{listing.Text}, listing.Notes...)
		return mcp.TextResourceContents{URI: uri, MIMEType: "text/plain", Text: strings.TrimLeft(strings.Join(lines, "\n\n"), "\n")}, err
	}
	file, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Info.Size > maxBlob {
		return nil, fmt.Errorf("%s has %d bytes, and a resource at most %d MiB; read it in pages with read_text_file", entry.Path, file.Info.Size, maxBlob>>20)
	}
	if err := tool.Reserve(ctx, file.Info.Size); err != nil {
		return nil, err
	}
	stored, err := file.ReadAll()
	if err != nil {
		return nil, err
	}
	if decoded, ok := s.asText(stored); ok && fitsAsText(decoded) && document.KindOf(entry.Path, stored) == document.None {
		return textResource(uri, entry.Path, string(decoded)), nil
	}
	return mcp.BlobResourceContents{URI: uri, MIMEType: mediaTypeOf(entry.Path, stored), Blob: base64.StdEncoding.EncodeToString(stored)}, nil
}

// asText decodes a file, unless it is binary or some byte would be lost.
func (s *server) asText(stored []byte) (decoded []byte, ok bool) {
	encoding, err := text.EncodingOf(stored, s.encoding)
	if err != nil || encoding.IsBinary(stored) {
		return nil, false
	}
	decoded = encoding.Decode(stored[len(encoding.BOM):])
	return decoded, utf8.Valid(decoded) && (encoding.IsUTF8() || !bytes.ContainsRune(decoded, utf8.RuneError))
}

// fitsAsText allows for JSON's escapes, which make one byte up to six.
func fitsAsText(decoded []byte) bool {
	if len(decoded) <= maxEncoded/6 {
		return true
	}
	encoded, _ := json.Marshal(string(decoded), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true)) // as mcp-go will
	return len(encoded) <= maxEncoded
}

func textResource(uri, path, content string) mcp.TextResourceContents {
	mediaType, isText := mediaTypeByName(path)
	if !isText {
		mediaType = "text/plain"
	}
	return mcp.TextResourceContents{URI: uri, MIMEType: mediaType, Text: content}
}
