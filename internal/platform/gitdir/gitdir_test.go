package gitdir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestPointerFiles(t *testing.T) {
	base := t.TempDir()
	at := func(name string) string { return filepath.Join(base, name) }
	for name, content := range map[string]string{
		"main/.git/worktrees/t/commondir": "../..\n",
		"main/.git/worktrees/t/gitdir":    at("tree/.git") + "\n",
		"tree/.git":                       "gitdir: ../main/.git/worktrees/t\r\n",
		"absolute/.git":                   "gitdir: " + at("a b"),
		"empty/.git":                      "gitdir: \n",
		"other/.git":                      "../main/.git",
	} {
		testenv.Must(t, os.MkdirAll(filepath.Dir(at(name)), 0o755))
		testenv.Must(t, os.WriteFile(at(name), []byte(content), 0o644))
	}
	read := Reader(func(dir, name string) []byte {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		return content
	})
	for i, test := range []struct{ got, want string }{
		{read.Linked(at("tree")), at("main/.git/worktrees/t")},
		{read.Linked(at("absolute")), at("a b")},
		{read.Linked(at("main")), ""},
		{read.Linked(at("empty")), ""},
		{read.Linked(at("other")), ""},
		{read.Common(at("main/.git/worktrees/t")), at("main/.git")},
		{read.Common(at("main/.git")), at("main/.git")},
		{read.Backlink(at("main/.git/worktrees/t")), at("tree/.git")},
		{read.Backlink(at("main/.git")), ""},
		{WorkTreeAbove(at("tree/sub/file")), at("tree")},
		{WorkTreeAbove(at("tree")), WorkTreeAbove(at("none"))},
	} {
		if test.got != test.want {
			t.Errorf("%d: got %q, want %q", i, test.got, test.want)
		}
	}
}
