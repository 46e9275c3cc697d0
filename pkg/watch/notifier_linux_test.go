package watch

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// kernelWatches returns the process's inotify watches, as /proc describes them.
func kernelWatches() (lines []string) {
	infos, _ := filepath.Glob("/proc/self/fdinfo/*")
	for _, info := range infos {
		text, _ := os.ReadFile(info)
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "inotify wd:") {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func TestCyclesLeakNothing(t *testing.T) {
	s := newScene(t, false)
	s.do("write a/b/f")
	descriptors := func() int {
		open, _ := os.ReadDir("/proc/self/fd")
		return len(open)
	}
	hadDescriptors, hadGoroutines := descriptors(), runtime.NumGoroutine()
	for i := range 1000 {
		w := s.watch([]string{".", "a/b/f", "missing/f"}[i%3], Tree)
		if i == 0 && len(kernelWatches()) != 3 {
			t.Errorf("three folders have the watches %q", kernelWatches())
		}
		w.Close()
	}
	if left := kernelWatches(); left != nil {
		t.Errorf("watches are left: %q", left)
	}
	s.eventually("descriptors and goroutines are freed", func() bool {
		return descriptors() <= hadDescriptors && runtime.NumGoroutine() <= hadGoroutines
	})
}

func TestWatchersShareOneBudget(t *testing.T) {
	s := newScene(t, false)
	dir, err := s.box.OpenDir(".")
	s.must(err)
	defer dir.Close()
	s.eventually("earlier watchers have given everything back", func() bool { return usedByProcess.Load() == 0 })
	first, second := newNotifier(Budget()), newNotifier(Budget())
	defer second.close()
	first.charge(Budget())
	f := &folder{path: dir.Path()}
	second.add(f, dir)
	if !f.polled() {
		t.Error("a watcher got a watch that another had spent")
	}
	first.close()
	second.add(f, dir)
	if f.polled() {
		t.Error("a closed watcher kept its watches")
	}
}

func TestLinkSwappedInBeforeTheWatchIsSetIsNotFollowed(t *testing.T) {
	s := newScene(t, false)
	s.do("mkdir d", "mkdir ../out")
	dir, err := s.box.OpenDir("d")
	s.must(err)
	defer dir.Close()
	s.do("mv d moved", "ln ../out d")

	k := newNotifier(Budget())
	defer k.close()
	k.add(&folder{path: dir.Path()}, dir)
	var inside unix.Stat_t
	s.must(unix.Stat(s.path("moved"), &inside))
	if watches := kernelWatches(); len(watches) != 1 || !strings.Contains(watches[0], fmt.Sprintf(" ino:%x ", inside.Ino)) {
		t.Errorf("got the watches %q, want one on inode %x", watches, inside.Ino)
	}
}

func TestExchangeWithATemporaryFileIsOneChange(t *testing.T) {
	eachBackEnd(t, func(s *scene) {
		const temp = ".mcptrio-1.tmp"
		s.do("write f")
		w := s.watch(".", Tree)
		for i := range 20 {
			names := [2]string{s.path(temp), s.path("f")} // the kernel's two events come in the order of these
			s.do("write " + temp)
			s.must(unix.Renameat2(unix.AT_FDCWD, names[i%2], unix.AT_FDCWD, names[1-i%2], unix.RENAME_EXCHANGE))
			s.do("rm " + temp)
			events := s.await(w, "changed f")
			s.do(fmt.Sprint("mkdir end", i))
			events = append(events, s.await(w, fmt.Sprint("created end", i))...)
			if s.options.Poll { // which may echo
				events = slices.DeleteFunc(events, func(e Event) bool { return e.Op == Transient })
			}
			if len(events) != 2 {
				s.Errorf("got %v", events)
			}
		}
	})
}
