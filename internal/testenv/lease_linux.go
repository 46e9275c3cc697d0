package testenv

import (
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// Disown gives files to another user, and takes from the test's goroutine the right to lease them, which root
// in a container lacks. Unless mayActAsOwner is set, it also takes the right to be another user.
func Disown(t testing.TB, mayActAsOwner bool, paths ...string) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	for _, path := range paths {
		if err := os.Chown(path, 1234, 1234); err != nil {
			Missing(t, "needs a second user: %v", err)
		}
	}
	runtime.LockOSThread() // for good, so that the thread ends with the test
	header, held := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	Must(t, unix.Capget(header, &held[0]))
	held[0].Effective &^= 1 << unix.CAP_LEASE
	if !mayActAsOwner {
		held[0].Effective &^= 1 << unix.CAP_SETUID
	}
	Must(t, unix.Capset(header, &held[0]))
}
