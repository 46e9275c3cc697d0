package server

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/internal/fs/index"
	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

func TestSearchesThatRunOutOfTime(t *testing.T) {
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "folder"), 0o755); err != nil {
		t.Fatal(err)
	}
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: root}}})
	if err != nil {
		t.Fatal(err)
	}
	s, r := &server{index: index.New(0)}, request{Call: &tool.Call{MaxOutput: tool.DefaultMaxOutput}, box: box}
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	wantIncomplete := func(result tool.Result, err error) {
		t.Helper()
		if err != nil || !strings.Contains(strings.Join(result.Notes, "\n"), "Incomplete") {
			t.Errorf("got %v, %v", result, err)
		}
	}
	query := contentQuery{Pattern: "x"}
	wantIncomplete(searchFiles(late, r, searchFilesArgs{Pattern: "x"}))
	wantIncomplete(directoryTree(late, r, directoryTreeArgs{}))
	wantIncomplete(s.grepFiles(late, r, grepFilesArgs{contentQuery: query}))
	if _, err := s.replaceInFiles(late, r, replaceInFilesArgs{contentQuery: query}); !errors.Is(err, errTooSlow) {
		t.Errorf("replace_in_files: got %v", err)
	}
}

func TestNotesLeaveAFullPageWhole(t *testing.T) {
	r := request{Call: &tool.Call{MaxOutput: tool.DefaultMaxOutput}}
	skipped := new(walk.Skipped)
	for reason := range skipped {
		skipped.Add(walk.Reason(reason), strings.Repeat("x", exampleBytes))
	}
	result, err := r.withSkipped(tool.Result{Text: strings.Repeat("x", r.Budget())}, skipped, nil)
	if notes := strings.Join(result.Notes, "\n"); err != nil || !strings.Contains(notes, "1 binary") || len(result.Text+notes) > r.MaxOutput {
		t.Errorf("%d bytes of notes: %s, %v", len(notes), notes, err)
	}
}
