// Package testenv lets a test say what it needs from the machine.
//
// A test whose need is not met skips, so that "go test ./..." passes with only
// Go installed. CI sets MCPTRIO_TEST_STRICT, which turns those skips into failures.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Missing ends a test that cannot run here, giving the reason.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("MCPTRIO_TEST_STRICT") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs %s on PATH", name)
	}
	return path
}

// Must ends a test whose preparation has failed.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
