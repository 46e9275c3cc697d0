package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/internal/fs/grep"
	"github.com/mcptrio/mcptrio/internal/fs/index"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// searchTime ends a search well before the 60 seconds after which hosts give up on a call.
const searchTime = 30 * time.Second

const noMatches = "No matches found"

// searching is the state of the tools that search trees.
type searching struct {
	indexMemory serve.Size
	index       *index.Index
	listings    *index.Listings
}

func (s *searching) declareFlags(flags *pflag.FlagSet) {
	s.indexMemory = 128_000_000
	flags.Var(&s.indexMemory, "index-memory", "memory for the index that speeds up repeated listings and searches; 0 turns it off")
}

func (s *server) searchingTools() []tool.Tool {
	s.searching.index = index.New(int64(s.searching.indexMemory))
	s.searching.listings = index.NewListings(int64(s.searching.indexMemory))
	return []tool.Tool{s.directoryTreeTool(), s.searchFilesTool(), s.grepFilesTool(), s.replaceInFilesTool()}
}

// A contentQuery is the arguments that pick out lines of files.
type contentQuery struct {
	Pattern        string          `json:"pattern" doc:"RE2, within one line"`
	Literal        bool            `json:"literal,omitempty"`
	Glob           tool.TextOrJSON `json:"glob,omitempty" doc:"Such as *.{ts,js} or !vendor"`
	IgnoreCase     bool            `json:"ignoreCase,omitempty"`
	IncludeIgnored bool            `json:"includeIgnored,omitempty"`
	Encoding       string          `json:"encoding,omitempty" doc:"Of files that are not UTF-8"`
}

func (s *server) newSearch(r request, path string, query contentQuery) (search grep.Search, err error) {
	search = grep.Search{Encoding: s.encoding, OtherEncoding: query.Encoding, Index: s.searching.index}
	if _, err := text.EncodingOf(nil, query.Encoding); err != nil {
		return search, err
	}
	if query.Glob.WasJSON {
		return search, errors.New("'glob' is one string, not a list; put several patterns in braces, as in {*.c,*.tsx}")
	}
	if search.Tree, err = r.treeToSearch(path, query); err != nil {
		return search, err
	}
	search.Pattern, err = grep.Compile(query.Pattern, query.Literal, query.IgnoreCase)
	return search, err
}

func (r request) treeToSearch(path string, query contentQuery) (walk.Tree, error) {
	tree := r.tree(path, query.IncludeIgnored)
	pattern, negated := strings.CutPrefix(query.Glob.Text, "!")
	glob, err := walk.ParseGlob(r.globBelow(path, pattern))
	if negated {
		tree.Exclude = []walk.Glob{glob}
	} else {
		tree.Only = glob
	}
	return tree, err
}

func (r request) tree(path string, includeIgnored bool) walk.Tree {
	return walk.Tree{Box: r.box, Listings: r.listings, Path: path, IncludeIgnored: includeIgnored}
}

// globBelow returns a glob that starts with the absolute path of the folder to search, without that path.
func (r request) globBelow(path, glob string) string {
	if !filepath.IsAbs(glob) {
		return glob
	}
	entry, err := r.box.Resolve(path, sandbox.Read)
	if err != nil {
		return glob // the walk will say why
	}
	defer entry.Close()
	for _, start := range []string{entry.Path, filepath.Clean(path)} {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(glob), filepath.ToSlash(start)+"/"); ok {
			return "/" + rest
		}
	}
	return glob
}

func (r request) parseExcludes(path string, patterns []string) ([]walk.Glob, error) {
	var globs []walk.Glob
	for _, pattern := range patterns {
		glob, err := walk.ParseGlob(r.globBelow(path, pattern))
		if err != nil {
			return nil, fmt.Errorf("excludePatterns: %w", err)
		}
		if pattern != "" {
			globs = append(globs, glob)
		}
	}
	return globs, nil
}

// A page takes the results that follow an offset, for as long as they fit a reply.
type page struct {
	text           strings.Builder
	offset, budget int
	seen           int // results before the offset or on the page
	full           bool
}

// add takes the lines of one result and reports whether to go on. The first
// on a page is taken whatever its size, so that paging always advances.
func (p *page) add(lines string) bool {
	if p.seen >= p.offset {
		if p.full = p.seen > p.offset && p.text.Len()+len(lines) > p.budget; p.full {
			return false
		}
		p.text.WriteString(lines)
		p.text.WriteByte('\n')
	}
	p.seen++
	return true
}

func (p *page) result() tool.Result {
	result := tool.Result{Text: strings.TrimSuffix(p.text.String(), "\n")}
	switch {
	case p.full:
		result.Notef("More follow: repeat with offset=%d, or narrow the search.", p.seen)
	case p.seen == 0:
		result.Text = noMatches
	case p.seen <= p.offset:
		result.Notef("offset=%d is past the end: there are %d results.", p.offset, p.seen)
	}
	return result
}

var skipLabels = [len(walk.Skipped{})]string{
	walk.Ignored:    "ignored by git, which includeIgnored=true adds",
	walk.Git:        "of git's own",
	walk.Hidden:     "hidden by the server's policy",
	walk.Unreadable: "unreadable",
	walk.Failed:     "not read for an I/O error or too many open files",
	walk.Link:       "linked, which can be given as path",
	walk.Special:    "pipe, socket or device",
	walk.Binary:     "binary",
	walk.NotUTF8:    "not UTF-8, whose matches depend on encoding, such as encoding=windows-1252 or utf-16le",
}

// withSkipped ends a walk's result with what it left out. Running out of time or of files is no failure.
func (r request) withSkipped(result tool.Result, skipped *walk.Skipped, err error) (tool.Result, error) {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		result.Notef("Incomplete: stopped after %v. Give a narrower path.", searchTime)
	case errors.Is(err, grep.ErrNoFiles):
		result.Notef("No file was searched. If you gave a glob, it must match files, as *.{c,h} and src/** do.")
	case err != nil:
		return tool.Result{}, err
	}
	note := skipNote(skipped, exampleBytes)
	if len(result.Text)+len(strings.Join(append(result.Notes, note), "\n")) > r.MaxOutput {
		note = skipNote(skipped, 0) // or the end of the page would be cut, and the next would start after it
	}
	if note != "" {
		result.Notes = append(result.Notes, note)
	}
	return result, nil
}

const exampleBytes = 70

// skipNote counts what was skipped, with room bytes of paths for each reason.
func skipNote(skipped *walk.Skipped, room int) string {
	var groups []string
	for reason, group := range skipped {
		room := room
		if walk.Reason(reason) == walk.NotUTF8 { // These may hold what is sought, so even a long path is named.
			room *= 10
		}
		if group.Count > 0 {
			groups = append(groups, fmt.Sprintf("%d %s%s", group.Count, skipLabels[reason], examples(group.Examples, group.Count, room)))
		}
	}
	if groups == nil {
		return ""
	}
	return "Skipped: " + strings.Join(groups, "; ") + "."
}

// examples names, in brackets, as many of count paths as there is room for.
func examples(paths []string, count, room int) string {
	var shown []string
	for _, path := range paths {
		if path = tool.OneLine(path); len(path) <= room {
			shown, room = append(shown, path), room-len(path)
		}
	}
	if shown == nil {
		return ""
	} else if len(shown) < count {
		shown = append(shown, "...")
	}
	return " (" + strings.Join(shown, ", ") + ")"
}
