package testenv

import (
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// Disown gives a file to another user, and leaves the test's goroutine unable to take a lease on it, like root in a container.
func Disown(t testing.TB, path string) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	if err := os.Chown(path, 1234, 1234); err != nil {
		Missing(t, "needs a second user: %v", err)
	}
	runtime.LockOSThread() // for good, so that the thread ends with the test
	header, held := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(header, &held[0]); err != nil {
		t.Fatal(err)
	}
	held[0].Effective &^= 1 << unix.CAP_LEASE
	if err := unix.Capset(header, &held[0]); err != nil {
		t.Fatal(err)
	}
}
