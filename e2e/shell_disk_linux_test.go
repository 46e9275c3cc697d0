package e2e

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestShellOnAFullDisk(t *testing.T) {
	if !testenv.MayMount(t) {
		return
	}
	disk := testenv.Mount(t, "tmpfs", tree(t, nil), "tmpfs", 0, "size=512k")
	start := func() shell {
		server := command(t, "mcp-shell", tree(t, nil))
		server.Env = append(server.Env, "XDG_STATE_HOME="+disk)
		return shell{connect(t, legacy, server)}
	}
	refused := func(s shell, cause string) {
		t.Helper()
		r := s.call("run_command", args{"command": "true"})
		if !r.IsError || !strings.Contains(r.text, cause) || strings.Contains(r.text, "--confine") {
			t.Errorf("want %q and no lower level, got: %s", cause, r.text)
		}
	}

	s := start()
	if os.WriteFile(disk+"/filler", make([]byte, 1<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	refused(s, "the disk is full")
	must(t, os.Remove(disk+"/filler"))

	// The disk fills again while this output is kept.
	r := confined(s.client).run("seq 300000; echo end")
	wantContains(t, r.Stdout, "1\n2\n", "\n300000\nend\n")
	wantContains(t, r.notes(), "could not be kept", "the disk is full")
	wantContains(t, s.job("read_job", args{"job_id": r.JobID, "offset": 200_000}).Stdout, "\n36000\n")
	wantContains(t, s.job("read_job", args{"job_id": r.JobID, "offset": 1_000_000}).notes(), "were not kept")

	disk = testenv.Mount(t, "tmpfs", tree(t, nil), "tmpfs", unix.MS_RDONLY, "")
	refused(start(), "the state folder cannot be written")
}
