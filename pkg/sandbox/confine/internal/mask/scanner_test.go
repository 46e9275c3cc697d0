//go:build unix

package mask

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func TestPollingSeesChangesToOldFolders(t *testing.T) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	work := base + "/work"
	testenv.Must(t, os.MkdirAll(work+"/x", 0o755))
	testenv.Must(t, os.MkdirAll(work+"/y/sub", 0o755))
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: work}}})
	testenv.Must(t, err)
	s := startScanner(box, 0)
	defer s.close()
	<-s.ready
	for _, f := range s.folders {
		f.settled = true // as if it had been made long ago
	}

	before, err := os.Stat(work + "/x")
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(work+"/x/id_rsa", nil, 0o600))
	// The time is set back, as tar and rsync do. A coarse clock may need to tick before the ctime shows that.
	for range 1000 {
		testenv.Must(t, os.Chtimes(work+"/x", before.ModTime(), before.ModTime()))
		if stampOf(work+"/x") != s.folders[work+"/x"].stamp {
			break
		}
		time.Sleep(time.Millisecond)
	}
	testenv.Must(t, os.Rename(work+"/y/sub", base+"/sub"))
	testenv.Must(t, os.Mkdir(work+"/y/sub", 0o755))
	testenv.Must(t, os.WriteFile(work+"/y/sub/id_rsa", nil, 0o600))
	s.update()
	s.poll()
	for _, name := range []string{"/x/id_rsa", "/y/sub/id_rsa"} {
		if s.found[work+name] == nil {
			t.Errorf("%s was not found", name)
		}
	}
}
