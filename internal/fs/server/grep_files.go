package server

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/mcptrio/mcptrio/internal/fs/grep"
	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type grepFilesArgs struct {
	Path string `json:"path,omitempty" doc:"Default: every allowed folder"`
	contentQuery
	Context int    `json:"context,omitempty" min:"0" max:"50"`
	Output  string `json:"output,omitempty" enum:"content,files,count"`
	Offset  int    `json:"offset,omitempty" min:"0"`
}

func (s *server) grepFilesTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "grep_files",
		Title:       "Search in files",
		Description: "Search the text of a folder or file, giving PATH:LINE:TEXT. Honours .gitignore.",
		Hints:       tool.Reads,
	}, s.grepFiles)
}

func (s *server) grepFiles(ctx context.Context, r request, args grepFilesArgs) (tool.Result, error) {
	search, err := s.newSearch(r, args.Path, args.contentQuery)
	if err != nil {
		return tool.Result{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()

	found := linePage{Page: r.Page(args.Offset)}
	var report func(grep.File) bool
	switch args.Output {
	case "files":
		report = func(file grep.File) bool { return found.Add(tool.OneLine(file.Path)) }
	case "count":
		search.Limits.Count = math.MaxInt
		report = func(file grep.File) bool { return found.Add(fmt.Sprintf("%s:%d", tool.OneLine(file.Path), file.Count)) }
	default:
		search.Limits = grep.Limits{Bytes: r.Budget(), Context: args.Context, Count: min(args.Offset, math.MaxInt-1) + 1}
		report = func(file grep.File) bool { return found.addFile(ctx, search, file) }
	}
	var skipped *walk.Skipped
	if args.Path == "" && len(r.box.Roots()) > 1 {
		skipped, err = r.searchEveryRoot(ctx, search, args.contentQuery, report)
	} else {
		skipped, err = search.Run(ctx, report)
	}
	result := searchResult(found.Page, found.more)
	if found.clipped {
		result.Notef("Lines over %d bytes are cut at the … marks.", grep.MaxLine)
	}
	if found.narrowed {
		result.Notef("Some context did not fit.")
	}
	if found.invalid {
		result.Notef("Some lines are not valid UTF-8; encoding shows them.")
	}
	matches, _ := found.Next()
	if matches == 0 && !args.Literal && strings.Contains(args.Pattern, `\r`) {
		result.Notef(`CRLF ends a line, so \r never matches its CR.`)
	}
	if matches == 0 && !args.Literal && strings.Contains(args.Pattern, `\|`) {
		result.Notef(`\| matches a bar. For alternatives, write a|b.`)
	}
	return r.withSkipped(result, skipped, err)
}

// searchEveryRoot is [grep.Search.Run] for each allowed folder in turn. Paths outside
// the first are absolute, since every tool takes a relative path to start there.
func (r request) searchEveryRoot(ctx context.Context, search grep.Search, query contentQuery, report func(grep.File) bool) (*walk.Skipped, error) {
	roots := r.box.Roots()
	shared := walk.ShareRoots(roots)
	all := new(walk.Skipped)
	outcome := grep.ErrNoFiles // until some root has a file to search
	goOn := true
	for i, root := range roots {
		if !goOn || !shared.Claim(root.Path) {
			continue
		}
		tree, err := r.treeToSearch(root.Path, query)
		if err != nil {
			return nil, err
		}
		search.Tree = tree
		search.Tree.Shared = shared
		prefix := ""
		if i > 0 {
			prefix = strings.TrimSuffix(filepath.ToSlash(root.Path), "/") + "/"
		}
		skipped, err := search.Run(ctx, func(file grep.File) bool {
			file.Path = prefix + file.Path
			goOn = report(file)
			return goOn
		})
		if skipped == nil { // The folder may be on a drive that was ejected.
			all.Add(walk.Unreadable, root.Path)
			continue
		}
		all.Merge(skipped, prefix)
		if err == nil {
			outcome = nil
		} else if !errors.Is(err, grep.ErrNoFiles) {
			return all, err
		}
	}
	return all, outcome
}

// A linePage is a page whose items are matching lines, each with its context.
type linePage struct {
	*tool.Page
	more     bool // the last file has matches past those that the search returned
	clipped  bool // a long line was cut
	narrowed bool // a match lost some of its context
	invalid  bool // a line is not UTF-8
}

// addFile adds a file's matches, and reports whether the page wants more.
func (p *linePage) addFile(ctx context.Context, search grep.Search, file grep.File) bool {
	seen, _ := p.Next()
	skip := max(0, p.Offset-seen)
	for range min(skip, file.Count) {
		p.Add() // An earlier page has shown this match.
	}
	if skip >= file.Count {
		return true
	}
	if skip > 0 { // The page starts inside this file, so it is searched again from there. If that fails, the next page tries.
		search.Tree.Path = file.RealPath
		search.Limits.Skip = skip
		file.Hits = nil
		_, _ = search.Run(ctx, func(again grep.File) bool {
			file.Found = again.Found
			return true
		})
	}
	path := tool.OneLine(file.Path)
	nextLine := 0
	for _, hit := range file.Hits {
		lines := linesOf(path, hit)
		for p.Len() == 0 && len(lines) > p.Room() && len(hit) > 1 { // The match must show, if not all its context.
			hit = hit.Narrower()
			lines = linesOf(path, hit)
			p.narrowed = true
		}
		if search.Limits.Context > 0 && p.Len() > 0 && hit[0].Number != nextLine {
			lines = "--\n" + lines
		}
		if !p.Add(lines) {
			return false
		}
		nextLine = hit[len(hit)-1].Number + 1
		for _, line := range hit {
			p.clipped = p.clipped || line.Clipped
			p.invalid = p.invalid || !utf8.ValidString(line.Text)
		}
	}
	p.more = file.Count > skip+len(file.Hits)
	return !p.more
}

// linesOf writes a match as PATH:LINE:TEXT, and its context as PATH-LINE-TEXT.
func linesOf(path string, hit grep.Hit) string {
	lines := make([]string, len(hit))
	for i, line := range hit {
		mark := "-"
		if line.Matches {
			mark = ":"
		}
		lines[i] = fmt.Sprint(path, mark, line.Number, mark, line.Text)
	}
	// Each invalid byte becomes U+FFFD. Encoding the reply does that too, but after the page is measured.
	return string([]rune(strings.Join(lines, "\n")))
}
