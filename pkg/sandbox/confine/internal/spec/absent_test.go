//go:build unix

package spec

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

// Until it has been stopped, a command can take the folder's permission away again. Root needs none.
func TestRedirectedRepositoryIsMendedWhileItsModeChanges(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	for range 50 {
		testenv.Must(t, os.WriteFile(dir+"/commondir", []byte("../evil"), 0o644))
		started, stopped := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			for i := range 2000 {
				if _ = os.Chmod(dir, 0o500); i == 0 {
					close(started)
				}
			}
		}()
		<-started
		_, err := SetAside(dir + "/commondir")
		<-stopped
		testenv.Must(t, os.Chmod(dir, 0o700))
		testenv.Must(t, err)
	}
}
