package follow

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

func newTopic(t *testing.T) (*Journals, Topic) {
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: t.TempDir()}}})
	if err != nil {
		t.Fatal(err)
	}
	js := new(Journals)
	t.Cleanup(js.Clear)
	return js, Topic{Source{box, watch.New(box, watch.Options{})}, "ann", box.Roots()[0].Path}
}

func now(t *testing.T, js *Journals, topic Topic) string {
	t.Helper()
	cursor, err := js.Now(t.Context(), topic)
	if err != nil {
		t.Fatal(err)
	}
	return cursor
}

func wantKnown(t *testing.T, js *Journals, topic Topic, cursor string, want bool) {
	t.Helper()
	_, err := js.Since(t.Context(), topic, cursor, 0, func(watch.Event) bool { return true })
	if want && err != nil || !want && !errors.Is(err, ErrTooOld) {
		t.Errorf("cursor %q of %s: got %v, want known = %v", cursor, topic.Owner, err, want)
	}
}

func TestCursorServesOnlyItsOwner(t *testing.T) {
	js, ann := newTopic(t)
	bob := ann
	bob.Owner = "bob"
	anns, bobs := now(t, js, ann), now(t, js, bob)
	wantKnown(t, js, ann, anns, true)
	wantKnown(t, js, bob, anns, false)
	for _, madeUp := range []string{"-", "x", anns + "9", anns[:len(anns)-1] + "-1", anns + "99999999999999999999"} {
		wantKnown(t, js, ann, madeUp, false)
	}

	// One owner's journals do not push out another's.
	for i := range maxJournals {
		other := ann
		other.Path = filepath.Join(ann.Path, fmt.Sprint(i))
		now(t, js, other)
	}
	wantKnown(t, js, ann, anns, false)
	wantKnown(t, js, bob, bobs, true)
	if js.Clear(); len(js.byID) != 0 {
		t.Errorf("%d journals are left", len(js.byID))
	}
}

func TestCursorFromBeforeWhatIsKeptIsTooOld(t *testing.T) {
	js, topic := newTopic(t)
	old := now(t, js, topic)
	var recent string
	for _, j := range js.byID {
		j.mu.Lock()
		j.events = make([]watch.Event, keptEvents*3/2)
		j.mu.Unlock()
		recent = j.cursor(j.end())
	}
	if err := os.Mkdir(filepath.Join(topic.Path, "d"), 0o755); err != nil {
		t.Fatal(err)
	}
	changes, err := js.Since(t.Context(), topic, recent, time.Minute, func(watch.Event) bool { return true })
	if err != nil || len(changes.Events) != 1 || changes.Events[0].Rel != "d" {
		t.Errorf("got %v, %v", changes, err)
	}
	wantKnown(t, js, topic, old, false)
}

func TestUnusedJournalExpires(t *testing.T) {
	js, topic := newTopic(t)
	cursor := now(t, js, topic)
	j := slices.Collect(maps.Values(js.byID))[0]
	j.expiry.Reset(0)
	if _, err := j.wait(t.Context(), 0, time.Minute, nil); !errors.Is(err, ErrTooOld) {
		t.Errorf("a wait got %v", err)
	}
	wantKnown(t, js, topic, cursor, false)
	if watched, polled := topic.Watcher.Usage(); watched+polled > 0 {
		t.Errorf("%d folders are still watched", watched+polled)
	}
}

func TestIgnoredFoldersAreCheckedWithoutWatches(t *testing.T) {
	js, topic := newTopic(t)
	dependencies := filepath.Join(topic.Path, "node_modules")
	for i := range maxPerDependencies + 1 {
		testenv.Must(t, os.MkdirAll(filepath.Join(dependencies, fmt.Sprint(i)), 0o755))
	}
	cursor := now(t, js, topic)
	if watched, polled := topic.Watcher.Usage(); watched+polled != 1 {
		t.Errorf("%d folders are watched", watched+polled)
	}
	changes, err := js.Since(t.Context(), topic, cursor, 0, func(watch.Event) bool { return true })
	if err != nil || len(changes.Events) != 0 || !slices.Equal(changes.Unchecked, []string{"node_modules/"}) {
		t.Errorf("before the change: %v, %v", changes, err)
	}
	time.AfterFunc(100*time.Millisecond, func() { _ = os.Mkdir(filepath.Join(dependencies, "new"), 0o755) })
	changes, err = js.Since(t.Context(), topic, cursor, time.Minute, func(watch.Event) bool { return true })
	if err != nil || len(changes.Events) != 1 || !IsInIgnored(changes.Events[0]) {
		t.Errorf("after the change: %v, %v", changes, err)
	}
}
