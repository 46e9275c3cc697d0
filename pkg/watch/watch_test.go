package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func TestStories(t *testing.T) {
	// Each step is commands, an arrow, and the events that must follow.
	for _, story := range []struct {
		name, before, watched string
		steps                 []string
	}{
		{"file", "write f", "f", []string{"write f again > changed .", "rm f > removed .", "write f > created ."}},
		{"missing path", "", "a/b/f", []string{"write a/b/f > created .", "rm a > removed .", "write a/b/f > created ."}},
		{"save by rename", "write f", "f", []string{"write new, mv new f > changed .", "write new, mv new f > changed ."}},
		{"log rotation", "write log", "log", []string{"mv log log.1 > removed .", "write log > created .", "write log more > changed ."}},
		{"ancestor moved", "write a/b/f", "a/b/f", []string{"mv a z > removed .", "mv z a > created .", "write a/b/f again > changed ."}},
		{"folder made again", "write d/f", "d", []string{"rm d > removed ., removed f", "write d/e/g > created ., created e, created e/g"}},
		{"root made again", "write f", ".", []string{"rm . > removed ., removed f", "write d/g > created ., created d/g", "write d/g again > changed d/g"}},
		{"tree moved in", "write ../out/x/f", ".", []string{"mv ../out in > created in, created in/x/f", "write in/x/f again > changed in/x/f"}},
		{"tree renamed", "write z/x/f", ".", []string{"mv z a > removed z/x/f, created a/x/f", "write a/x/f again > changed a/x/f"}},
		{"moved and back", "write a/x/f", ".", []string{"mv a b, mv b a, write a/x/g > created a/x/g", "write a/x/h > created a/x/h"}},
		{"folders swapped", "write a/f, write b/g", ".", []string{"mv a c, mv b a, mv c b > created a/g, created b/f", "write a/h, write b/i > created a/h, created b/i"}},
		{"file becomes folder", "write f", "f", []string{"rm f, write f/g > created g"}},
		{"link retargeted", "write v1/f, write v2/g, ln v1 now", "now", []string{"write v1/f again > changed f", "rm now, ln v2 now > removed f, created g", "write v2/g again > changed g"}},
		{"link appears", "write v1/f", "now/f", []string{"ln v1 now > created .", "write v1/f again > changed ."}},
	} {
		t.Run(story.name, func(t *testing.T) {
			t.Parallel()
			eachBackEnd(t, func(s *scene) {
				s.do(strings.FieldsFunc(story.before, func(r rune) bool { return r == ',' })...)
				w := s.watch(story.watched, Tree)
				for _, step := range story.steps {
					commands, events, _ := strings.Cut(step, " > ")
					s.do(strings.Split(commands, ", ")...)
					s.await(w, strings.Split(events, ", ")...)
				}
				w.Close()
				s.wantFolders(0)
			})
		})
	}
}

func TestNothingHiddenOrOutsideIsReported(t *testing.T) {
	eachBackEnd(t, func(s *scene) {
		s.do("write ../out/secret", "write d/f", "write gone/f")
		w := s.watch(".", Tree)
		s.do("write .env", "write key.pem", "rm key.pem", "write .ssh/secret", "write "+sandbox.TempName("1"))
		s.do("rm d", "ln ../out d", "write ../out/secret2", "mv gone ../gone")
		events := s.await(w, "created d", "removed gone")
		s.do("write ../out/secret3", "write ../gone/secret", "write end")
		for _, e := range append(events, s.await(w, "created end")...) {
			if !slices.Contains([]string{"d", "d/f", "gone", "gone/f", "end"}, e.Rel) {
				s.Errorf("reported %v", e)
			}
		}
		for _, path := range []string{"../out", "d", ".env", ".ssh/new"} {
			if _, err := s.Watch(s.Context(), s.path(path), Tree); !errors.Is(err, fs.ErrPermission) {
				s.Errorf("watching %s: got %v, want a refusal", path, err)
			}
		}
	})
}

func TestFilterAndSharing(t *testing.T) {
	eachBackEnd(t, func(s *scene) {
		s.do("write src/f", "write deps/a/f")
		skipped := "deps"
		tree := s.watch(".", func(dir string) bool { return filepath.Base(dir) != skipped })
		s.wantFolders(2)
		shallow, direct := s.watch(".", nil), s.watch("deps", Tree)
		s.wantFolders(4)

		s.do("write deps/a/g", "write src/g")
		s.await(direct, "created a/g")
		s.do("write end")
		for _, e := range s.await(tree, "created src/g", "created end") {
			if strings.HasPrefix(e.Rel, "deps/") {
				s.Errorf("the filtered watch got %v", e)
			}
		}
		for _, e := range s.await(shallow, "created end") {
			if strings.Contains(e.Rel, "/") {
				s.Errorf("the shallow watch got %v", e)
			}
		}
		direct.Close()
		s.wantFolders(2)

		s.mu.Lock()
		skipped = "src"
		s.mu.Unlock()
		tree.Refilter()
		s.await(tree, "created deps/a/g")
		s.wantFolders(3)
		tree.Close()
		s.wantFolders(1)
		if _, err := tree.Next(s.Context()); !errors.Is(err, fs.ErrClosed) {
			s.Errorf("Next after Close: %v", err)
		}
	})
}

func TestUnreadableFolderIsWatchedOnceItCanBeRead(t *testing.T) {
	eachBackEnd(t, func(s *scene) {
		s.do("write d/f")
		s.must(os.Chmod(s.path("d"), 0))
		w := s.watch(".", Tree)
		s.must(os.Chmod(s.path("d"), 0o755))
		s.do("write d/g")
		s.await(w, "created d/g")
	})
}

func TestCancelledSetUpLeavesNothing(t *testing.T) {
	s := newScene(t, false)
	s.do("write a/b/c/f")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := s.Watch(ctx, s.dir, func(string) bool { cancel(); return true }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	s.wantFolders(0)
}

func TestTreePastTheLimitIsRefused(t *testing.T) {
	s := newScene(t, false)
	s.maxEntries = 3
	s.do("write a/f", "write a/g", "write b/c/f")
	if _, err := s.Watch(s.Context(), s.dir, Tree); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	s.wantFolders(0)
	small := s.watch("a", Tree)
	s.do("rm a/f")
	s.await(small, "removed f")
}

func TestLargeTreeIsPolledApart(t *testing.T) {
	s := newScene(t, true)
	for i := range maxSmallEntries + 1 {
		s.do(fmt.Sprintf("write large/%d", i))
	}
	large, small := s.watch(".", Tree), s.watch("small", Tree)
	s.mu.Lock()
	p := &pass{Watcher: s.Watcher}
	p.schedulePoll(smallWatches)
	if len(p.steps) != 1 {
		t.Errorf("the small watch's poll looks at %d folders, want only the root", len(p.steps))
	}
	s.mu.Unlock()
	s.do("write small/f", "rm large/0")
	s.await(small, "created f")
	s.await(large, "created small/f", "removed large/0")
}

func TestFoldersPastTheBudgetArePolled(t *testing.T) {
	s := newScene(t, false)
	s.options.Budget = 2
	s.do("mkdir a/b/c/d")
	w := s.watch(".", Tree)
	if watched, polled := s.Usage(); watched > 2 || polled < 3 {
		t.Errorf("%d folders are watched and %d polled", watched, polled)
	}
	s.do("write f", "write a/b/c/d/f")
	s.await(w, "created f", "created a/b/c/d/f")
}

func TestOverflowLeadsToARescan(t *testing.T) {
	s := newScene(t, false)
	s.do("write d/a", "write d/b", "write d/old")
	w := s.watch(".", Tree)
	s.mu.Lock()
	k := s.notifier
	s.mu.Unlock()
	if k == nil {
		t.Skip("the kernel reports nothing here")
	}

	k.mu.Lock()        // nothing is drained, so the system's queue fills
	for range 11_000 { // past inotify's default of 16,384 and fsnotify's buffer; it merges only equal neighbours
		s.must(errors.Join(os.Truncate(s.path("d/a"), 0), os.Truncate(s.path("d/b"), 0)))
	}
	s.do("write d/e/new", "rm d/old")
	k.mu.Unlock()
	s.await(w, "created d/e/new", "removed d/old")
	s.do("write d/e/later")
	s.await(w, "created d/e/later")
}

func TestSlowReaderLearnsOfEveryPath(t *testing.T) {
	eachBackEnd(t, func(s *scene) {
		slow, quick := s.watch(".", Tree), s.watch("end", nil)
		var want []string
		for i := range 300 {
			s.do(fmt.Sprintf("write d%d/f%d", i%7, i))
			want = append(want, fmt.Sprintf("created d%d/f%d", i%7, i))
		}
		s.do("write end")
		s.await(quick, "created .")
		s.await(slow, want...)
	})
}
