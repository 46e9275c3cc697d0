package change

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A source opens the content of a file's item.
type source func(history.Item) (io.ReadCloser, error)

const chunkSize = 256 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// copyContent copies an item's content, and returns the item with the size and sum of what was copied.
// It is where all long work happens, so it reports progress and notices cancellation.
func (tx *transaction) copyContent(to io.Writer, from source, item history.Item) (history.Item, error) {
	reader, err := from(item)
	if err != nil {
		return item, err
	}
	defer reader.Close()
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	sum := xxhash.New()
	to = io.MultiWriter(sum, to)
	item.Size = 0
	for {
		n, readErr := reader.Read(chunk[:])
		if n > 0 {
			if _, err := to.Write(chunk[:n]); err != nil {
				return item, err
			}
		}
		item.Size += int64(n)
		if errors.Is(readErr, io.EOF) {
			item.Sum = strconv.FormatUint(sum.Sum64(), 16)
			return item, nil
		}
		if err := cmp.Or(readErr, tx.ctx.Err()); err != nil {
			return item, err
		}
		tx.copied += int64(n)
		if tx.Progress != nil && tx.toCopy > 0 {
			tx.Progress(min(tx.copied, tx.toCopy), tx.toCopy)
		}
	}
}

func fromBytes(content []byte) source {
	return func(history.Item) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
}

// fromFile gives what an open file holds after its first keep bytes.
func fromFile(file *sandbox.File, keep int64) source {
	return func(history.Item) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(file, keep, 1<<62)), nil
	}
}

var errDamaged = errors.New("the content in the history record is missing or damaged, so nothing was changed")

// fromRecord gives stored content, once it has checked that against its sum.
func fromRecord(record *history.Record) source {
	return func(item history.Item) (io.ReadCloser, error) {
		sum := xxhash.New()
		if _, err := io.Copy(sum, record.Content(item)); err != nil {
			return nil, err
		}
		if item.At == 0 || strconv.FormatUint(sum.Sum64(), 16) != item.Sum {
			return nil, errDamaged
		}
		return io.NopCloser(record.Content(item)), nil
	}
}

// sum fills in the sums of the items' files, without keeping their content.
func (tx *transaction) sum(items []history.Item, from source) (err error) {
	for i := 0; i < len(items) && err == nil; i++ {
		if items[i].Kind == history.File {
			items[i], err = tx.copyContent(io.Discard, from, items[i])
		}
	}
	return err
}

// save puts the content of the items' files in the record, and returns where it can be had from now on.
// A permanent change that has no record, or no room in it, gets the sums alone, and from is returned.
func (tx *transaction) save(items []history.Item, from source) (source, error) {
	if tx.record == nil {
		return from, tx.sum(items, from)
	}
	limit := uint64(tx.engine.store.MaxChange())
	if needed := uint64(tx.record.Size() + sizeOf(items)); needed > limit && !tx.change.Permanent {
		return nil, historyError{cause: fmt.Errorf("history keeps %s of one change, and this needs %s", humanize.IBytes(limit), humanize.IBytes(needed))}
	}
	for i := range items {
		if items[i].Kind != history.File {
			continue
		}
		at := tx.record.Size()
		saved, err := tx.copyContent(recordWriter{tx.record}, from, items[i])
		if _, noRoom := errors.AsType[historyError](err); noRoom && tx.change.Permanent {
			return from, tx.sum(items, from)
		} else if err != nil {
			return nil, err
		}
		saved.At = at
		items[i] = saved
	}
	return fromRecord(tx.record), nil
}

// A sparseWriter fills a new file. It leaves a hole for each whole chunk of zeros, so that a sparse file stays sparse.
type sparseWriter struct {
	file *sandbox.File
	size int64
}

var zeros [chunkSize]byte

func (w *sparseWriter) Write(p []byte) (int, error) {
	start := w.size
	w.size += int64(len(p))
	if bytes.Equal(p, zeros[:]) {
		return len(p), w.file.Truncate(w.size)
	}
	return w.file.WriteAt(p, start)
}

// A recordWriter tells a full state folder from trouble with the user's own file.
type recordWriter struct{ *history.Record }

func (w recordWriter) Write(p []byte) (int, error) {
	n, err := w.Record.Write(p)
	if err != nil {
		err = historyError{cause: err}
	}
	return n, err
}

func sizeOf(items []history.Item) (size int64) {
	for _, item := range items {
		size += item.Size
	}
	return size
}
