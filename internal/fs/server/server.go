// Package server is mcp-fs: its flags, and one file for each tool.
//
// A tool's file has its arguments, its declaration, and a function that calls an engine and words the
// answer. copy_file.go is a short one to start with. [newTool] gives each call its sandbox, which is
// the only way to a file, and every change goes through package change, so that it can be undone.
package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/internal/access"
	"github.com/mcptrio/mcptrio/internal/fs/follow"
	"github.com/mcptrio/mcptrio/internal/fs/index"
	"github.com/mcptrio/mcptrio/internal/fs/reading"
	"github.com/mcptrio/mcptrio/internal/fs/resources"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/internal/history/change"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

// Definition describes mcp-fs.
func Definition() serve.Definition {
	o := &options{
		policy:      access.Flags{Protect: []string{".git"}}, // Git keeps its own folder consistent, and runs what some files in it say.
		indexMemory: 128_000_000,
	}
	return serve.Definition{
		Name:    "mcp-fs",
		Summary: "Read, search, edit and watch files in allowed folders",
		Example: "mcp-fs install claude-desktop ~/project ~/notes:ro\n" +
			"mcp-fs call grep_files pattern=invoice -- ~/project\n" +
			"mcp-fs --http 8080 ~/project",
		Instructions: "Files in the allowed folders. Relative paths start at the first.",
		TakesFolders: true,
		Flags:        o.declare,
		Open:         o.open,
	}
}

// options holds the values of mcp-fs's own flags.
type options struct {
	policy      access.Flags
	encoding    string
	indexMemory serve.Size
	noHistory   bool
	poll        bool
}

func (o *options) declare(flags *pflag.FlagSet) {
	o.policy.Declare(flags)
	o.policy.DeclareFileLimits(flags)
	flags.StringVar(&o.encoding, "encoding", "", "`name` of the encoding of files that have no byte order mark (default utf-8)")
	flags.Var(&o.indexMemory, "index-memory", "memory for the index that speeds up repeated listings and searches; 0 turns it off")
	flags.BoolVar(&o.noHistory, "no-history", false, "keep no old content, so that nothing can be undone")
	flags.BoolVar(&o.poll, "poll", false, "look for changes about once a second instead of relying on the system's events")
	serve.GroupFlags(flags, "Reading, changing and watching", "encoding", "index-memory", "no-history", "poll")
}

// A server holds what the tools share. It is made once the flags are parsed, and lasts as long as the
// process. Its fields are never set again, and each is safe for the calls that run at the same time.
type server struct {
	options
	grants   *access.Grants
	reader   *reading.Reader
	index    *index.Index
	listings *index.Listings
	engine   *change.Engine
	sources  *follow.Sources
	journals follow.Journals
}

// open builds the server's parts, and returns what it offers to clients.
func (o *options) open(config serve.Config) (*serve.Service, error) {
	if _, err := text.EncodingOf(nil, o.encoding); err != nil {
		return nil, fmt.Errorf("--encoding: %w", err)
	}
	grants, err := o.policy.Open(config)
	if err != nil {
		return nil, err
	}
	s := &server{
		options:  *o,
		grants:   grants,
		reader:   &reading.Reader{Encoding: o.encoding},
		index:    index.New(int64(o.indexMemory)),
		listings: index.NewListings(int64(o.indexMemory)),
		engine:   newEngine(!o.noHistory),
		sources:  &follow.Sources{Options: watch.Options{Poll: o.poll}},
	}
	grants.OnReplace = s.replaceSandbox
	s.replaceSandbox(nil, grants.Fixed())
	provider := &resources.Provider{
		Grants: grants, Reader: s.reader, Sources: s.sources,
		MaxOutput: config.MaxOutput, ListFolder: listFolder, Explain: explain,
	}
	return &serve.Service{
		Tools:         s.tools(),
		Prompts:       provider.Prompts(),
		Templates:     provider.Templates(),
		ListResources: provider.List,
		Complete:      provider.Complete,
		Watch:         provider.Watch,
		WatchList:     provider.WatchList,
		Access:        s.access,
		RootsChanged:  grants.RootsChanged,
		Ready:         grants.String(),
		Check:         s.check,
		Close:         s.close,
	}, nil
}

// tools returns every tool, in the order in which clients see them.
func (s *server) tools() []tool.Tool {
	tools := []tool.Tool{
		s.readTextFileTool(), s.readMediaFileTool(), s.readMultipleFilesTool(),
		s.listDirectoryTool(), s.listDirectoryWithSizesTool(), s.getFileInfoTool(), s.listAllowedDirectoriesTool(),
		s.directoryTreeTool(), s.searchFilesTool(), s.grepFilesTool(), s.replaceInFilesTool(),
		s.writeFileTool(), s.editFileTool(), s.createDirectoryTool(), s.moveFileTool(), s.copyFileTool(), s.deleteFileTool(),
		s.listHistoryTool(), s.undoTool(), s.waitForChangesTool(),
	}
	if s.policy.ReadOnly {
		tool.Withhold(tools, "the server runs with --read-only", func(t tool.Tool) bool { return !t.Hints.ReadOnly })
	}
	if s.noHistory {
		tool.Withhold(tools, "the server runs with --no-history", func(t tool.Tool) bool { return t.Group == "history" })
	}
	return tools
}

// replaceSandbox ends the journals of the old sandbox, and rolls back what a crash has left half
// changed in the next. It does so at once, since even a read must not see a torn file.
func (s *server) replaceSandbox(_, next *sandbox.Sandbox) {
	s.journals.Clear()
	if next != nil {
		s.engine.Recover(next)
	}
}

func (s *server) close() error {
	s.engine.Close()
	return nil
}

// A request is a call with the sandbox that applies to it.
type request struct {
	*tool.Call
	box      *sandbox.Sandbox
	listings *index.Listings
}

// newTool declares a tool that works in the caller's sandbox.
func newTool[Args any](s *server, spec tool.Spec, run func(context.Context, request, Args) (tool.Result, error)) tool.Tool {
	return tool.New(spec, func(ctx context.Context, call *tool.Call, args Args) (tool.Result, error) {
		box, err := s.grants.Sandbox(ctx, call)
		if err != nil {
			return tool.Result{}, err
		}
		result, err := run(ctx, request{call, box, s.listings}, args)
		return result, explain(err)
	})
}

// explain adds the next step to the system's errors that every tool can meet.
func explain(err error) error {
	failure, ok := err.(*fs.PathError) //nolint:errorlint // One that is wrapped has been explained already.
	switch {
	case !ok:
		return err
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("ENOENT: no such file or directory: %s. Look for it with list_directory or search_files", failure.Path)
	case errors.Is(err, sandbox.ErrIsDir):
		return fmt.Errorf("%s is a folder, not a file; list_directory shows what is in it", failure.Path)
	case errors.Is(err, sandbox.ErrNotDir), errors.Is(err, sandbox.ErrNotRegular):
		return fmt.Errorf("%s %w; get_file_info shows what it is", failure.Path, failure.Err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("cannot %s %s: the system denies it to the user that the server runs as", failure.Op, failure.Path)
	}
	return fmt.Errorf("cannot %s %s: %w", failure.Op, failure.Path, failure.Err)
}

// locate returns where a path leads. The entry is closed, so only its name and its fields are of use.
func locate(box *sandbox.Sandbox, path string, intent sandbox.Intent) (*sandbox.Entry, error) {
	entry, err := box.Resolve(path, intent)
	if err == nil {
		_ = entry.Close()
	}
	return entry, err
}
