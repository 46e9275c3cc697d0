package server

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/internal/fs/document"
	"github.com/mcptrio/mcptrio/internal/fs/edit"
	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/internal/history/change"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// changing is the state of the tools that change files.
type changing struct {
	noHistory bool
	engine    *change.Engine
}

func (c *changing) declareFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&c.noHistory, "no-history", false, "keep no old content, so that nothing can be undone")
}

func (s *server) changingTools() []tool.Tool {
	return []tool.Tool{
		s.writeFileTool(), s.editFileTool(), s.createDirectoryTool(), s.moveFileTool(), s.copyFileTool(), s.deleteFileTool(),
		s.listHistoryTool(), s.undoTool(),
	}
}

// offerChanges starts the engine. It recovers before any call, since even a read must not see a torn file.
func (s *server) offerChanges(offer *serve.Service) {
	var store *history.Store
	if dir, err := serve.StatePath(); err == nil { // without one, each change says so
		store = history.NewStore(filepath.Join(dir, "history"), history.DefaultLimits)
	}
	engine := change.NewEngine(store, !s.changing.noHistory)
	s.changing.engine = engine
	s.grants.OnReplace = func(_, next *sandbox.Sandbox) {
		if next != nil {
			engine.Recover(next)
		}
	}
	s.grants.OnReplace(nil, s.grants.Fixed())
	offer.Close = func() error {
		engine.Close()
		return nil
	}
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
		s.noteInterruptions(r, &result)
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
	shown, longest, run := tool.Cut(diff.Text, r.Budget()*7/8), 2, 0
	for i := 0; i < len(shown); i++ {
		if run++; shown[i] != '`' {
			run = 0
		}
		if longest = max(longest, run); longest > r.Budget()/32 {
			shown = shown[:i]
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
