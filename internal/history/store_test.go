package history

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func add(t *testing.T, store *Store, size int) (id string) {
	t.Helper()
	record, err := store.Begin(Change{ID: NewID()})
	if err != nil {
		t.Fatal(err)
	}
	defer record.Close()
	if _, err := record.Write(make([]byte, size)); err != nil || record.Seal(nil) != nil || record.Finish() != nil {
		t.Fatal("cannot write a record", err)
	}
	store.Close()
	return record.ID
}

func TestOldestRecordsArePruned(t *testing.T) {
	for name, limits := range map[string]Limits{
		"size":  {Bytes: 25_000, Records: 100, Age: 48 * time.Hour},
		"count": {Bytes: 1 << 20, Records: 2, Age: 48 * time.Hour},
		"age":   {Bytes: 1 << 20, Records: 10, Age: time.Hour},
	} {
		store := NewStore(t.TempDir(), limits)
		oldest, yesterday := add(t, store, 10_000), time.Now().Add(-24*time.Hour)
		if err := os.Chtimes(filepath.Join(store.dir, done, oldest), yesterday, yesterday); err != nil {
			t.Fatal(err)
		}
		want := []string{add(t, store, 10_000), add(t, store, 10_000)}
		slices.Reverse(want)
		if got, _ := store.ids(done); !slices.Equal(got, want) {
			t.Errorf("by %s: %v are left, want %v", name, got, want)
		}
	}
}

func TestRememberedChangesFollowTheStore(t *testing.T) {
	store := NewStore(t.TempDir(), DefaultLimits)
	listed := func() (ids []string) {
		if err := store.Changes(func(change Change) bool { ids = append(ids, change.ID); return true }); err != nil {
			t.Fatal(err)
		}
		return ids
	}
	pruned, kept := add(t, store, 1), add(t, store, 1)
	if listed(); len(store.changes) != 2 || os.Remove(filepath.Join(store.dir, done, pruned)) != nil {
		t.Fatalf("%d changes are remembered", len(store.changes))
	}
	if want := []string{add(t, NewStore(store.dir, DefaultLimits), 1), kept}; !slices.Equal(listed(), want) {
		t.Errorf("got %v, want %v", listed(), want)
	}
}

// format1 is a record as format 1 stores it. Every later version must read it.
const format1 = `{"format":1,"id":"0hxq3k2m1a7zz","time":"2027-01-02T15:04:05Z","tool":"write_file","process":"P","targets":[{"path":"/caf%E9 100%25","kind":"file"}]}
old
[{"target":0,"before":[{"kind":"file","size":3,"sum":"1","at":150,"attributes":{"mode":420,"uid":1,"gid":2,"modTime":"2027-01-01T00:00:00Z"}}],"after":[{"kind":"file","size":3,"sum":"2"}]}]
0000000000000000154
`

func stored(t *testing.T, content string) (*Record, error) {
	store := NewStore(t.TempDir(), DefaultLimits)
	if os.Mkdir(filepath.Join(store.dir, done), 0o700) != nil || os.WriteFile(filepath.Join(store.dir, done, "0hxq3k2m1a7zz"), []byte(content), 0o600) != nil {
		t.Fatal("cannot write a record")
	}
	record, err := store.Open("0hxq3k2m1a7zz")
	if err == nil {
		t.Cleanup(record.Close)
	}
	return record, err
}

func TestFormat1(t *testing.T) {
	record, err := stored(t, format1)
	if err != nil {
		t.Fatal(err)
	}
	steps, err := record.Steps()
	if err != nil {
		t.Fatal(err)
	}
	old, _ := io.ReadAll(record.Content(steps[0].Before[0]))
	if string(old) != "old" || record.Targets[0].Path != "/caf\xe9 100%" || steps[0].Before[0].Attributes.Mode != 0o644 {
		t.Errorf("got %q, %+v, %+v", old, record.Change, steps)
	}
	if _, err := stored(t, strings.Replace(format1, `"format":1`, `"format":2`, 1)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format: %v", err)
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(format1)
	f.Fuzz(func(t *testing.T, content string) {
		record, err := stored(t, content)
		if err != nil {
			return
		}
		steps, _ := record.Steps()
		for _, step := range steps {
			if step.Target < 0 || step.Target >= len(record.Targets) {
				t.Errorf("a step has target %d of %d", step.Target, len(record.Targets))
			}
		}
	})
}
