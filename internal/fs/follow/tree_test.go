package follow

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFoldersInheritRulesFromAboveOnly(t *testing.T) {
	_, topic := newTopic(t)
	for dir, rules := range map[string]string{".": "/b/c/out\n", "a": "tmp\n", "a/c": "", "b/c": ""} {
		dir = filepath.Join(topic.Path, dir)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(rules), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	tree := &Tree{box: topic.Box, top: topic.Path}
	for _, c := range []struct {
		path string
		want bool
	}{{"a/c/tmp", false}, {"a/c/out", true}, {"b/c/tmp", true}, {"b/c/out", false}, {"tmp", true}, {"a/tmp", false}} {
		if got := tree.enters(filepath.Join(topic.Path, c.path)); got != c.want {
			t.Errorf("enters %s = %v", c.path, got)
		}
	}
	top := tree.latest.Load().parent
	if tree.rulesIn(filepath.Join(topic.Path, "b"), top).parent != top {
		t.Error("the top's rules were read again")
	}
}
