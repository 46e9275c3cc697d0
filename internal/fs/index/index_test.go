package index

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

var must = testenv.Must

// withFiles runs a test on a fake clock that starts at the moment when the files a to d were written.
func withFiles(t *testing.T, test func(t *testing.T, dir *sandbox.Dir)) {
	root := t.TempDir()
	for name := range strings.FieldsSeq("a b c d") {
		must(t, os.WriteFile(filepath.Join(root, name), nil, 0o644))
	}
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: root}}})
	must(t, err)
	dir, err := box.OpenDir(".")
	must(t, err)
	defer dir.Close()
	if !Trusts(dir) {
		testenv.Missing(t, "needs TMPDIR on a file system whose ctime can be trusted")
	}
	first, err := dir.Stat("a")
	must(t, err)
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(first.ChangeTime))
		test(t, dir)
	})
}

// search tells the index of a search, and checks which files it knows once any build is over.
func search(t *testing.T, x *Index, dir *sandbox.Dir, cost int64, names, want string) {
	t.Helper()
	x.Searched(cost, func(b *Build) {
		for name := range strings.FieldsSeq(names) {
			b.Add(dir, name, func(*sandbox.File) (Summary, error) { return Summary{}, nil })
		}
	})
	synctest.Wait()
	var known []string
	for name := range strings.FieldsSeq("a b c d") {
		if _, ok := x.Lookup(dir, name); ok {
			known = append(known, name)
		}
	}
	if got := strings.Join(known, " "); got != want {
		t.Errorf("the index knows %q, want %q", got, want)
	}
}

func TestWhenFilesAreIndexed(t *testing.T) {
	withFiles(t, func(t *testing.T, dir *sandbox.Dir) {
		x := New(1 << 20)
		search(t, x, dir, minCost, "a b", "") // too new
		time.Sleep(restTime)
		search(t, x, dir, minCost-1, "a b", "") // too small a tree
		search(t, New(0), dir, minCost, "a b", "")
		search(t, x, dir, minCost, "a b", "a b")
		for range 2 {
			time.Sleep(idleTime - time.Second)
			search(t, x, dir, 0, "", "a b")
		}
		time.Sleep(idleTime + time.Second)
		search(t, x, dir, 0, "", "")
	})
}

func TestMemoryLimit(t *testing.T) {
	withFiles(t, func(t *testing.T, dir *sandbox.Dir) {
		x := New(5 * entrySize) // room for two
		time.Sleep(restTime)
		search(t, x, dir, minCost, "a b c", "a b")
		time.Sleep(restTime)
		search(t, x, dir, minCost, "b d", "b") // makes room for the tree now in use
		search(t, x, dir, minCost, "b d", "b d")
	})
}

func TestFileOpenForWritingIsLeftOut(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file is open for writing")
	}
	withFiles(t, func(t *testing.T, dir *sandbox.Dir) {
		writer, err := os.OpenFile(dir.Join("a"), os.O_RDWR, 0)
		must(t, err)
		defer writer.Close()
		time.Sleep(restTime)
		search(t, New(1<<20), dir, minCost, "a b", "b")
	})
}
