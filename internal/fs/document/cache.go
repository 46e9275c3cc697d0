package document

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"
)

// These bound what is kept, though the latest document is kept whatever its size.
const cacheSize, maxCached = 16 << 20, 64

// A Cache extracts documents' text and keeps the latest, so that reading page by page extracts once.
// It goes by content, so it is never stale and gives a caller only what that caller could read.
// The zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mu     sync.Mutex
	latest []extracted // newest first
}

type extracted struct {
	kind Kind
	sum  [sha256.Size]byte
	text []byte
}

// Text returns a document's text as UTF-8, which the caller must not change. limit bounds what it may unpack to.
func (c *Cache) Text(ctx context.Context, kind Kind, content []byte, limit int64) ([]byte, error) {
	wanted := extracted{kind: kind, sum: sha256.Sum256(content)}
	same := func(e extracted) bool { return e.kind == kind && e.sum == wanted.sum }
	c.mu.Lock()
	known := slices.Clone(c.latest)
	c.mu.Unlock()
	if i := slices.IndexFunc(known, same); i >= 0 {
		wanted = known[i]
	} else {
		text, err := inWorker(ctx, kind, content, limit)
		if err != nil {
			return nil, err
		}
		wanted.text = text
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	kept, size := []extracted{wanted}, len(wanted.text)
	for _, e := range slices.DeleteFunc(c.latest, same) {
		size += len(e.text)
		if size <= cacheSize && len(kept) < maxCached {
			kept = append(kept, e)
		}
	}
	c.latest = kept
	return wanted.text, nil
}
