package change

import (
	"os"
	"slices"
	"testing"

	"github.com/mcptrio/mcptrio/internal/history"
)

// These tests hold on any disk. To try one that ignores case, such as FAT, point TMPDIR at it.

func (f *fixture) wantNames(folder string, want ...string) {
	f.Helper()
	var names []string
	for _, entry := range must(os.ReadDir(f.path(folder))) {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, want) {
		f.Errorf("%s holds %q, want %q", folder, names, want)
	}
}

func TestMoveThatChangesOnlyCase(t *testing.T) {
	f := newFixture(t, map[string]string{"Docs/Note.txt": "text"})
	check(f.Move(t.Context(), f.Request, "Docs/Note.txt", "Docs/NOTE.txt"))
	f.wantNames("Docs", "NOTE.txt")
	check(f.Move(t.Context(), f.Request, "Docs", "docs"))
	f.wantNames(".", "docs")
	must(f.undo(""))
	f.wantNames(".", "Docs")
	redo := must(f.undo(""))
	f.wantNames("Docs", "Note.txt")
	must(f.undo(redo))
	f.wantNames("Docs", "NOTE.txt")
	f.wantContent("Docs/NOTE.txt", "text")
}

func TestNamesThatDifferOnlyInCase(t *testing.T) {
	f := newFixture(t, map[string]string{"Docs/Note.txt": "text"})
	if _, err := os.Stat(f.path("Docs/NOTE.txt")); err != nil {
		check(os.WriteFile(f.path("Docs/NOTE.txt"), []byte("other"), 0o644))
		f.wantError(f.Move(t.Context(), f.Request, "Docs/Note.txt", "Docs/NOTE.txt"), "out of the way")
		f.wantContent("Docs/NOTE.txt", "other")
		return
	}
	f.wantError(second(f.Copy(t.Context(), f.Request, "Docs/Note.txt", "Docs/NOTE.txt")), "the source itself")
	check(f.Move(t.Context(), f.Request, "Docs/note.TXT", "DOCS/NOTE.txt"))
	f.wantNames("Docs", "NOTE.txt")
	must(f.undo(""))
	f.wantNames("Docs", "Note.txt")
	check(f.Move(t.Context(), f.Request, "Docs/Note.txt", "DOCS/other.txt"))
	f.wantNames("Docs", "other.txt")
}

func TestRecoveryOfAMoveThatChangesOnlyCase(t *testing.T) {
	f := newFixture(t, map[string]string{"Note.txt": "text"})
	check(f.Move(t.Context(), f.Request, "Note.txt", "NOTE.txt"))
	f.unfinish()
	f.restart(history.DefaultLimits)
	f.wantNames(".", "NOTE.txt")

	id := f.unfinish() // which shows that it was listed as finished
	check(os.Rename(f.path("NOTE.txt"), f.path(id+".txt")))
	f.restart(history.DefaultLimits)
	f.wantNames(".", "Note.txt")
}
