package index

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// listed returns the names in a folder, and whether they came from memory.
func listed(t *testing.T, l *Listings, box *sandbox.Sandbox, path string) (names string, remembered bool) {
	t.Helper()
	dir, err := box.OpenDir(path)
	must(t, err)
	defer dir.Close()
	known := l.folders[folderKey{box, dir.Path()}]
	listing, err := l.List(box, dir)
	must(t, err)
	for _, entry := range listing.Entries {
		names += " " + entry.Name
	}
	return strings.TrimSpace(names), known != nil && len(known.listing.Entries) > 0 && &known.listing.Entries[0] == &listing.Entries[0]
}

func boxOn(t *testing.T, root string, deny ...string) *sandbox.Sandbox {
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: root}}, Deny: deny})
	must(t, err)
	return box
}

func TestListingsAreNeverStale(t *testing.T) {
	for want, change := range map[string]func(root string) error{
		"a b c d e": func(root string) error { return os.Mkdir(filepath.Join(root, "e"), 0o755) },
		"a b c":     func(root string) error { return os.Remove(filepath.Join(root, "d")) },
		"a b c x":   func(root string) error { return os.Rename(filepath.Join(root, "d"), filepath.Join(root, "x")) },
	} {
		withFiles(t, func(t *testing.T, dir *sandbox.Dir) {
			l, box := NewListings(1e6), boxOn(t, dir.Path())
			expect := func(want string, fromMemory bool) {
				t.Helper()
				if names, remembered := listed(t, l, box, "."); names != want || remembered != fromMemory {
					t.Fatalf("listed %q, from memory: %v", names, remembered)
				}
			}
			expect("a b c d", false)
			expect("a b c d", false) // it is too new
			time.Sleep(2 * SettleTime)
			expect("a b c d", false)
			expect("a b c d", true)

			before, err := dir.Stat(".")
			must(t, err)
			must(t, change(dir.Path()))
			for now := before; now.ChangeTime.Equal(before.ChangeTime); now, _ = dir.Stat(".") { // only the fake clock has moved on
				must(t, os.Chtimes(dir.Path(), before.AccessTime, before.ModTime)) // as rsync and tar do
			}
			expect(want, false)

			time.Sleep(idleTime)
			if synctest.Wait(); l.folders != nil {
				t.Error("idle listings were kept")
			}
		})
	}
}

func TestListingsFollowEachPolicy(t *testing.T) {
	withFiles(t, func(t *testing.T, dir *sandbox.Dir) {
		l, open, strict := NewListings(1e6), boxOn(t, dir.Path()), boxOn(t, dir.Path(), "b")
		time.Sleep(2 * SettleTime)
		for range 2 {
			all, _ := listed(t, l, open, ".")
			if some, _ := listed(t, l, strict, "."); all != "a b c d" || some != "a c d" {
				t.Errorf("listed %q and %q", all, some)
			}
		}
	})
}

func TestListingsKeepToTheirMemory(t *testing.T) {
	withFiles(t, func(t *testing.T, dir *sandbox.Dir) {
		l := NewListings(20_000)
		time.Sleep(2 * SettleTime)
		for range 50 {
			box := boxOn(t, dir.Path())
			listed(t, l, box, ".")
			if _, remembered := listed(t, l, box, "."); !remembered || l.size > l.limit {
				t.Fatalf("%d bytes of %d; the latest is remembered: %v", l.size, l.limit, remembered)
			}
		}
		if len(l.folders) >= 50 {
			t.Error("nothing was forgotten")
		}
	})
}
