package change

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcptrio/mcptrio/internal/history"
)

// unfinish puts the latest change back among the pending, as if its process had died at the end of it.
func (f *fixture) unfinish() (id string) {
	id = f.changes()[0].ID
	f.Close()
	check(os.Rename(filepath.Join(f.state, "done", id), filepath.Join(f.state, "pending", id)))
	return id
}

func TestRecovery(t *testing.T) {
	for _, c := range []struct {
		name         string
		linked       bool   // b is rewritten in place
		left         string // in b at the crash; a has its new content
		wantA, wantB string
		wantState    string
	}{
		{name: "all taken", left: "new text", wantA: "new text", wantB: "new text", wantState: "done"},
		{name: "half taken", left: "old one", wantA: "old one", wantB: "old one"},
		{name: "changed since", left: "theirs", wantA: "old one", wantB: "theirs", wantState: "interrupted"},
		{name: "torn", linked: true, left: "new one", wantA: "old one", wantB: "old one"},
		{name: "torn at its new size", linked: true, left: "old one\x00", wantA: "old one", wantB: "old one"},
		{name: "torn, then changed", linked: true, left: "new ONE", wantA: "old one", wantB: "new ONE", wantState: "interrupted"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, map[string]string{"a": "old one", "b": "old one"})
			if c.linked {
				check(os.Link(f.path("b"), filepath.Join(t.TempDir(), "link")))
			}
			check(f.Rewrite(t.Context(), f.Request, []string{"a", "b"}, to("new text")))
			id := f.unfinish()
			check(os.WriteFile(f.path("b"), []byte(c.left), 0o644))
			check(os.WriteFile(f.path(".mcptrio-"+id+"-1.tmp"), []byte("new"), 0o600))

			f.restart(history.DefaultLimits)
			f.wantContent("a", c.wantA)
			f.wantContent("b", c.wantB)
			if entries := must(os.ReadDir(f.root)); len(entries) != 2 {
				t.Errorf("litter: %v", entries)
			}
			state := ""
			for _, record := range must(filepath.Glob(filepath.Join(f.state, "*", id))) {
				state = filepath.Base(filepath.Dir(record))
			}
			if state != c.wantState {
				t.Errorf("the record is in %q, want %q", state, c.wantState)
			}
		})
	}
}

func TestInterruptedChangeIsReportedUntilItIsPutRight(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "old", "b": "old", "c": "old"})
	check(f.Rewrite(t.Context(), f.Request, []string{"a", "b", "c"}, to("new")))
	id := f.unfinish()
	check(os.WriteFile(f.path("b"), []byte("new, and theirs"), 0o644))
	f.restart(history.DefaultLimits)
	check(f.write("a", "later"))

	found := must(f.Interruptions(f.Box))
	if len(found) != 1 || !slices.Equal(found[0].Left, []string{f.path("b")}) || !found[0].Restorable || !f.changes()[1].Interrupted {
		t.Fatalf("got %+v", found)
	}
	stranger := Request{Box: f.Box, Client: "stranger"}
	if told := [3]int{len(must(f.NewInterruptions(stranger))), len(must(f.NewInterruptions(f.Request))), len(must(f.NewInterruptions(f.Request)))}; told != [3]int{0, 1, 0} {
		t.Errorf("another client, its own, and its own again were told of %v", told)
	}

	f.wantError(second(f.undo(id)), "set force")
	_, redo, err := f.Undo(t.Context(), f.Request, id, true)
	check(err)
	f.wantContent("a", "later")
	f.wantContent("b", "old")
	check(f.write("b", "later"))
	if found := must(f.Interruptions(f.Box)); found != nil {
		t.Errorf("still reported: %+v", found)
	}
	must(f.undo(""))
	must(f.undo(redo))
	f.wantContent("b", "new, and theirs")
}

func TestInterruptedUndoDoesNotCountAsMade(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "old", "b": "old"})
	check(f.Rewrite(t.Context(), f.Request, []string{"a", "b"}, to("new")))
	must(f.undo(""))
	f.unfinish()
	check(os.WriteFile(f.path("b"), []byte("theirs"), 0o644))
	f.restart(history.DefaultLimits)
	f.wantContent("a", "new")
	if by := f.changes()[1].UndoneBy; by != "" {
		t.Errorf("the change counts as undone by %s", by)
	}
}

func TestRecoveryFindsTemporaryFilesInAMovedFolder(t *testing.T) {
	f := newFixture(t, map[string]string{"dir/a": "old", "other/b": ""})
	check(f.write("dir/a", "new"))
	id := f.unfinish()
	check(os.Rename(f.path("dir"), f.path("other/moved")))
	check(os.WriteFile(f.path("other/"+tempName(history.NewID(), 0)), []byte("of another change"), 0o600))
	want := treeOf(f.root)
	check(os.WriteFile(f.path("other/moved/"+tempName(id, 0)), []byte("new"), 0o600))
	f.restart(history.DefaultLimits)
	f.wantTree(want)
}

func TestRecoveryCutsAnUnfinishedAppend(t *testing.T) {
	f := newFixture(t, map[string]string{"log": "one\n"})
	check(f.Append(t.Context(), f.Request, "log", adding("two\n")))
	f.unfinish()
	check(os.Truncate(f.path("log"), 6))
	f.restart(history.DefaultLimits)
	f.wantContent("log", "one\n")
}

func TestRecoveryLeavesALiveProcessAlone(t *testing.T) {
	f := newFixture(t, map[string]string{"big": string(make([]byte, 1<<20))})
	other := NewEngine(history.NewStore(f.state, history.DefaultLimits), true)
	recoveries := 0
	f.Progress = func(int64, int64) { other.Recover(f.Box); recoveries++ }
	must(f.Copy(t.Context(), f.Request, "big", "copy"))
	if size := must(os.Stat(f.path("copy"))).Size(); size != 1<<20 || recoveries == 0 {
		t.Errorf("the copy has %d bytes after %d recoveries", size, recoveries)
	}
}
