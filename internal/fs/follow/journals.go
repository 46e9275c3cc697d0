package follow

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/pkg/watch"
)

const (
	// maxJournals bounds each owner's journals. One more ends the one that was used longest ago.
	maxJournals = 64
	// journalTTL is how long a journal is kept after its last use.
	journalTTL = 2 * time.Hour
)

// ErrTooOld is the error for a cursor whose changes are not all known.
var ErrTooOld = errors.New("the cursor is too old, or comes from another run of the server")

// A Topic is what a journal records, and for whom.
type Topic struct {
	Source
	Owner string
	Path  string // real
}

// Journals remember changes, so that a client can ask what happened since a cursor.
// The zero value is ready, and is safe for concurrent use. A journal starts with the first
// [Journals.Now] on its topic, and ends when it goes unused, is pushed out, or at [Journals.Clear].
//
// A cursor is a journal's random id and a position. Reading does not change a journal, so a cursor
// can be used again. A cursor of another owner or process gives [ErrTooOld].
type Journals struct {
	mu   sync.Mutex
	byID map[string]*journal
}

func (j *journal) cursor(number int) string { return j.id + "-" + strconv.Itoa(number) }

// Now returns a cursor for this moment, and starts the topic's journal if there is none.
func (js *Journals) Now(ctx context.Context, topic Topic) (string, error) {
	tree, err := topic.Tree(ctx, topic.Path) // This is quick if a journal watches these folders already.
	if err != nil {
		return "", err
	}
	j := js.journalOf(topic, tree)
	j.checkIgnored(ctx)
	return j.cursor(j.end()), ctx.Err()
}

// journalOf returns the topic's journal. It starts one on tree if there is none, and otherwise closes tree.
func (js *Journals) journalOf(topic Topic, tree *Tree) *journal {
	js.mu.Lock()
	defer js.mu.Unlock()
	var owned []*journal
	for _, j := range js.byID {
		if j.Topic == topic {
			tree.Close()
			j.touch()
			return j
		}
		if j.Owner == topic.Owner {
			owned = append(owned, j)
		}
	}
	if len(owned) >= maxJournals {
		js.remove(slices.MinFunc(owned, func(a, b *journal) int { return a.used.Compare(b.used) }))
	}
	j := &journal{id: strings.ToLower(rand.Text()[:12]), Topic: topic, tree: tree, used: time.Now(), grown: make(chan struct{})}
	j.unchecked.Store(new([]string))
	j.expiry = time.AfterFunc(journalTTL, func() {
		js.mu.Lock()
		defer js.mu.Unlock()
		js.remove(j)
	})
	if js.byID == nil {
		js.byID = map[string]*journal{}
	}
	js.byID[j.id] = j
	go j.record()
	return j
}

// touch puts off the journal's expiry. Like remove, it needs the lock of Journals.
func (j *journal) touch() {
	j.used = time.Now()
	j.expiry.Reset(journalTTL)
}

func (js *Journals) remove(j *journal) {
	delete(js.byID, j.id)
	j.expiry.Stop()
	j.tree.Close()
}

// Since returns the net changes since a cursor, waiting up to timeout if there are none. It asks
// fits about each new path, and stops at the first that does not.
func (js *Journals) Since(ctx context.Context, topic Topic, cursor string, timeout time.Duration, fits func(watch.Event) bool) (Changes, error) {
	id, position, _ := strings.Cut(cursor, "-")
	number, err := strconv.Atoi(position)
	js.mu.Lock()
	j := js.byID[id]
	known := err == nil && j != nil && j.Owner == topic.Owner && j.Source == topic.Source
	if known {
		j.touch()
	}
	js.mu.Unlock()
	switch {
	case !known:
		return Changes{}, ErrTooOld
	case topic.Path != j.Path:
		return Changes{}, fmt.Errorf("this cursor is for %s; give that path, or leave the cursor out to get one for %s", j.Path, topic.Path)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	took := j.checkIgnored(ctx)
	go j.pollIgnored(ctx, took)
	return j.wait(ctx, number, timeout, fits)
}

// Clear ends every journal.
func (js *Journals) Clear() {
	js.mu.Lock()
	defer js.mu.Unlock()
	for _, j := range js.byID {
		js.remove(j)
	}
}
