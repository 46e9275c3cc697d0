package server

import (
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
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
