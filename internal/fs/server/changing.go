package server

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/document"
	"github.com/mcptrio/mcptrio/internal/fs/edit"
	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/internal/history/change"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// newEngine returns the engine that makes every change. keep says whether they can be undone.
func newEngine(keep bool) *change.Engine {
	var store *history.Store
	if dir, err := serve.StatePath(); err == nil { // Without a state folder, each change says that there is none.
		store = history.NewStore(filepath.Join(dir, "history"), history.DefaultLimits)
	}
	return change.NewEngine(store, keep)
}

// changeArgs are the arguments of a tool that changes files.
type changeArgs interface{ targets() []target }

// newChangeTool is [newTool] for a tool that changes files. Its answer names each look-alike
// that stood in for a path, and says what an earlier change that was interrupted has left.
func newChangeTool[Args changeArgs](s *server, spec tool.Spec, run func(context.Context, request, Args) (tool.Result, error)) tool.Tool {
	return newTool(s, spec, func(ctx context.Context, r request, args Args) (tool.Result, error) {
		notes, err := s.checkLookAlikes(r.box, args.targets())
		if err != nil {
			return tool.Result{}, err
		}
		result, err := run(ctx, r, args)
		if err != nil {
			return tool.Result{}, err
		}
		result.Notes = append(notes, result.Notes...)
		interruptions, err := s.engine.NewInterruptions(r.change())
		if err != nil { // The call does not fail, since its own change has been made.
			slog.Warn("cannot look for interrupted changes", "cause", err)
		}
		noteInterruptions(&result, interruptions)
		return result, nil
	})
}

// change returns the request as the engine takes it.
func (r request) change() change.Request {
	return change.Request{Box: r.box, Tool: r.Tool, Client: r.Caller.Name, Progress: func(done, total int64) {
		r.Progress(float64(done), float64(total), "")
	}}
}

// checkNotDocument stops the text that was read out of a document from being written back over it.
func checkNotDocument(path string, content []byte) error {
	if document.KindOf(path, content) != document.None {
		return fmt.Errorf("%s is a document, which reads as text but would be destroyed by writing text to it. Write the text to a new file instead", path)
	}
	return nil
}

// diffResult returns a diff in a fence that nothing in it can close, cut to the budget.
func (r request) diffResult(diff edit.Diff, dryRun bool) tool.Result {
	shown := tool.Cut(diff.Text, r.Budget()*7/8)
	longest, run := 2, 0 // runs of backticks
	for i := range len(shown) {
		if shown[i] != '`' {
			run = 0
			continue
		}
		run++
		longest = max(longest, run)
		if longest > r.Budget()/32 { // The two fences must fit in the rest of the budget.
			shown = shown[:i]
			break
		}
	}
	fence := strings.Repeat("`", longest+1)
	result := tool.Textf("%sdiff\n%s\n%[1]s\n\n", fence, strings.TrimSuffix(shown, "\n"))
	if dryRun {
		result.Notef("Dry run: nothing was written.")
	}
	if size := len(diff.Text) + diff.Omitted; len(shown) < size {
		result.Notef("Only the first %d of the diff's %d bytes are shown; the change itself is not cut.", len(shown), size)
	}
	return result
}
