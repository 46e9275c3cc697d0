package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

var homeWithCredentials = files{
	".kube/config":          "token: hunter2x\n",
	".npmrc":                "//npm.example/:_authToken=hunter2x\n",
	".codex/auth.json":      "hunter2x\n",
	".netrc.bak":            "password hunter2x\n",
	"prod.env":              "KEY=hunter2x\n",
	"app/.npmrc":            "engine-strict=true\n",
	"app/.env/bin/activate": "deactivate\n",
}

func TestCredentialsAreHidden(t *testing.T) {
	dir := tree(t, homeWithCredentials)
	c := connect(t, modern, command(t, "mcp-fs", dir))
	c.fails("read_text_file", args{"path": ".kube/config"}, "--allow '.kube/config'")
	c.fails("move_file", args{"source": ".kube", "destination": "kube"}, "cannot be moved")
	wantEqual(t, c.ok("grep_files", args{"pattern": "hunter2|engine"}).text, "app/.npmrc:1:engine-strict=true")

	c.ok("delete_file", args{"path": "app", "recursive": true})
	c.ok("undo", args{})
	wantEqual(t, contentOf(t, dir, "app/.env/bin/activate"), "deactivate\n")
}

func TestFolderNamedLikeACredentialFileCanBeRestored(t *testing.T) {
	dir := tree(t, files{"tests/Login data/cases.csv": "a,b\n"})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	c.ok("delete_file", args{"path": "tests/Login data", "recursive": true})
	c.ok("undo", args{})
	wantContains(t, c.ok("read_text_file", args{"path": "tests/Login data/cases.csv"}).text, "a,b")
}

func TestCredentialsAreHiddenFromCommands(t *testing.T) {
	needNamespaces(t)
	s := startShell(t, tree(t, homeWithCredentials))
	wantEqual(t, s.succeeds("grep -rhs hunter2 .; cat app/.npmrc app/.env/bin/activate"), "engine-strict=true\ndeactivate\n")
}

func TestTokenAddedToAProjectFileIsHiddenFromTheNextCommand(t *testing.T) {
	needNamespaces(t)
	dir := tree(t, files{"app/.npmrc": "engine-strict=true\n", ".mcp.json": "{}\n"})
	s := startShell(t, dir)
	wantEqual(t, s.succeeds("cat app/.npmrc .mcp.json"), "engine-strict=true\n{}\n")
	must(t, os.WriteFile(filepath.Join(dir, "app/.npmrc"), []byte("//npm.example/:_authToken=hunter2x\n"), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, ".mcp.json"), []byte(`{"env": {"API_KEY": "hunter2x"}}`), 0o644))
	wantEqual(t, s.succeeds("cat app/.npmrc .mcp.json; true"), "")
}

func TestLookAlikeNameHasNoTwin(t *testing.T) {
	dir := tree(t, files{"Ana’s.md": "old"})
	wantOnly := func(name string) {
		t.Helper()
		entries, err := os.ReadDir(dir)
		if err != nil || len(entries) != 1 {
			t.Fatalf("the folder holds %v (%v)", entries, err)
		}
		wantEqual(t, entries[0].Name(), name)
		wantEqual(t, contentOf(t, filepath.Join(dir, name)), "new")
	}
	c := connect(t, modern, command(t, "mcp-fs", dir))
	c.ok("write_file", args{"path": "Ana's.md", "content": "new"})
	wantOnly("Ana’s.md")
	c.ok("move_file", args{"source": "Ana’s.md", "destination": "Ana's.md"})
	wantOnly("Ana's.md")
	c.ok("undo", args{})
	wantOnly("Ana’s.md")
}
