package sandbox_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// project returns a sandbox on a new folder with a few files, and that folder.
func project(t *testing.T, policy sandbox.Policy) (*sandbox.Sandbox, string) {
	t.Helper()
	dir := t.TempDir()
	testenv.Must(t, os.CopyFS(dir, fstest.MapFS{
		"a.txt": {Data: []byte("a")}, "~": {Data: []byte("tilde")}, "docs/b.md": {Data: []byte("bb")}, "docs/deep/empty": {},
		".env": {Data: []byte("KEY=1")}, ".mcp.json": {Data: []byte("{}")},
	}))
	policy.Roots = []sandbox.Root{{Path: dir}}
	box, err := sandbox.New(policy)
	testenv.Must(t, err)
	return box, dir
}

func wantRefusal(t *testing.T, err error, reason sandbox.Reason) {
	t.Helper()
	if refusal, ok := errors.AsType[*sandbox.Refusal](err); !ok || refusal.Reason != reason {
		t.Errorf("got %v, want a refusal for reason %d", err, reason)
	}
}

func TestFSBehavesAsAFileSystem(t *testing.T) {
	box, dir := project(t, sandbox.Policy{})
	if runtime.GOOS != "windows" {
		testenv.Must(t, os.Symlink("docs/b.md", filepath.Join(dir, "link")))
	}
	if err := fstest.TestFS(box.FS(), "a.txt", "~", "docs/b.md", "docs/deep/empty"); err != nil {
		t.Error(err)
	}
}

func TestFSKeepsToThePolicy(t *testing.T) {
	box, dir := project(t, sandbox.Policy{})
	if hidden, err := fs.Glob(box.FS(), ".env*"); err != nil || hidden != nil {
		t.Errorf("listed %v, %v", hidden, err)
	}
	_, err := box.FS().Open(".env")
	wantRefusal(t, err, sandbox.Secret)
	if _, err := fs.ReadFile(box.FS(), "../a.txt"); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("a path that climbs gave %v", err)
	}
	if _, err := fs.Stat(box.FS(), "docs/missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if runtime.GOOS != "windows" {
		testenv.Must(t, os.Symlink(t.TempDir(), filepath.Join(dir, "out")))
		_, err = fs.ReadDir(box.FS(), "out")
		wantRefusal(t, err, sandbox.Outside)
	}
}

func TestZeroSandboxAllowsNothing(t *testing.T) {
	var box sandbox.Sandbox
	_, readErr := box.ReadFile("go.mod")
	_, openErr := box.FS().Open(".")
	if readErr == nil || openErr == nil || box.WriteFile("new.txt", nil, 0o600) == nil {
		t.Error("a sandbox with no roots let something through")
	}
}

func TestWriteFileCreatesAndReplaces(t *testing.T) {
	box, dir := project(t, sandbox.Policy{})
	testenv.Must(t, os.Chmod(filepath.Join(dir, "a.txt"), 0o750))
	for name, mode := range map[string]fs.FileMode{"a.txt": 0o750, "docs/new.md": 0o600} {
		testenv.Must(t, box.WriteFile(name, []byte("new"), 0o600))
		content, err := os.ReadFile(filepath.Join(dir, name))
		testenv.Must(t, err)
		info, err := os.Stat(filepath.Join(dir, name))
		testenv.Must(t, err)
		if string(content) != "new" || runtime.GOOS != "windows" && info.Mode() != mode {
			t.Errorf("%s holds %q with mode %v", name, content, info.Mode())
		}
	}
}

func TestWriteFileThatFailsChangesNothing(t *testing.T) {
	box, dir := project(t, sandbox.Policy{MaxFileSize: 4, Types: []string{"txt", "json", "env"}})
	before, err := os.ReadDir(dir)
	testenv.Must(t, err)
	wantRefusal(t, box.WriteFile(".env", nil, 0o600), sandbox.Secret)
	wantRefusal(t, box.WriteFile(".mcp.json", nil, 0o600), sandbox.Protected)
	wantRefusal(t, box.WriteFile("../out.txt", nil, 0o600), sandbox.Outside)
	wantRefusal(t, box.WriteFile("new.exe", nil, 0o600), sandbox.WrongType)
	wantRefusal(t, box.WriteFile("a.txt", []byte("too long"), 0o600), sandbox.TooLarge)
	if err := box.WriteFile("missing/a.txt", nil, 0o600); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder gave %v", err)
	}
	if err := box.WriteFile("docs", nil, 0o600); !errors.Is(err, sandbox.ErrIsDir) {
		t.Errorf("a folder gave %v", err)
	}
	if after, err := os.ReadDir(dir); err != nil || len(after) != len(before) {
		t.Errorf("the folder now holds %v, %v", after, err)
	}
}
