package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// kernelWatches counts this process's inotify watches.
func kernelWatches() (count int) {
	paths, _ := filepath.Glob("/proc/self/fdinfo/*")
	for _, path := range paths {
		info, _ := os.ReadFile(path)
		count += strings.Count(string(info), "inotify wd:")
	}
	return count
}

// jailWithWatches starts a jail that finds that the process may have only so many watches, and waits for its search.
func (p *fixture) jailWithWatches(limit int) *testJail {
	config := p.config(Full, sandbox.Policy{})
	config.maxWatches = limit
	j := p.start(config)
	j.ok("true")
	return j
}

func TestFoldersPastTheWatchesAreFollowed(t *testing.T) {
	p := newFixture(t, map[string]string{"x/file": "", "y/sub/file": "", "z/.env": "old"})
	for i := range 20 {
		p.write(fmt.Sprint(i, "/file"), "")
	}
	for deadline := time.Now().Add(timeout); kernelWatches() != 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("closed jails hold %d watches", kernelWatches())
		}
	}
	j := p.jailWithWatches(8)
	wantEqual(t, kernelWatches(), 8)
	p.jailWithWatches(8)
	wantEqual(t, kernelWatches(), 8) // The limit is the process's, not each jail's.

	before, err := os.Stat(p.work + "/x")
	must(t, err)
	p.write("x/id_rsa", "secret")
	must(t, os.Chtimes(p.work+"/x", before.ModTime(), before.ModTime())) // as tar and rsync do
	must(t, os.Rename(p.work+"/y/sub", p.outside+"/sub"))
	p.write("y/sub/id_rsa", "secret")
	j.fails("cat x/id_rsa")
	j.fails("cat y/sub/id_rsa")

	running := j.spawn("until [ -e go ]; do sleep 0.01; done; while cat z/.env > /dev/null; do sleep 0.01; done")
	p.write("z/.env", "new")
	p.write("go", "")
	waitFor(t, running.Gone())
}

func TestNoCommandRunsWhileAFolderCouldNotBeSearched(t *testing.T) {
	if !testenv.MayMount(t) { // for a process of its own
		return
	}
	p := newFixture(t, nil)
	j := p.jailWithWatches(-1)
	p.write("new/id_rsa", "secret")
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &before))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 3, Max: before.Max}))
	_, err := j.Run(Command{Args: []string{"/bin/cat", "new/id_rsa"}})
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &before))
	if !errors.Is(err, syscall.EMFILE) || errors.Is(err, ErrBroken) {
		t.Errorf("got %v, want EMFILE", err)
	}
	j.fails("cat new/id_rsa")
}

func TestHomeFolderAsARoot(t *testing.T) {
	p := newFixture(t, map[string]string{"dotfiles/netrc": "secret", "notes": "x"})
	t.Setenv("HOME", p.work)
	p.state = p.work + "/.local/state/program"
	must(t, os.MkdirAll(p.state, 0o700))
	must(t, os.Symlink("dotfiles/netrc", p.work+"/.netrc"))
	for i := range 200 {
		p.write(fmt.Sprint("projects/", i, "/.aws/credentials"), "secret")
		p.write(fmt.Sprint("projects/", i, "/.env"), "secret")
	}
	j := p.start(p.config(Full, sandbox.Policy{}))
	wantEqual(t, j.ok("cat notes; cat .netrc projects/*/.env projects/*/.aws/* 2> /dev/null || :"), "x")
}
