package server

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/edit"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type writeFileArgs struct {
	Path       string          `json:"path"`
	Content    tool.TextOrJSON `json:"content"`
	Append     bool            `json:"append,omitempty"`
	Encoding   string          `json:"encoding,omitempty" doc:"If not UTF-8, e.g. gbk"`
	LineEnding edit.LineEnding `json:"lineEnding,omitempty" enum:"lf,crlf"`
}

func (a writeFileArgs) targets() []target { return []target{{path: a.Path}} }

func (s *server) writeFileTool() tool.Tool {
	return newChangeTool(s, tool.Spec{
		Name:        "write_file",
		Title:       "Write a file",
		Description: "Create, overwrite or append to a text file, creating its parents.",
		Hints:       tool.Hints{Destructive: true}, // not idempotent, since it can append
	}, s.writeFile)
}

func (s *server) writeFile(ctx context.Context, r request, args writeFileArgs) (tool.Result, error) {
	if args.Content.WasJSON && !isJSONName(args.Path) {
		return tool.Result{}, fmt.Errorf("'content' is a JSON object or list, but %s is not a JSON file; send the text to write as a string", args.Path)
	}
	write := edit.Write{Text: args.Content.Text, Encoding: args.Encoding, DefaultEncoding: s.encoding, LineEnding: args.LineEnding}
	result := tool.Textf("Successfully wrote to %s", args.Path)
	// The engine calls one of these with the file as it is, and again if another program changes it meanwhile.
	overwrite := func(path string, old []byte) (content []byte, err error) {
		if err := checkTakesText(path, old, write.Text); err != nil {
			return nil, err
		}
		content, result.Notes, err = write.Overwrite(old)
		return content, notWritten(path, err)
	}
	add := func(path string, file *io.SectionReader) (added []byte, err error) {
		head, err := io.ReadAll(io.NewSectionReader(file, 0, text.HeadSize))
		if err != nil {
			return nil, err
		}
		if err := checkTakesText(path, head, write.Text); err != nil {
			return nil, err
		}
		added, result.Notes, err = write.Append(file, r.box.MaxFileSize())
		return added, notWritten(path, err)
	}
	var err error
	if args.Append {
		err = s.engine.Append(ctx, r.change(), args.Path, add)
	} else {
		err = s.engine.Write(ctx, r.change(), args.Path, overwrite)
	}
	return result, err
}

// isJSONName reports whether a file's name says that it holds one JSON value, as .babelrc and .geojson do.
func isJSONName(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	others := []string{".jsonc", ".json5", ".jsonld", ".ipynb", ".har", ".webmanifest", ".code-workspace", ".babelrc", ".eslintrc", ".prettierrc", ".swcrc"}
	return strings.HasSuffix(extension, "json") && extension != ".ndjson" || slices.Contains(others, extension)
}

// checkTakesText judges a file by how it starts or, if it is new or empty, by its name.
func checkTakesText(path string, head []byte, content string) error {
	if len(head) == 0 {
		return notWritten(path, checkTextFormat(path, content))
	}
	return checkNotDocument(path, head)
}

// notWritten adds the path to an error, and returns nil for none.
func notWritten(path string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%s was not written: %w", path, cause)
}
