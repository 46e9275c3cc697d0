package server

import (
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

func TestExplainFault(t *testing.T) {
	base := t.TempDir()
	t.Setenv("XDG_STATE_HOME", base)
	for errno, want := range map[syscall.Errno]string{
		syscall.ENOSPC: "the disk is full",
		syscall.EDQUOT: "quota is used up",
		syscall.EMFILE: "ulimit -n",
		syscall.ENOMEM: "out of memory",
		syscall.EROFS:  "XDG_STATE_HOME",
		syscall.EACCES: "XDG_STATE_HOME",
	} {
		err := explainFault(&fs.PathError{Op: "open", Path: filepath.Join(base, "mcptrio", "file"), Err: errno})
		if !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %q", want, err)
		}
	}
	other := &fs.PathError{Op: "open", Path: filepath.Join(base, "file"), Err: syscall.EACCES}
	if got := explainFault(other); got.Error() != other.Error() {
		t.Errorf("an error about another file became %q", got)
	}
}

func TestPolicyThatALevelCannotEnforceNamesItsFlag(t *testing.T) {
	work, docs := filepath.FromSlash("/work"), filepath.FromSlash("/work/docs")
	roots := []sandbox.Root{{Path: work}, {Path: docs, ReadOnly: true}}
	for _, test := range []struct {
		level  confine.Level
		policy sandbox.Policy
		want   string
	}{
		{confine.Reduced, sandbox.Policy{Deny: []string{"*.pem"}}, `hide "*.pem" from commands; leave out --deny`},
		{confine.None, sandbox.Policy{Roots: roots}, "keep " + docs + " read-only; leave out --read-only and :ro"},
		{confine.Reduced, sandbox.Policy{Roots: roots}, "inside the writable " + work + "; leave out one of the two"},
	} {
		if err := explainFault(test.level.CheckPolicy(test.policy)); err == nil || !strings.HasSuffix(err.Error(), test.want) {
			t.Errorf("got %v, want it to end in %q", err, test.want)
		}
	}
}
