package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func TestLookAlikes(t *testing.T) {
	for typed, stored := range map[string]string{
		"Ana's.md":         "Ana’s.md",
		"Ana’s.md":         "Ana's.md",
		"2020-21/a b.md":   "2020–21/a\u2009b.md",
		"and so on....md":  "and so on….md",
		"report.md":        "\u200ereport\u200b.md",
		"Ana's/new/one.md": "Ana’s/new/one.md",
	} {
		top, _ := build(t, map[string]string{stored: "inside"})
		box := open(top, sandbox.Policy{})
		entry := must(box.Resolve(typed, sandbox.Write))
		if !entry.Exists || entry.Path != filepath.Join(top, stored) {
			t.Errorf("%q leads to %q, want %q", typed, entry.Path, stored)
		}
		exact := must(box.Resolve(typed, sandbox.Exact))
		if exact.Exists {
			t.Errorf("%q leads to %q, though it was to be exact", typed, exact.Path)
		}
		check(entry.Close())
		check(exact.Close())
	}
}

func TestLookAlikeOfARoot(t *testing.T) {
	top, _ := build(t, map[string]string{"Ana’s/file": "inside", "Bo’s/file": "inside", "Bo's/file": "outside"})
	box := open(filepath.Join(top, "Ana’s"), sandbox.Policy{Roots: []sandbox.Root{{Path: filepath.Join(top, "Bo’s")}}})
	if content, err := box.ReadFile(filepath.Join(top, "Ana's", "file")); string(content) != "inside" {
		t.Errorf("got %q, %v", content, err)
	}
	if _, err := box.ReadFile(filepath.Join(top, "Bo's", "file")); reasonOf(err) != sandbox.Outside {
		t.Errorf("another folder that exists: %v", err)
	}
}

func TestNoSpellingGetsRoundARule(t *testing.T) {
	top, _ := build(t, map[string]string{"Ana’s diary/a": "secret", "tax-2020/a": "secret", "read–only/a": "inside"})
	box := open(top, sandbox.Policy{
		Deny:  []string{"Ana's diary", "tax–2020/a"},
		Roots: []sandbox.Root{{Path: filepath.Join(top, "read–only"), ReadOnly: true}},
	})
	for path, want := range map[string]sandbox.Reason{
		"Ana’s diary/a": sandbox.Denied, "Ana's diary/a": sandbox.Denied, "tax-2020/a": sandbox.Denied, "read-only/a": sandbox.ReadOnly,
		"tax-2020./a": sandbox.Denied, ".git./hooks/a": sandbox.Protected, ".kube. /config": sandbox.Secret,
	} {
		if _, err := box.Resolve(filepath.Join(top, path), sandbox.Write); reasonOf(err) != want {
			t.Errorf("%s: got %v, want reason %d", path, err, want)
		}
	}
}

func TestAmbiguityNamesTheCandidates(t *testing.T) {
	top, _ := build(t, map[string]string{"a–b": "", "a—b": ""})
	_, err := open(top, sandbox.Policy{}).ReadFile("a-b")
	if err == nil || !strings.Contains(err.Error(), `["a\u2013b" "a\u2014b"]`) {
		t.Errorf("got %v", err)
	}
}

// TestShortNames meets real short names where the temporary folder is on FAT, or on NTFS that makes them.
// Elsewhere these are names of their own, which must lead to no other file.
func TestShortNames(t *testing.T) {
	top, _ := build(t, map[string]string{".env": "secret", ".git/hooks/a": "inside", ".kube/config": "secret", "frozen folder/a": "inside", "own~1.txt": "inside"})
	frozen := sandbox.Root{Path: filepath.Join(top, "frozen folder"), ReadOnly: true}
	box := open(top, sandbox.Policy{Roots: []sandbox.Root{frozen}})
	for _, name := range []string{"ENV~1", "env~1.", "GIT~1/hooks/a", "KUBE~1/config", "FROZEN~1/a", "frozen folder./a"} {
		path := filepath.Join(top, name)
		_, missing := os.Lstat(path)
		entry, err := box.Resolve(path, sandbox.Write)
		if (err == nil) != (missing != nil) {
			t.Errorf("%s: got %v, and the system says %v", name, err, missing)
		}
		if err == nil {
			check(entry.Close())
		}
	}
	if content, err := box.ReadFile(filepath.Join(top, "own~1.txt")); string(content) != "inside" {
		t.Errorf("a file's own name: got %q, %v", content, err)
	}
}
