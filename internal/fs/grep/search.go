package grep

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/mcptrio/mcptrio/internal/fs/index"
	"github.com/mcptrio/mcptrio/internal/fs/walk"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Search looks for a pattern in the text files of a tree. [Search.Run] works on a copy, so one
// Search can run many times. The index changes how fast it is, and never what it finds.
type Search struct {
	Tree    walk.Tree
	Pattern *Pattern
	Limits  Limits
	// Encoding is that of files with no byte order mark. Searches that share an Index must agree on it.
	Encoding string
	// OtherEncoding, if set, is that of the files that are not UTF-8, so that one search can read both kinds.
	OtherEncoding string
	Index         *index.Index
}

// A File is one that holds a match.
type File struct {
	Path     string // from the start of the tree, with slashes
	RealPath string
	Found
}

// ErrNoFiles tells a tree with no file to search from one with no match. It comes with what was skipped.
var ErrNoFiles = errors.New("no files to search")

// A run is one use of a Search.
type run struct {
	*Search
	ctx        context.Context
	started    time.Time
	query      index.Query
	asciiQuery index.Query // for the files that are not UTF-8
	scanners   sync.Pool
	unindexed  atomic.Int64 // the cost of the files that an index could have spared
	anyFile    atomic.Bool
}

// Run reports the files that match, in path order, until report returns false.
// If ctx ends, the files that were being read are reported as far as they got.
func (s Search) Run(ctx context.Context, report func(File) (goOn bool)) (*walk.Skipped, error) {
	scanning, stop := context.WithCancel(ctx)
	defer stop()
	r := &run{Search: &s, ctx: scanning, started: time.Now(), query: index.NewQuery(s.Pattern.needs)}
	r.asciiQuery = index.NewQuery(s.Pattern.encodingCheck.literals.needs)
	r.scanners.New = func() any { return newScanner(scanning, s.Pattern, fileSpan) }
	skipped, err := s.Tree.Parallel(ctx, func(f *walk.Folder, entry sandbox.DirEntry) walk.Report {
		if entry.Type.IsDir() {
			return nil
		}
		found, err := r.searchFile(f.Dir, entry)
		failed := err != nil && scanning.Err() == nil
		if found.Count == 0 && !failed {
			return nil
		}
		file := File{f.Join(entry.Name), f.Dir.Join(entry.Name), found}
		return func(skipped *walk.Skipped) bool {
			if failed {
				addSkipped(skipped, file.Path, err)
			}
			goOn := file.Count == 0 || report(file)
			if !goOn {
				stop() // another worker may be deep in a large file
			}
			return goOn
		}
	})
	s.Index.Searched(r.unindexed.Load(), s.indexTree)
	if err == nil && !r.anyFile.Load() {
		err = ErrNoFiles
	}
	return skipped, err
}

// A skipError is the reason why a file is left out of a search.
type skipError walk.Reason

func (e skipError) Error() string { return "the file cannot be searched as text" }

const (
	errBinary = skipError(walk.Binary)
	// errNotUTF8 is for a file whose matches depend on an encoding that nobody has named.
	errNotUTF8 = skipError(walk.NotUTF8)
)

func addSkipped(skipped *walk.Skipped, path string, err error) {
	if reason, ok := errors.AsType[skipError](err); ok {
		skipped.Add(walk.Reason(reason), path)
	} else {
		skipped.AddFailure(path, err)
	}
}

// searchFile scans a file, unless the index rules it out.
func (r *run) searchFile(dir *sandbox.Dir, entry sandbox.DirEntry) (Found, error) {
	switch {
	case entry.Type&fs.ModeSymlink != 0:
		return Found{}, skipError(walk.Link)
	case !entry.Type.IsRegular():
		return Found{}, skipError(walk.Special)
	case !r.anyFile.Load(): // A store for each file would make the cores take turns.
		r.anyFile.Store(true)
	}
	known, indexed := r.Index.Lookup(dir, entry.Name)
	switch {
	case r.OtherEncoding != "": // The index knows the files only as Encoding reads them.
	case known.Binary:
		return Found{}, errBinary
	case known.NotUTF8 && known.MayHold(r.asciiQuery):
	case !known.MayHold(r.query):
		return Found{}, nil
	}
	file, err := dir.Open(entry.Name)
	if err != nil {
		return Found{}, err
	}
	defer file.Close()
	if !indexed {
		r.unindexed.Add(index.Cost(&file.Info, r.started))
	}
	s := r.scanners.Get().(*scanner)
	defer r.scanners.Put(s)
	err = s.open(file, entry.Name, r.EncodingOf(file, file.Info.Size))
	if errors.Is(err, errNotUTF8) { // A guess is good enough to name the file, but not to show it.
		if found, _ := s.scan(r.ctx, Limits{}); found.Count == 0 {
			err = errBinary
		}
	}
	if err != nil {
		return Found{}, err
	}
	return s.scan(r.ctx, r.Limits)
}

// maxBuildTime ends the work in the background after a search of something like a whole disk.
const maxBuildTime = 2 * time.Minute

// indexTree gives the index every file of the tree.
func (s Search) indexTree(build *index.Build) {
	top, err := s.Tree.Box.OpenDir(s.Tree.Path)
	if err != nil {
		return
	}
	trusted := index.Trusts(top)
	_ = top.Close()
	if !trusted { // A network drive would be walked for nothing.
		return
	}
	windows := sync.Pool{New: func() any { return &window{span: fileSpan} }}
	summarise := func(file *sandbox.File) (index.Summary, error) {
		w := windows.Get().(*window)
		defer windows.Put(w)
		if err := w.open(file, file.Path(), s.Encoding); errors.As(err, new(skipError)) {
			return index.Summary{Binary: errors.Is(err, errBinary)}, nil
		} else if err != nil {
			return index.Summary{}, err
		}
		return w.summarise(file.Info.Size)
	}
	s.Tree.Workers = max(1, walk.Cores()/2) // the rest are for the searches that go on meanwhile
	ctx, cancel := context.WithTimeout(context.Background(), maxBuildTime)
	defer cancel()
	// Whatever cannot be read stays out of the index, and the next search says so.
	_, _ = s.Tree.Parallel(ctx, func(f *walk.Folder, entry sandbox.DirEntry) walk.Report {
		if entry.Type.IsRegular() {
			build.Add(f.Dir, entry.Name, summarise)
		}
		return nil
	})
}

// summarise reads the text that the window is open on. A text with one of the nonASCIIFolds
// can match without a pattern's literals, so its summary rules nothing out.
func (w *window) summarise(size int64) (index.Summary, error) {
	trigrams, valid := index.NewTrigrams(size), true
	for {
		if slices.ContainsFunc(nonASCIIFolds, func(letter string) bool { return bytes.Contains(w.text, []byte(letter)) }) {
			return index.Summary{}, nil
		}
		trigrams.Add(w.text)
		if w.last {
			summary := trigrams.Summary()
			summary.NotUTF8 = !valid || !utf8.Valid(w.text)
			return summary, nil
		}
		end := runeStart(w.text, len(w.text)-index.Overlap-utf8.UTFMax)
		valid = valid && utf8.Valid(w.text[:end])
		if err := w.slide(end); err != nil {
			return index.Summary{}, err
		}
	}
}
