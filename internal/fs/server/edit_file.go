package server

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mcptrio/mcptrio/internal/fs/edit"
	"github.com/mcptrio/mcptrio/internal/history/change"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type editFileArgs struct {
	Path  string `json:"path"`
	Edits []struct {
		OldText    string `json:"oldText"`
		NewText    string `json:"newText"`
		ReplaceAll bool   `json:"replaceAll,omitempty"`
	} `json:"edits" min:"1" max:"10000"`
	DryRun   bool   `json:"dryRun,omitempty"`
	Encoding string `json:"encoding,omitempty"`
}

func (a editFileArgs) targets() []target { return []target{{path: a.Path}} }

func (s *server) editFileTool() tool.Tool {
	return newChangeTool(s, tool.Spec{
		Name:        "edit_file",
		Title:       "Edit a file",
		Description: "Replace text in a file and return the diff. Each oldText must match once; edits apply in order, all or none.",
		Hints:       tool.Hints{Destructive: true},
	}, s.editFile)
}

func (s *server) editFile(ctx context.Context, r request, args editFileArgs) (result tool.Result, err error) {
	rewrite := func(path string, old []byte) ([]byte, error) {
		if err := checkNotDocument(path, old); err != nil {
			return nil, err
		}
		edited, notes, err := applyEdits(ctx, old, args, cmp.Or(args.Encoding, s.encoding))
		if err != nil {
			return nil, fmt.Errorf("%w\n%s was not changed.", err, path)
		}
		result = r.diffResult(edited.Diff(tool.OneLine(path), r.Budget()), args.DryRun)
		result.Notes = append(result.Notes, notes...)
		return edited.Content, nil
	}
	if args.DryRun {
		err = change.Preview(r.box, args.Path, rewrite)
	} else {
		err = s.engine.Rewrite(ctx, r.change(), []string{args.Path}, rewrite)
	}
	return result, err
}

// applyEdits makes the edits in memory, in order, and stops at the first that fails.
func applyEdits(ctx context.Context, content []byte, args editFileArgs, encoding string) (edited edit.Result, notes []string, err error) {
	const maxScanned = 8 << 30 // Each edit searches the whole file, which is locked meanwhile.
	if len(args.Edits)*len(content) > maxScanned {
		return edited, nil, fmt.Errorf("a file of this size takes at most %d edits in one call; send fewer at a time.", maxScanned/len(content))
	}
	file, err := edit.Open(content, encoding)
	if err != nil {
		return edited, nil, err
	}
	for i, e := range args.Edits {
		note, err := file.Replace(e.OldText, e.NewText, e.ReplaceAll)
		if err != nil && len(args.Edits) > 1 {
			err = fmt.Errorf("%w\nThat was edit %d of %d.", err, i+1, len(args.Edits))
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return edited, nil, err
		}
		if note != "" {
			notes = append(notes, fmt.Sprintf("Edit %d %s.", i+1, note))
		}
	}
	edited, err = file.Result()
	if !edited.Changed() {
		notes = append(notes, "The edits change nothing.")
	}
	return edited, notes, err
}
