// Package server is mcp-fs: its flags, and one file for each tool.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/internal/access"
	"github.com/mcptrio/mcptrio/internal/fs/index"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A server holds what the tools share. Each part is declared beside the tools that use it.
type server struct {
	policy   access.Flags
	grants   *access.Grants
	encoding string

	reading   reading
	searching searching
	changing  changing
	live      live
}

// Definition describes mcp-fs.
func Definition() serve.Definition {
	// Git keeps its own folder consistent, and runs what some files in it say.
	s := &server{policy: access.Flags{Protect: []string{".git"}}}
	return serve.Definition{
		Name:         "mcp-fs",
		Summary:      "Read, search, edit and watch files in allowed folders",
		Instructions: "Files in the allowed folders. Relative paths start at the first.",
		TakesFolders: true,
		Flags:        s.declareFlags,
		Open:         s.open,
	}
}

func (s *server) declareFlags(flags *pflag.FlagSet) {
	s.policy.Declare(flags)
	s.policy.DeclareFileLimits(flags)
	flags.StringVar(&s.encoding, "encoding", "", "`name` of the encoding of files that have no byte order mark (default utf-8)")
	s.searching.declareFlags(flags)
	s.changing.declareFlags(flags)
	s.live.declareFlags(flags)
}

func (s *server) open(config serve.Config) (*serve.Service, error) {
	if _, err := text.EncodingOf(nil, s.encoding); err != nil {
		return nil, fmt.Errorf("--encoding: %w", err)
	}
	var err error
	if s.grants, err = s.policy.Open(config); err != nil {
		return nil, err
	}
	offer := &serve.Service{
		Tools:        slices.Concat(s.readingTools(), s.searchingTools(), s.changingTools()),
		Access:       s.access,
		RootsChanged: s.grants.RootsChanged,
		Ready:        s.grants.String(),
		Check:        func(context.Context) []serve.Finding { return append(s.grants.Check(), s.checkInterruptions()...) },
	}
	s.offerChanges(offer)
	s.offerLive(offer, config)
	if s.policy.ReadOnly {
		tool.Withhold(offer.Tools, "the server runs with --read-only", func(t tool.Tool) bool { return !t.Hints.ReadOnly })
	}
	if s.changing.noHistory {
		tool.Withhold(offer.Tools, "the server runs with --no-history", func(t tool.Tool) bool { return t.Group == "history" })
	}
	return offer, nil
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
		result, err := run(ctx, request{call, box, s.searching.listings}, args)
		return result, explain(err)
	})
}

// encodingName returns the encoding that a call names, or else the server's.
func (s *server) encodingName(named string) string { return cmp.Or(named, s.encoding) }

// explain adds the next step to the system's errors that every tool can meet.
func explain(err error) error {
	failure, ok := err.(*fs.PathError) //nolint:errorlint // one that is wrapped has been explained already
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
