package sandbox_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func open(top string, policy sandbox.Policy) *sandbox.Sandbox {
	policy.Roots = append(policy.Roots, sandbox.Root{Path: top})
	return must(sandbox.New(policy))
}

func TestTypesAndSize(t *testing.T) {
	top, _ := build(t, map[string]string{"src/a.GO": "12345", "src/Makefile": "", "src/a.cargo": "", "src/big.go": "123456"})
	box := open(top, sandbox.Policy{Types: []string{".go", "Makefile"}, MaxFileSize: 5})
	for path, want := range map[string]sandbox.Reason{"src/a.GO": allowed, "src/Makefile": allowed, "src/a.cargo": sandbox.WrongType, "src/big.go": sandbox.TooLarge} {
		if _, err := box.ReadFile(path); reasonOf(err) != want {
			t.Errorf("%s: got %v, want reason %d", path, err, want)
		}
	}
	dir := must(box.OpenDir("src"))
	defer dir.Close()
	if _, err := dir.Create("new.txt", 0o644); reasonOf(err) != sandbox.WrongType {
		t.Errorf("creating new.txt: %v", err)
	}
	if err := dir.Rename("a.GO", dir, "a.sh", sandbox.NoReplace); reasonOf(err) != sandbox.WrongType {
		t.Errorf("renaming to a.sh: %v", err)
	}
	if hidden := must(dir.List()).Hidden; len(hidden) != 1 {
		t.Errorf("hidden: %v", hidden)
	}
}

func TestHomeFolder(t *testing.T) {
	top, hasLinks := build(t, map[string]string{".zshrc": "", ".bashrc": "->dotfiles/bashrc", "dotfiles/bashrc": "", "project/.zshrc": ""})
	setHome(t, top)
	want := map[string]sandbox.Reason{"~/.zshrc": sandbox.Protected, "~/.profile": sandbox.Protected, "~/project/.zshrc": allowed}
	if hasLinks {
		want["dotfiles/bashrc"] = sandbox.Protected
	}
	box := open("~", sandbox.Policy{})
	for path, reason := range want {
		if err := try(box, path, sandbox.Write, func(*sandbox.Dir, string) error { return nil }); reasonOf(err) != reason {
			t.Errorf("%s: got %v, want reason %d", path, err, reason)
		}
	}
}

func TestDenyRulesThatStartWithASlash(t *testing.T) {
	top, hasLinks := build(t, map[string]string{"secrets/a": "", "sub/secrets/a": "", "store/a": "", "keys": "->store"})
	box := open(top, sandbox.Policy{Deny: []string{"/secrets/", filepath.Join(top, "keys", "**")}})
	for path, denied := range map[string]bool{"secrets/a": true, "sub/secrets/a": false, "store/a": hasLinks} {
		if _, err := box.ReadFile(path); (reasonOf(err) == sandbox.Denied) != denied {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestRootIsTheWholeDisk(t *testing.T) {
	top, _ := build(t, map[string]string{"file": "inside", ".env": "secret"})
	box := open(filepath.VolumeName(top)+string(filepath.Separator), sandbox.Policy{})
	if content, err := box.ReadFile(filepath.Join(top, "file")); string(content) != "inside" {
		t.Errorf("got %q, %v", content, err)
	}
	if _, err := box.ReadFile(filepath.Join(top, ".env")); reasonOf(err) != sandbox.Secret {
		t.Errorf(".env: %v", err)
	}
}

func TestRootThatIsRemovedAndMadeAgain(t *testing.T) {
	top, _ := build(t, map[string]string{"root/file": "old", "next/file": "new"})
	root := filepath.Join(top, "root")
	box := open(root, sandbox.Policy{})
	check(os.RemoveAll(root))
	if _, err := box.ReadFile("file"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no root: %v", err)
	}
	check(os.Rename(filepath.Join(top, "next"), root))
	if content, err := box.ReadFile("file"); string(content) != "new" {
		t.Errorf("got %q, %v", content, err)
	}
}

func TestURILeadsBack(t *testing.T) {
	const name = "中文 50%41 #1+é.txt"
	top, _ := build(t, map[string]string{name: "inside"})
	if content, err := open(top, sandbox.Policy{}).ReadFile(sandbox.URI(filepath.Join(top, name))); string(content) != "inside" {
		t.Errorf("got %q, %v", content, err)
	}
}

func FuzzResolve(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout.path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		top, _ := build(t, world)
		if content, _ := worldSandbox(t, top).ReadFile(strings.ReplaceAll(path, "$", top)); string(content) == "secret" {
			t.Errorf("%q leads to a secret", path)
		}
	})
}
