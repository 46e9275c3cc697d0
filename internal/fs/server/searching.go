package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/fs/grep"
	"github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// searchTimeout ends a search well before the 60 seconds after which hosts give up on a call.
const searchTimeout = 30 * time.Second

const noMatches = "No matches found"

// A contentQuery is the arguments that pick out lines of files.
type contentQuery struct {
	Pattern        string          `json:"pattern" doc:"RE2, within one line"`
	Literal        bool            `json:"literal,omitempty"`
	Glob           tool.TextOrJSON `json:"glob,omitzero" doc:"Such as *.{ts,js} or !vendor"`
	IgnoreCase     bool            `json:"ignoreCase,omitempty"`
	IncludeIgnored bool            `json:"includeIgnored,omitempty"`
	Encoding       string          `json:"encoding,omitempty" doc:"Of files that are not UTF-8"`
}

// newSearch prepares the search of a file or folder, for grep_files and replace_in_files alike.
func (s *server) newSearch(r request, path string, query contentQuery) (search grep.Search, err error) {
	search = grep.Search{Encoding: s.encoding, OtherEncoding: query.Encoding, Index: s.index}
	if _, err := text.EncodingOf(nil, query.Encoding); err != nil {
		return search, err
	}
	search.Tree, err = r.treeToSearch(path, query)
	if err != nil {
		return search, err
	}
	search.Pattern, err = grep.Compile(query.Pattern, query.Literal, query.IgnoreCase)
	return search, err
}

// treeToSearch returns the walk of a path, narrowed by the query's glob.
func (r request) treeToSearch(path string, query contentQuery) (walk.Tree, error) {
	tree := walk.Tree{Box: r.box, Listings: r.listings, Path: path, IncludeIgnored: query.IncludeIgnored}
	if query.Glob.WasJSON {
		return tree, errors.New("'glob' is one string, not a list; put several patterns in braces, as in {*.c,*.tsx}")
	}
	pattern, negated := strings.CutPrefix(query.Glob.Text, "!")
	glob, err := walk.ParseGlob(r.globBelow(path, pattern))
	if negated {
		tree.Exclude = []walk.Glob{glob}
	} else {
		tree.Only = glob
	}
	return tree, err
}

// tree returns the walk of a path, without what matches any of the patterns.
func (r request) tree(path string, includeIgnored bool, excludePatterns []string) (walk.Tree, error) {
	tree := walk.Tree{Box: r.box, Listings: r.listings, Path: path, IncludeIgnored: includeIgnored}
	for _, pattern := range excludePatterns {
		glob, err := walk.ParseGlob(r.globBelow(path, pattern))
		if err != nil {
			return tree, fmt.Errorf("excludePatterns: %w", err)
		}
		if pattern != "" {
			tree.Exclude = append(tree.Exclude, glob)
		}
	}
	return tree, nil
}

// globBelow makes a glob relative to the folder that is searched, if it starts with that folder's absolute path.
func (r request) globBelow(path, glob string) string {
	if !filepath.IsAbs(glob) {
		return glob
	}
	entry, err := locate(r.box, path, sandbox.Read)
	if err != nil {
		return glob // The walk will say why.
	}
	for _, start := range []string{entry.Path, filepath.Clean(path)} {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(glob), filepath.ToSlash(start)+"/"); ok {
			return "/" + rest
		}
	}
	return glob
}

// searchResult returns a page of results with its note. more says that results follow which the page was not offered.
func searchResult(page *tool.Page, more bool) tool.Result {
	next, full := page.Next()
	switch {
	case full || more:
		return tool.Result{Text: page.Text(), Notes: []string{fmt.Sprintf("More follow: repeat with offset=%d, or narrow the search.", next)}}
	case next == 0:
		return tool.Result{Text: noMatches}
	}
	return page.Result()
}

// skipLabels words each reason for which a walk leaves something out.
var skipLabels = [len(walk.Skipped{})]string{
	walk.Ignored:    "ignored by git, which includeIgnored=true adds",
	walk.Git:        "of git's own",
	walk.Hidden:     "hidden by the server's policy",
	walk.Unreadable: "unreadable",
	walk.Failed:     "not read for an I/O error or too many open files",
	walk.Link:       "linked, which can be given as path",
	walk.Special:    "pipe, socket or device",
	walk.Binary:     "binary",
	walk.NotUTF8:    "not UTF-8, in which more lines may match with encoding=windows-1252 or utf-16le",
}

// withSkipped ends a walk's result with what it left out. Running out of time or of files is no failure.
func (r request) withSkipped(result tool.Result, skipped *walk.Skipped, err error) (tool.Result, error) {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		result.Notef("Incomplete: stopped after %v. Give a narrower path.", searchTimeout)
	case errors.Is(err, grep.ErrNoFiles):
		result.Notef("No file was searched. If you gave a glob, it must match files, as *.{c,h} and src/** do.")
	case err != nil:
		return tool.Result{}, err
	}
	note := skipNote(skipped, exampleBytes)
	notes := strings.Join(append(result.Notes, note), "\n")
	if len(result.Text)+len(notes) > r.MaxOutput {
		note = skipNote(skipped, 0) // Otherwise the end of the page would be cut, and the next would start after it.
	}
	if note != "" {
		result.Notes = append(result.Notes, note)
	}
	return result, nil
}

// exampleBytes is the room in a note for the paths that illustrate one count.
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
		if name := tool.OneLine(path); len(name) <= room {
			shown = append(shown, name)
			room -= len(name)
		}
	}
	if shown == nil {
		return ""
	}
	if len(shown) < count {
		shown = append(shown, "...")
	}
	return " (" + strings.Join(shown, ", ") + ")"
}
