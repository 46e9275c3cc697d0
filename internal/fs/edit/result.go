package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/mcptrio/mcptrio/internal/fs/text"
)

// A Result is an edited file.
type Result struct {
	Content []byte // to store

	decoded []byte
	changes []Splice // of whole lines of decoded, with their real endings
}

// Changed reports whether the content differs from the file's.
func (r Result) Changed() bool { return len(r.changes) > 0 }

// Result returns the file with its edits.
func (f *File) Result() (Result, error) {
	var changes []Splice
	for _, r := range f.wholeLines() {
		changes = append(changes, f.changedLines(r)...)
	}
	content, err := f.store(changes)
	return Result{Content: content, decoded: f.decoded, changes: changes}, err
}

// wholeLines widens the regions to whole lines, joining those that share one.
func (f *File) wholeLines() []region {
	var wide []region
	for i := 0; i < len(f.regions); i++ {
		r := f.regions[i]
		before := r.from.start - (bytes.LastIndexByte(f.original[:r.from.start], '\n') + 1)
		r.from.start, r.to.start = r.from.start-before, r.to.start-before
		for !endsLine(f.original, r.from) || !endsLine(f.view, r.to) {
			limit := len(f.original)
			if i+1 < len(f.regions) {
				limit = f.regions[i+1].from.start
			}
			if after := bytes.IndexByte(f.original[r.from.end:limit], '\n') + 1; after > 0 {
				r.from.end, r.to.end = r.from.end+after, r.to.end+after
			} else if i+1 < len(f.regions) {
				i++
				r.from.end, r.to.end = f.regions[i].from.end, f.regions[i].to.end
			} else {
				r.from.end, r.to.end = len(f.original), len(f.view)
				break
			}
		}
		wide = append(wide, r)
	}
	return wide
}

func endsLine(text []byte, s span) bool { return s.end == s.start || text[s.end-1] == '\n' }

// changedLines returns the runs of lines in a region that really differ.
// A new line gets the ending of the line that it replaces, or else of its neighbour.
func (f *File) changedLines(r region) []Splice {
	oldLines := slices.Collect(strings.Lines(string(f.original[r.from.start:r.from.end])))
	newLines := slices.Collect(strings.Lines(string(f.view[r.to.start:r.to.end])))
	starts := []int{r.from.start}
	for i, line := range oldLines {
		starts = append(starts, starts[i]+len(line))
	}
	var changes []Splice
	for _, run := range diffLines(oldLines, newLines) {
		change := Splice{Start: f.decodedOffset(starts[run.Start]), End: f.decodedOffset(starts[run.End])}
		var ending []byte
		for i, line := range newLines[run.ReplStart:run.ReplEnd] {
			if i == 0 || run.Start+i < run.End { // the rest share one, and finding it can take a pass over a long line
				ending = f.endingBefore(starts[min(run.Start+i+1, run.End)])
			}
			body, ended := strings.CutSuffix(line, "\n")
			change.New = append(change.New, body...)
			if ended {
				change.New = append(change.New, ending...)
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// diffLines returns the runs of lines that differ. The library gives up on the
// middle after about a hundred differences, so that middle is compared again.
func diffLines(a, b []string) []lcs.Diff {
	if len(a) == 1 && len(b) == 1 && a[0] != b[0] { // the usual case, for which the library's tables are a waste
		return []lcs.Diff{{End: 1, ReplEnd: 1}}
	}
	var runs []lcs.Diff
	for _, run := range lcs.DiffLines(a, b) {
		restA, restB := a[run.Start:run.End], b[run.ReplStart:run.ReplEnd]
		if size := len(restA) + len(restB); size < 50 || size == len(a)+len(b) || len(restA) == 0 || len(restB) == 0 {
			runs = append(runs, run)
			continue
		}
		for _, inner := range diffLines(restA, restB) {
			runs = append(runs, lcs.Diff{Start: run.Start + inner.Start, End: run.Start + inner.End, ReplStart: run.ReplStart + inner.ReplStart, ReplEnd: run.ReplStart + inner.ReplEnd})
		}
	}
	return runs
}

// endingBefore returns the last line ending before an offset in the original, or else the first after it.
func (f *File) endingBefore(offset int) []byte {
	at := bytes.LastIndexByte(f.original[:offset], '\n')
	if at < 0 {
		at = bytes.IndexByte(f.original, '\n')
	}
	if _, found := slices.BinarySearch(f.crlf, at); found {
		return crlf
	}
	return lf
}

// store splices the changes into the stored bytes. Encoding the whole text
// again would alter the characters that an encoding has two forms for.
func (f *File) store(changes []Splice) ([]byte, error) {
	content := append(make([]byte, 0, len(f.stored)+len(f.stored)/16), f.encoding.BOM...)
	var want []byte
	rest, done := f.stored, 0
	for _, change := range changes {
		change = trim(f.decoded, change)
		kept := f.encoding.StoredLength(rest, change.Start-done)
		removed := f.encoding.StoredLength(rest[kept:], change.End-change.Start)
		added, err := f.encoding.Encode(change.New)
		if err != nil {
			return nil, err
		}
		if !f.encoding.IsUTF8() {
			want = append(append(want, f.decoded[done:change.Start]...), change.New...)
			again, _ := f.encoding.Encode(f.decoded[change.Start:change.End])
			if !text.IsASCII(change.New) && !bytes.Equal(again, rest[kept:kept+removed]) {
				return nil, f.errNotFaithful()
			}
		}
		content = append(append(content, rest[:kept]...), added...)
		rest = rest[kept+removed:]
		done = change.End
	}
	content = append(content, rest...)
	if !f.encoding.IsUTF8() && !bytes.Equal(f.encoding.Decode(content[len(f.encoding.BOM):]), append(want, f.decoded[done:]...)) {
		return nil, f.errNotFaithful()
	}
	return content, nil
}

func (f *File) errNotFaithful() error {
	return fmt.Errorf("this change cannot be made in %s without altering the bytes around it. Check encoding, or change less at a time", f.encoding.Name)
}
