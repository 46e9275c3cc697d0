package index

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestMappedWriteToAnotherUsersFileMovesItsCtime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mapped")
	must(t, os.WriteFile(path, []byte("old"), 0o644))
	testenv.Disown(t, path)
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	defer file.Close()
	mapping, err := unix.Mmap(int(file.Fd()), 0, 3, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	must(t, err)
	defer func() { must(t, unix.Munmap(mapping)) }()
	copy(mapping, "one") // the page is dirty now, and takes further writes without a fault

	dir, err := boxOn(t, filepath.Dir(path)).OpenDir(".")
	must(t, err)
	defer dir.Close()
	if !Trusts(dir) {
		testenv.Missing(t, "needs TMPDIR on a file system whose ctime can be trusted")
	}
	indexed, err := dir.Stat("mapped")
	must(t, err)
	if !showsChanges(dir, "mapped", &indexed) {
		t.Fatal("another user's file is not indexed")
	}
	time.Sleep(20 * time.Millisecond) // a tick of the kernel's clock
	copy(mapping, "two")
	if now, err := dir.Stat("mapped"); err != nil || stampOf(&now) == stampOf(&indexed) {
		t.Errorf("the write went unseen (%v)", err)
	}
}
