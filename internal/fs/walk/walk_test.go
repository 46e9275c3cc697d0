package walk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

var must = testenv.Must

// plant makes a tree of files, given by their slash-separated paths.
func plant(t *testing.T, files map[string]string) Tree {
	t.Helper()
	t.Setenv("XDG_CONFIG_HOME", t.TempDir()) // which has no ignore file
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, content := range files {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: root}}})
	must(t, err)
	return Tree{Box: box, Path: root, Workers: 4}
}

// visited returns the paths in the order of their reports, having checked that both walks see the same ones.
func visited(t *testing.T, tree Tree) (paths []string, skipped *Skipped) {
	t.Helper()
	skipped, err := tree.Parallel(t.Context(), func(f *Folder, e sandbox.DirEntry) Report {
		return func(*Skipped) bool { paths = append(paths, f.Join(e.Name)); return true }
	})
	must(t, err)
	var wide []string
	depth := 0
	_, err = tree.BreadthFirst(t.Context(), func(f *Folder) bool {
		if f.Depth < depth {
			t.Errorf("%s came after a deeper folder", f.Path)
		}
		depth = f.Depth
		for _, e := range f.Entries {
			wide = append(wide, f.Join(e.Name))
		}
		return true
	})
	must(t, err)
	wantPaths(t, slices.Sorted(slices.Values(wide)), slices.Sorted(slices.Values(paths))...)
	return paths, skipped
}

func wantPaths(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("paths (-want +got):\n%s", diff)
	}
}

func wideTree(t *testing.T) Tree {
	files := map[string]string{}
	for i := range 2500 {
		files[fmt.Sprintf("%s/f%d", []string{"a", "a/b", "a.b", "a/b/c", fmt.Sprint("d", i%40), "."}[i%6], i)] = ""
	}
	return plant(t, files)
}

func openFiles() int {
	entries, _ := os.ReadDir("/dev/fd")
	return len(entries)
}

func TestParallel(t *testing.T) {
	tree := wideTree(t)
	var want []string
	must(t, fs.WalkDir(os.DirFS(tree.Path), ".", func(path string, _ fs.DirEntry, err error) error {
		want = append(want, path)
		return err
	}))
	before := openFiles()

	t.Run("reports in path order", func(t *testing.T) {
		for _, tree.Workers = range []int{1, 2, 16} {
			got, _ := visited(t, tree)
			wantPaths(t, got, want[1:]...)
		}
	})
	t.Run("stops when told", func(t *testing.T) {
		var got []string
		_, err := tree.Parallel(t.Context(), func(f *Folder, e sandbox.DirEntry) Report {
			return func(*Skipped) bool { got = append(got, f.Join(e.Name)); return len(got) < 100 }
		})
		must(t, err)
		wantPaths(t, got, want[1:101]...)
	})
	t.Run("keeps what it has when cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		reports := 0
		_, err := tree.Parallel(ctx, func(*Folder, sandbox.DirEntry) Report {
			cancel()
			return func(*Skipped) bool { reports++; return true }
		})
		if !errors.Is(err, context.Canceled) || reports == 0 || reports > tree.Workers {
			t.Errorf("%d reports, error %v", reports, err)
		}
	})
	t.Run("hands a panic to the caller", func(t *testing.T) {
		defer func() {
			if cause := fmt.Sprint(recover()); !strings.Contains(cause, "boom") {
				t.Errorf("recovered %s", cause)
			}
		}()
		_, _ = tree.Parallel(t.Context(), func(*Folder, sandbox.DirEntry) Report { panic("boom") })
	})
	if after := openFiles(); after != before && runtime.GOOS == "linux" {
		t.Errorf("%d files were open before, and %d are now", before, after)
	}
}

func TestLeavesOutAndCounts(t *testing.T) {
	tree := plant(t, map[string]string{".git/HEAD": "", ".gitignore": "*.log\nout/\n", ".env": "", ".config/a": "", "a.log": "", "out/b": ""})
	_ = errors.Join(os.Symlink(".", filepath.Join(tree.Path, "loop")), os.Symlink(t.TempDir(), filepath.Join(tree.Path, "outside")))
	if _, err := os.Readlink(filepath.Join(tree.Path, "loop")); err != nil {
		testenv.Missing(t, "needs symbolic links: %v", err)
	}
	got, skipped := visited(t, tree)
	wantPaths(t, got, ".config", ".config/a", ".gitignore", "loop", "outside")
	wantPaths(t, skipped[Ignored].Examples, "a.log", "out")
	wantPaths(t, skipped[Git].Examples, ".git")
	if hidden := skipped[Hidden]; hidden.Count != 1 || hidden.Examples != nil {
		t.Errorf("hidden: %+v", hidden)
	}
	tree.IncludeIgnored = true
	got, _ = visited(t, tree)
	wantPaths(t, got, ".config", ".config/a", ".gitignore", "a.log", "loop", "out", "out/b", "outside")
}

func TestUnreadableFolder(t *testing.T) {
	tree := plant(t, map[string]string{"a/x": "", "b/y": ""})
	locked := filepath.Join(tree.Path, "a")
	must(t, os.Chmod(locked, 0))
	t.Cleanup(func() { _ = os.Chmod(locked, 0o755) })
	if _, err := os.ReadDir(locked); err == nil {
		t.Skip("this user can read any folder")
	}
	got, skipped := visited(t, tree)
	wantPaths(t, got, "a", "b", "b/y")
	wantPaths(t, skipped[Unreadable].Examples, "a")
}

func TestWhereRulesComeFrom(t *testing.T) {
	tree := plant(t, map[string]string{
		".gitignore": "*.log\n/src/gen\ndeps/\n", "src/a.log": "", "src/gen": "", "src/main": "", "deps/p/a.log": "", "deps/p/b": "",
		"logs/a.log": "", "other/.git/info/exclude": "x", "other/a.log": "", "other/x": "",
		"tree/.git": "gitdir: ../other/.git/worktrees/t\r\n", "other/.git/worktrees/t/commondir": "../..\n", "tree/x": "", "tree/y": "",
		"module/.git": "gitdir: ../other/.git/modules/m\n", "other/.git/modules/m/info/exclude": "y", "module/x": "", "module/y": "",
		"astray/.git": "gitdir: ../../elsewhere\n", "astray/x": "",
	})
	for start, want := range map[string][]string{
		"src":    {"main"},       // the rules above the start hold
		"deps/p": {"a.log", "b"}, // an ignored folder that is asked for is walked whole
		"logs":   {"a.log"},      // and so is one with nothing but ignored files
		"other":  {"a.log"},      // another repository has its own rules
		"tree":   {"y"},          // which its linked worktrees share
		"module": {"x"},          // and its submodules do not
		"astray": {"x"},
	} {
		tree.Path = start
		got, _ := visited(t, tree)
		wantPaths(t, got, want...)
	}
}

func TestRulesHoldWhenTypesHideTheirFiles(t *testing.T) {
	tree := plant(t, map[string]string{".gitignore": "a.go", "a.go": "", "b/.gitignore": "c.go", "b/c.go": "", "b/d.go": ""})
	var err error
	tree.Box, err = sandbox.New(sandbox.Policy{Roots: tree.Box.Roots(), Types: []string{"go"}, MaxFileSize: 1})
	must(t, err)
	got, _ := visited(t, tree)
	wantPaths(t, got, "b", "b/d.go")
}

func TestGlobs(t *testing.T) {
	tree := plant(t, map[string]string{"a.go": "", "src/b.go": "", "src/x/c.go": "", "src/x/Read[1].md": "", "cafe\u0301/d.ts": ""})
	for pattern, want := range map[string]string{
		"*.go": "a.go src/b.go src/x/c.go", "**/*.go": "a.go src/b.go src/x/c.go", "./*.go": "a.go", "/a.go": "a.go",
		"src/*.go": "src/b.go", "src/**/*.go": "src/b.go src/x/c.go", "src/x/**": "src/x src/x/Read[1].md src/x/c.go",
		"**/x/*.go": "src/x/c.go", "{src/x,café}/*.{go,ts}": "cafe\u0301/d.ts src/x/c.go", "café/*": "cafe\u0301/d.ts",
		"CAFÉ": "cafe\u0301", "read": "src/x/Read[1].md", `*\[1\].md`: "src/x/Read[1].md", "x/": "src/x", "d[1]": "src/x/Read[1].md", "*.GO": "a.go src/b.go src/x/c.go",
		"!*.*": "cafe\u0301 src src/x",
	} {
		var err error
		tree.Only, err = ParseSearch(pattern)
		must(t, err)
		var got []string
		_, err = tree.Parallel(t.Context(), func(f *Folder, e sandbox.DirEntry) Report {
			if !tree.Only.Match(f.Path, e.Name, e.Type.IsDir()) {
				return nil
			}
			return func(*Skipped) bool { got = append(got, f.Join(e.Name)); return true }
		})
		if must(t, err); strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
	for _, bad := range []string{"[a", "{a", strings.Repeat("{a,b}", 10), strings.Repeat("{*,*,*,*,*,*}", 4)} {
		if _, err := ParseGlob(bad); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}
