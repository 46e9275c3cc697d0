package resources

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
	"github.com/mcptrio/mcptrio/internal/fs/reading"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// Templates returns the one template, which covers every file and folder.
func (p *Provider) Templates() []mcpserver.ServerResourceTemplate {
	return []mcpserver.ServerResourceTemplate{{
		Template: mcp.NewResourceTemplate("file:///{+path}", "file", mcp.WithTemplateDescription("A file or folder in the allowed folders, by its absolute path")),
		Handler: func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			contents, err := p.read(ctx, request.Params.URI)
			if err != nil {
				return nil, serve.ResourceError(ctx, request.Params.URI, p.Explain(err))
			}
			return []mcp.ResourceContents{contents}, nil
		},
	}}
}

// read returns a folder's listing, a text file's text, or the exact bytes of any other file.
func (p *Provider) read(ctx context.Context, uri string) (mcp.ResourceContents, error) {
	box, err := p.Grants.Sandbox(ctx, nil)
	if err != nil {
		return nil, err
	}
	entry, err := box.Resolve(uri, sandbox.Read)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	if entry.Exists && entry.Info.Mode.IsDir() {
		if err := tool.Reserve(ctx, reading.MaxBlob); err != nil {
			return nil, err
		}
		listing, err := p.ListFolder(box, entry.Path, reading.MaxBlob)
		lines := append([]string{listing.Text}, listing.Notes...)
		return mcp.TextResourceContents{URI: uri, MIMEType: "text/plain", Text: strings.TrimLeft(strings.Join(lines, "\n\n"), "\n")}, err
	}
	file, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Info.Size > reading.MaxBlob {
		return nil, fmt.Errorf("%s has %d bytes, and a resource at most %d MiB; read it in pages with read_text_file", entry.Path, file.Info.Size, reading.MaxBlob>>20)
	}
	if err := tool.Reserve(ctx, file.Info.Size); err != nil {
		return nil, err
	}
	stored, err := file.ReadAll()
	if err != nil {
		return nil, err
	}
	decoded, isText := p.asText(stored)
	if isText && fitsAsText(decoded) && document.KindOf(entry.Path, stored) == document.None {
		return textResource(uri, entry.Path, string(decoded)), nil
	}
	return mcp.BlobResourceContents{URI: uri, MIMEType: reading.MediaTypeOf(entry.Path, stored), Blob: base64.StdEncoding.EncodeToString(stored)}, nil
}

// asText decodes a file, unless it is binary or some byte would be lost.
func (p *Provider) asText(stored []byte) (decoded []byte, ok bool) {
	encoding, err := text.EncodingOf(stored, p.Reader.Encoding)
	if err != nil || encoding.IsBinary(stored) {
		return nil, false
	}
	decoded = encoding.Decode(stored[len(encoding.BOM):])
	return decoded, utf8.Valid(decoded) && (encoding.IsUTF8() || !bytes.ContainsRune(decoded, utf8.RuneError))
}

// fitsAsText reports whether text is no longer in JSON than the largest blob. An escape makes one byte up to six.
func fitsAsText(decoded []byte) bool {
	const maxEncoded = reading.MaxBlob / 3 * 4
	if len(decoded) <= maxEncoded/6 {
		return true
	}
	encoded, _ := json.Marshal(string(decoded), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true)) // as mcp-go will
	return len(encoded) <= maxEncoded
}

func textResource(uri, path, content string) mcp.TextResourceContents {
	mediaType, isText := reading.MediaTypeByName(path)
	if !isText {
		mediaType = "text/plain"
	}
	return mcp.TextResourceContents{URI: uri, MIMEType: mediaType, Text: content}
}
