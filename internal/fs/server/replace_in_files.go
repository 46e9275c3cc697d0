package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/mcptrio/mcptrio/internal/fs/edit"
	"github.com/mcptrio/mcptrio/internal/fs/grep"
	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/internal/history/change"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type replaceInFilesArgs struct {
	Path string `json:"path"`
	contentQuery
	Replacement string `json:"replacement" doc:"With $1, ${name} and $$, unless literal"`
	DryRun      bool   `json:"dryRun,omitempty"`
}

func (a replaceInFilesArgs) targets() []target { return []target{{path: a.Path}} }

func (s *server) replaceInFilesTool() tool.Tool {
	return newChangeTool(s, tool.Spec{
		Name:        "replace_in_files",
		Title:       "Replace in files",
		Description: "Replace every match that grep_files would find, and return the diff. All files or none, as one change.",
		Hints:       tool.Hints{Destructive: true},
	}, s.replaceInFiles)
}

// maxReplacedFiles keeps the folders that one change holds open within what every system allows.
const maxReplacedFiles = 5000

var errTooSlow = errors.New("not all matches were found within the time limit, so nothing was changed. Narrow path or glob, or simplify the pattern")

func (s *server) replaceInFiles(ctx context.Context, r request, args replaceInFilesArgs) (tool.Result, error) {
	search, err := s.newSearch(r, args.Path, args.contentQuery)
	if err != nil {
		return tool.Result{}, err
	}
	matching, cancel := context.WithTimeout(ctx, searchTimeout) // Writing the files is not bound by it.
	defer cancel()
	replacer, err := grep.NewReplacer(matching, search.Pattern, args.Replacement, args.Literal)
	if err != nil {
		return tool.Result{}, err
	}
	paths, skipped, err := filesToReplace(matching, search)
	if err != nil || paths == nil {
		return r.withSkipped(tool.Result{Text: noMatches}, skipped, err)
	}

	job := replaceJob{request: r, replacer: replacer, search: &search, files: map[string]replacedFile{}}
	if args.DryRun {
		for i := 0; i < len(paths) && err == nil; i++ {
			err = change.Preview(r.box, paths[i], job.rewrite)
		}
	} else {
		err = s.engine.Rewrite(ctx, r.change(), paths, job.rewrite)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return tool.Result{}, errTooSlow
	}
	if err != nil {
		return tool.Result{}, fmt.Errorf("%w\nreplace_in_files changes all files or none. To leave files out, narrow path or pass glob=!NAME.", explain(err))
	}
	return r.withSkipped(job.result(paths, args.DryRun), skipped, nil)
}

// filesToReplace fails unless it finds all the files, since some of them would be half a refactoring.
func filesToReplace(ctx context.Context, search grep.Search) (paths []string, skipped *walk.Skipped, err error) {
	search.Limits.Count = math.MaxInt // Bytes that are not UTF-8 may follow the first match.
	skipped, err = search.Run(ctx, func(file grep.File) bool {
		paths = append(paths, file.RealPath)
		return len(paths) <= maxReplacedFiles
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = errTooSlow
	case len(paths) > maxReplacedFiles:
		err = fmt.Errorf("more than %d files match, which is the limit, so nothing was changed. Narrow path or glob", maxReplacedFiles)
	case skipped != nil && skipped[walk.Failed].Count > 0:
		err = fmt.Errorf("%.200q was %s, so nothing was changed. Try again, or narrow path", skipped[walk.Failed].Examples[0], skipLabels[walk.Failed])
	case skipped != nil && skipped[walk.NotUTF8].Count > 0:
		files := skipped[walk.NotUTF8]
		err = fmt.Errorf("nothing was changed, since files that are not UTF-8 may hold matches%s. Pass their encoding, such as windows-1252, gbk or utf-16le; UTF-8 files are still read as UTF-8. Or leave them out with path or glob",
			examples(files.Examples, files.Count, math.MaxInt))
	}
	return paths, skipped, err
}

// A replaceJob gives the engine each file's new content, and keeps what the answer will say of it.
type replaceJob struct {
	request
	replacer *grep.Replacer
	search   *grep.Search
	files    map[string]replacedFile // by path, since a file that changes meanwhile is done again
	diffSize int
}

type replacedFile struct {
	matches int
	diff    edit.Diff // empty once the reply is full
}

// rewrite is the job's [change.Rewriter].
func (j *replaceJob) rewrite(path string, old []byte) ([]byte, error) {
	if err := checkNotDocument(path, old); err != nil { // It may have become one since the search.
		return nil, err
	}
	edited, matches, err := j.apply(old)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", tool.OneLine(path), err)
	}
	j.diffSize -= len(j.files[path].diff.Text)
	delete(j.files, path)
	if edited.Changed() {
		file := replacedFile{matches: matches}
		if j.diffSize < j.Budget() {
			file.diff = edited.Diff(tool.OneLine(path), j.Budget())
		}
		j.files[path] = file
		j.diffSize += len(file.diff.Text)
	}
	return edited.Content, nil
}

func (j *replaceJob) apply(old []byte) (edited edit.Result, matches int, err error) {
	file, err := edit.Open(old, j.search.EncodingOf(bytes.NewReader(old), int64(len(old))))
	if err != nil {
		return edited, 0, err
	}
	splices, err := j.replacer.Splices(file.Text(), j.box.MaxFileSize())
	if err != nil {
		return edited, 0, err
	}
	if err := file.Splice(splices); err != nil {
		return edited, 0, err
	}
	edited, err = file.Result()
	return edited, len(splices), err
}

// result joins the diffs that fit the reply, and counts all the matches.
func (j *replaceJob) result(paths []string, dryRun bool) tool.Result {
	if len(j.files) == 0 {
		return tool.Result{Text: "The replacement changes nothing."}
	}
	var diff strings.Builder
	matches, shown, omitted := 0, 0, 0
	for _, path := range paths {
		file := j.files[path]
		matches += file.matches
		if file.diff.Text != "" && (shown == 0 || diff.Len()+len(file.diff.Text) <= j.Budget()*3/4) {
			diff.WriteString(file.diff.Text)
			shown++
			omitted += file.diff.Omitted
		}
	}
	result := j.diffResult(edit.Diff{Text: diff.String(), Omitted: omitted}, dryRun)
	result.Notef("Matches: %d. Files: %d.", matches, len(j.files))
	if shown < len(j.files) {
		result.Notef("The diff has room for %d of those files.", shown)
	}
	return result
}
