package index

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestMappedWriteToAnotherUsersFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mapped")
	must(t, os.WriteFile(path, []byte("old"), 0o644))
	testenv.Disown(t, false, path)
	checkMappedWriteShows(t, path)
}

func TestMappedWriteOnOverlay(t *testing.T) {
	if !testenv.MayMount(t) {
		return
	}
	layers := "lowerdir=" + t.TempDir() + ",upperdir=" + t.TempDir() + ",workdir=" + t.TempDir()
	path := filepath.Join(testenv.Mount(t, "overlay", t.TempDir(), "overlay", 0, layers), "mapped")
	must(t, os.WriteFile(path, []byte("old"), 0o644))
	checkMappedWriteShows(t, path)
}

func checkMappedWriteShows(t *testing.T, path string) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	mapping, err := unix.Mmap(int(file.Fd()), 0, 3, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	must(t, errors.Join(err, file.Close()))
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
		t.Fatal("the file is not indexed")
	}
	time.Sleep(20 * time.Millisecond) // a tick of the kernel's clock
	copy(mapping, "two")
	if now, err := dir.Stat("mapped"); err != nil || stampOf(&now) == stampOf(&indexed) {
		t.Errorf("the write went unseen (%v)", err)
	}
}
