package server

import (
	"context"
	"fmt"

	"github.com/mcptrio/mcptrio/internal/fs/edit"
	"github.com/mcptrio/mcptrio/internal/tool"
)

type writeFileArgs struct {
	Path     string `json:"path"`
	Content  string `json:"content"`
	Append   bool   `json:"append,omitempty"`
	Encoding string `json:"encoding,omitempty" doc:"If not UTF-8, e.g. gbk"`
}

func (s *server) writeFileTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "write_file",
		Title:       "Write a file",
		Description: "Create, overwrite or append to a text file, creating its parents.",
		Hints:       tool.Hints{Destructive: true}, // not idempotent, since it can append
	}, s.writeFile)
}

func (s *server) writeFile(ctx context.Context, r request, args writeFileArgs) (tool.Result, error) {
	rewrite := func(path string, old []byte) (content []byte, err error) {
		if err := checkNotDocument(path, old); err != nil {
			return nil, err
		}
		if args.Append {
			content, err = edit.Append(old, args.Content, s.encodingName(args.Encoding))
		} else {
			content, err = edit.Overwrite(old, args.Content, args.Encoding, s.encoding)
		}
		if err != nil {
			return nil, fmt.Errorf("%s was not written: %w", path, err)
		}
		return content, nil
	}
	done := tool.Textf("Successfully wrote to %s", args.Path)
	if args.Append {
		return done, s.changing.engine.Append(ctx, r.change(), args.Path, edit.AppendHead(args.Content, r.box.MaxFileSize()), rewrite)
	}
	return done, s.changing.engine.Write(ctx, r.change(), args.Path, rewrite)
}
