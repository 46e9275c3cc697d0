package confine

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// limitWatches gives a jail a new survey, which finds that the process may have only so many watches.
func (j *testJail) limitWatches(limit int) *survey {
	j.warden.mu.Lock()
	defer j.warden.mu.Unlock()
	j.warden.survey.close()
	for deadline := time.Now().Add(patience); watchesInUse.Load() != 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			j.t.Fatalf("closed jails hold %d watches", watchesInUse.Load())
		}
	}
	n := newNotifier()
	n.limit = limit
	s := startSurvey(j.box, n)
	<-s.ready
	j.warden.survey = s
	go j.warden.follow(s)
	return s
}

func kernelWatches(t *testing.T, n *notifier) int {
	info, err := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", n.fd))
	must(t, err)
	return strings.Count(string(info), "inotify wd:")
}

func TestFoldersPastTheWatchesAreFollowed(t *testing.T) {
	p := newPlace(t, map[string]string{"x/file": "", "y/sub/file": "", "z/.env": "old"})
	for i := range 20 {
		p.write(fmt.Sprint(i, "/file"), "")
	}
	j := p.jail(Full)
	s := j.limitWatches(8)
	wantEqual(t, kernelWatches(t, s.notifier), 8)

	other := startSurvey(j.box, &notifier{fd: s.notifier.fd, limit: 8})
	<-other.ready
	wantEqual(t, len(other.polled), len(other.folders)) // the limit is the process's, not each jail's

	// As if the folders had been made long ago.
	j.warden.mu.Lock()
	for _, f := range s.polled {
		f.settled = true
	}
	j.warden.mu.Unlock()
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
	p := newPlace(t, nil)
	j := p.jail(Full)
	j.limitWatches(0)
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
	p := newPlace(t, map[string]string{"dotfiles/netrc": "secret", "notes": "x"})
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
