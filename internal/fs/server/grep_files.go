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
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()

	found := linePage{offset: args.Offset, budget: r.Budget()}
	var report func(grep.File) bool
	switch args.Output {
	case "files":
		report = func(file grep.File) bool { return found.add(tool.OneLine(file.Path)) }
	case "count":
		search.Limits.Count = math.MaxInt
		report = func(file grep.File) bool { return found.add(fmt.Sprintf("%s:%d", tool.OneLine(file.Path), file.Count)) }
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
	result := found.result()
	if found.clipped {
		result.Notef("Lines over %d bytes are cut at the … marks.", grep.MaxLine)
	}
	if found.narrowed {
		result.Notef("Some context did not fit.")
	}
	if found.invalid {
		result.Notef("Some lines are not valid UTF-8; encoding shows them.")
	}
	if found.seen == 0 && !args.Literal && strings.Contains(args.Pattern, `\r`) {
		result.Notef(`CRLF ends a line, so \r never matches its CR.`)
	}
	if found.seen == 0 && !args.Literal && strings.Contains(args.Pattern, `\|`) {
		result.Notef(`\| matches a bar. For alternatives, write a|b.`)
	}
	return r.withSkipped(result, skipped, err)
}

// searchEveryRoot is [grep.Search.Run] for each allowed folder in turn. Paths outside
// the first are absolute, since every tool takes a relative path to start there.
func (r request) searchEveryRoot(ctx context.Context, search grep.Search, query contentQuery, report func(grep.File) bool) (*walk.Skipped, error) {
	roots := r.box.Roots()
	shared, all := walk.ShareRoots(roots), new(walk.Skipped)
	outcome, goOn := grep.ErrNoFiles, true
	for i, root := range roots {
		if !goOn || !shared.Claim(root.Path) {
			continue
		}
		var err error
		if search.Tree, err = r.treeToSearch(root.Path, query); err != nil {
			return nil, err
		}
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

// A linePage is a page whose results are matching lines.
type linePage struct {
	page
	clipped, narrowed, invalid bool
}

func (p *linePage) addFile(ctx context.Context, search grep.Search, file grep.File) bool {
	skip := max(0, p.offset-p.seen)
	if p.seen += min(skip, file.Count); skip >= file.Count {
		return true
	}
	if skip > 0 { // only now is it known that the page starts inside this file
		search.Tree.Path, search.Limits.Skip, file.Hits = file.RealPath, skip, nil
		_, _ = search.Run(ctx, func(again grep.File) bool { file.Found = again.Found; return true }) // if it fails, the next page tries again
	}
	path, next := tool.OneLine(file.Path), 0
	for _, hit := range file.Hits {
		lines := linesOf(path, hit)
		for p.text.Len() == 0 && len(lines) > p.budget && len(hit) > 1 { // the match must show, if not all its context
			hit, p.narrowed = hit.Narrower(), true
			lines = linesOf(path, hit)
		}
		if search.Limits.Context > 0 && p.text.Len() > 0 && hit[0].Number != next {
			lines = "--\n" + lines
		}
		if !p.add(lines) {
			return false
		}
		next = hit[len(hit)-1].Number + 1
		for _, line := range hit {
			p.clipped, p.invalid = p.clipped || line.Clipped, p.invalid || !utf8.ValidString(line.Text)
		}
	}
	p.full = file.Count > skip+len(file.Hits)
	return !p.full
}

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
