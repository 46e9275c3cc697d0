package watch

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// waitTimeout bounds every wait, so that a hang fails instead of blocking. It measures nothing.
const waitTimeout = 30 * time.Second

// A scene is a folder under a watcher.
type scene struct {
	*testing.T
	*Watcher
	dir string
}

func newScene(t *testing.T, poll bool) *scene {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	s := &scene{T: t, dir: filepath.Join(dir, "root")}
	s.must(err)
	s.must(os.Mkdir(s.dir, 0o755))
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: s.dir}}, Deny: []string{"*.pem"}})
	s.must(err)
	s.Watcher = New(box, Options{Poll: poll, Interval: 10 * time.Millisecond})
	return s
}

func eachBackEnd(t *testing.T, test func(*scene)) {
	if Budget() > 0 { // otherwise it polls too
		t.Run("kernel", func(t *testing.T) { test(newScene(t, false)) })
	}
	t.Run("poll", func(t *testing.T) { test(newScene(t, true)) })
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) path(rel string) string { return filepath.Join(s.dir, rel) }

// do runs commands such as "write a/b", "mkdir a", "rm a", "mv a b" and "ln target link".
func (s *scene) do(commands ...string) {
	s.Helper()
	for _, command := range commands {
		words := strings.Fields(command)
		first, last := s.path(words[1]), s.path(words[len(words)-1])
		switch words[0] {
		case "write":
			s.must(os.MkdirAll(filepath.Dir(first), 0o755))
			s.must(os.WriteFile(first, []byte(command), 0o644))
		case "mkdir":
			s.must(os.MkdirAll(first, 0o755))
		case "rm":
			s.eventually(command+" works", func() bool { return os.RemoveAll(first) == nil }) // Windows refuses while a root is being read
		case "mv":
			s.must(os.Rename(first, last))
		case "ln":
			if runtime.GOOS == "windows" {
				s.Skip("links need a privilege on Windows")
			}
			s.must(os.Symlink(first, last))
		}
	}
}

func (s *scene) watch(rel string, enter Filter) *Watch {
	s.Helper()
	w, err := s.Watch(s.Context(), s.path(rel), enter)
	s.must(err)
	s.Cleanup(w.Close)
	return w
}

// await reads events until their net effect includes all of want, such as "created a/b", and returns every one that it read.
func (s *scene) await(w *Watch, want ...string) (all []Event) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), waitTimeout)
	defer cancel()
	var net Batch
	missing := func(line string) bool {
		return !slices.ContainsFunc(net.Events, func(e Event) bool { return e.Op.String()+" "+e.Rel == line })
	}
	for slices.ContainsFunc(want, missing) {
		events, err := w.Next(ctx)
		if err != nil {
			s.Fatalf("got %v, want %q: %v", net.Events[:min(len(net.Events), 50)], want[:min(len(want), 50)], err)
		}
		for _, e := range events {
			net.Add(e)
		}
		all = append(all, events...)
	}
	return all
}

func (s *scene) eventually(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(waitTimeout); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (s *scene) wantFolders(want int) {
	s.Helper()
	if watched, polled := s.Usage(); watched+polled != want {
		s.Errorf("%d folders are watched and %d polled, want %d in all", watched, polled, want)
	}
}
