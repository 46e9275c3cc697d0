package follow

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/pkg/watch"
)

const (
	// maxJournals bounds each owner's journals. One more ends the one that was used longest ago.
	maxJournals = 64
	// journalLife is how long a journal is kept after its last use.
	journalLife = 2 * time.Hour
)

// ErrTooOld is the error for a cursor whose changes are not all known.
var ErrTooOld = errors.New("the cursor is too old, or comes from another run of the server")

// A Topic is what a journal records, and for whom.
type Topic struct {
	Source
	Owner string
	Path  string // real
}

// Journals remember changes, so that a client can ask what happened since a cursor. The zero value is ready.
//
// A cursor is a journal's random id and a position. Reading moves nothing, so any number
// of clients may share a journal; another owner or process does not know the id and says so.
type Journals struct {
	mu   sync.Mutex
	byID map[string]*journal
}

func (j *journal) cursor(number int) string { return j.id + "-" + strconv.Itoa(number) }

// Now returns a cursor for this moment, and starts the topic's journal if there is none.
func (js *Journals) Now(ctx context.Context, topic Topic) (string, error) {
	tree, err := topic.Tree(ctx, topic.Path) // quick if a journal has these folders already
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
	var oldest *journal
	owned := 0
	for _, j := range js.byID {
		if j.Topic == topic {
			tree.Close()
			j.touch()
			return j
		}
		if j.Owner == topic.Owner {
			if owned++; oldest == nil || j.used.Before(oldest.used) {
				oldest = j
			}
		}
	}
	if owned >= maxJournals {
		js.remove(oldest)
	}
	j := &journal{id: strings.ToLower(rand.Text()[:12]), Topic: topic, tree: tree, used: time.Now(), grown: make(chan struct{})}
	j.expiry = time.AfterFunc(journalLife, func() {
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

func (j *journal) touch() {
	j.used = time.Now()
	j.expiry.Reset(journalLife)
}

func (js *Journals) remove(j *journal) {
	delete(js.byID, j.id)
	j.expiry.Stop()
	j.tree.Close()
}

// Since returns the net changes since a cursor, waiting up to patience if there are none. It asks
// fits about each new path, and stops at the first that does not.
func (js *Journals) Since(ctx context.Context, topic Topic, cursor string, patience time.Duration, fits func(watch.Event) bool) (Changes, error) {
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
	go j.pollIgnored(ctx, j.checkIgnored(ctx))
	return j.wait(ctx, number, patience, fits)
}

// Clear ends every journal.
func (js *Journals) Clear() {
	js.mu.Lock()
	defer js.mu.Unlock()
	for _, j := range js.byID {
		js.remove(j)
	}
}
