package testenv

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// MayMount reports whether the test is running in a mount namespace of its own. If not, it runs it in one.
func MayMount(t *testing.T) bool {
	if os.Getenv("MCPTRIO_TEST_MOUNTS") != "" {
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "MCPTRIO_TEST_MOUNTS=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran || strings.Contains(string(output), "cannot mount") {
		Missing(t, "needs user namespaces that may mount: %v", err)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// Mount mounts for the rest of a test that [MayMount].
func Mount(t *testing.T, source, target, kind string, flags uintptr, options string) string {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		t.Fatalf("cannot mount: %v", err)
	}
	t.Cleanup(func() { Must(t, unix.Unmount(target, unix.MNT_DETACH)) })
	return target
}
