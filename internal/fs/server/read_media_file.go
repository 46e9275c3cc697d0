package server

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/internal/fs/document"
	"github.com/mcptrio/mcptrio/internal/fs/reading"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type readMediaFileArgs struct {
	Path string `json:"path"`
}

func (s *server) readMediaFileTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "read_media_file",
		Title:       "Read an image or media file",
		Description: "Read an image, audio or other binary file. Large images are scaled down.",
		Hints:       tool.Reads,
	}, readMediaFile)
}

func readMediaFile(ctx context.Context, r request, args readMediaFileArgs) (tool.Result, error) {
	file, err := r.box.Open(args.Path)
	if err != nil {
		return tool.Result{}, err
	}
	defer file.Close()
	if err := tool.Reserve(ctx, file.Info.Size); err != nil {
		return tool.Result{}, err
	}
	content, err := file.ReadAll()
	if err != nil {
		return tool.Result{}, err
	}
	// A host that is sent a broken or mislabelled image fails the whole conversation, so content decides.
	picture, err := document.FitImage(ctx, content)
	if err == nil {
		result := tool.Result{Media: mcp.NewImageContent(base64.StdEncoding.EncodeToString(picture.Data), picture.MediaType)}
		if was, is := picture.Original, picture.Size; max(is.X, is.Y) < max(was.X, was.Y) {
			result.Notef("Scaled from %dx%d to %dx%d.", was.X, was.Y, is.X, is.Y)
		}
		return result, nil
	}
	mediaType := reading.MediaTypeOf(file.Path(), content)
	byName, _ := reading.MediaTypeByName(file.Path())
	switch {
	case isPicture(byName) && errors.Is(err, image.ErrFormat):
		return tool.Result{}, fmt.Errorf("%s holds %s, despite its name; save it as PNG or JPEG, or if it is text use read_text_file", file.Path(), mediaType)
	case isPicture(byName), isPicture(mediaType):
		return tool.Result{}, fmt.Errorf("cannot read %s as an image: %w", file.Path(), err)
	case len(content) > reading.MaxBlob:
		return tool.Result{}, fmt.Errorf("%s is %s, and hosts take at most %s in one reply. Use a smaller copy, or read_text_file for a document", file.Path(), formatSize(int64(len(content))), formatSize(reading.MaxBlob))
	}
	data := base64.StdEncoding.EncodeToString(content)
	switch {
	case mediaType == "image/svg+xml":
		return tool.Result{Media: mcp.NewImageContent(data, mediaType)}, nil
	case strings.HasPrefix(mediaType, "audio/"):
		return tool.Result{Media: mcp.NewAudioContent(data, mediaType)}, nil
	default:
		return tool.Result{Media: mcp.NewEmbeddedResource(mcp.BlobResourceContents{URI: sandbox.URI(file.Path()), MIMEType: mediaType, Blob: data})}, nil
	}
}

// isPicture is true for the formats that [document.FitImage] reads.
func isPicture(mediaType string) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/tiff"}, mediaType)
}
