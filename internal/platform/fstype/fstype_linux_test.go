package fstype

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestSharedAndUnknownFileSystemsAreNotReliedOn(t *testing.T) {
	proc, err := os.Open("/proc")
	testenv.Must(t, err)
	defer proc.Close()
	for _, got := range []Type{
		Of(proc.Fd()), OfPath("/proc"), OfPath("/missing"),
		lookup(&unix.Statfs_t{Type: unix.CEPH_SUPER_MAGIC}), lookup(&unix.Statfs_t{Type: 0x0bd00bd0}), lookup(&unix.Statfs_t{Type: 0x786f4256}),
	} {
		if got.Notifies || got.ExactCtime || got.Name == "" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestTmpfsNotifiesButHasNoExactCtime(t *testing.T) {
	if !testenv.MayMount(t) {
		return
	}
	got := OfPath(testenv.Mount(t, "tmpfs", t.TempDir(), "tmpfs", 0, ""))
	if got != (Type{Name: "tmpfs", Notifies: true}) {
		t.Errorf("got %+v", got)
	}
}
