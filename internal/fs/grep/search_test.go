package grep

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/fs/index"
	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func TestIndexIsNeverStale(t *testing.T) {
	const count = 4200 // just enough to be worth an index
	root := t.TempDir()
	path := func(i int) string { return filepath.Join(root, fmt.Sprintf("%04d", i)) }
	for i := range count - 1 {
		must(t, os.WriteFile(path(i), fmt.Appendf(nil, "old words %04d\n", i), 0o644))
	}
	must(t, os.WriteFile(path(count-1), []byte("old words\x00"), 0o644))
	must(t, os.WriteFile(path(3), []byte("Herr M\xfcller"), 0o644))
	must(t, os.WriteFile(path(4), []byte("M\x00\xfc\x00l\x00l\x00e\x00r\x00"), 0o644))
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: root}}})
	must(t, err)
	dir, err := box.OpenDir(".")
	must(t, err)
	defer dir.Close()
	if !index.Trusts(dir) {
		testenv.Missing(t, "needs TMPDIR on a file system whose ctime can be trusted")
	}
	listings := index.NewListings(128e6)
	find := func(x *index.Index, text string) string {
		pattern, err := Compile(text, true, false)
		must(t, err)
		var paths []string
		skipped, err := Search{Tree: walk.Tree{Box: box, Listings: listings}, Pattern: pattern, Index: x}.Run(t.Context(), func(f File) bool {
			paths = append(paths, f.Path)
			return true
		})
		must(t, err)
		return fmt.Sprint(paths, skipped[walk.Binary].Examples, skipped[walk.NotUTF8].Examples)
	}
	time.Sleep(index.SettleTime + 100*time.Millisecond)

	x := index.New(128e6)
	unindexed := find(x, "words 0007")
	for i, deadline := 0, time.Now().Add(time.Minute); i < count; {
		if _, indexed := x.Lookup(dir, filepath.Base(path(i))); indexed {
			i++
		} else if time.Sleep(5 * time.Millisecond); time.Now().After(deadline) {
			t.Fatalf("only %d files were indexed", i)
		}
	}
	if summary, _ := x.Lookup(dir, "0001"); summary.MayHold(index.NewQuery([][]string{{"new things"}})) {
		t.Fatal("the index rules nothing out, so this test would prove nothing")
	}
	if indexed := find(x, "words 0007"); indexed != unindexed || indexed != "[0007] [0004 4199] []" {
		t.Errorf("got %s with the index and %s without", indexed, unindexed)
	}
	if got := find(x, "Müller"); got != "[] [4199] [0003 0004]" {
		t.Errorf("in files that are not UTF-8: %s", got)
	}

	info, err := os.Stat(path(1))
	must(t, err)
	sameSize := []byte("new things" + strings.Repeat(" ", int(info.Size())-len("new things")))
	must(t, os.WriteFile(path(1), sameSize, 0o644)) // rewritten in place
	must(t, os.Chtimes(path(1), info.ModTime(), info.ModTime()))
	must(t, os.Remove(path(2))) // made again, very likely with the same inode
	must(t, os.WriteFile(path(2), sameSize, 0o644))
	must(t, os.WriteFile(path(count-1), sameSize, 0o644)) // no longer binary
	must(t, os.WriteFile(path(count), sameSize, 0o644))
	if got := find(x, "new things"); got != "[0001 0002 4199 4200] [0004] []" {
		t.Errorf("after the changes: %s", got)
	}
}
