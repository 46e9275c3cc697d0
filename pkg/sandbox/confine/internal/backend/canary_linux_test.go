package backend

import (
	"os"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/internal/platform/subprocess"
	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

func TestCanaryNoticesMissingWalls(t *testing.T) {
	for _, claimed := range []spec.Level{spec.Full, spec.Reduced} {
		s := spec.Spec{Level: spec.None, MaxProcesses: 10}
		c, err := newCanary(t.TempDir(), &s)
		testenv.Must(t, err)
		b, err := newBackend(s)
		testenv.Must(t, err)
		defer b.Close()
		s.Level = claimed
		if err := c.prove(b, s); err == nil || !strings.Contains(err.Error(), "could read a file outside") {
			t.Errorf("an unconfined helper passed for level %d: %v", claimed, err)
		}
	}
}

func TestHelperModesDoNothingWhenStartedByHand(t *testing.T) {
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(dir+"/file", []byte("kept"), 0o644))
	args := []string{"write", dir + "/file", "write", dir + "/new"}
	for _, mode := range []subprocess.Mode{canaryMode, helperMode} {
		byHand := mode.Command(t.Context(), args...)
		byHand.Env = nil
		output, err := byHand.CombinedOutput()
		if err == nil || !strings.Contains(string(output), "flag provided but not defined") {
			t.Errorf("the flag of %s was accepted: %s", mode, output)
		}
	}

	testenv.Must(t, canaryMode.Command(t.Context(), args...).Run())
	if content, _ := os.ReadFile(dir + "/file"); string(content) != "kept" {
		t.Errorf("the canary left %q", content)
	}
	if _, err := os.Stat(dir + "/new"); err == nil {
		t.Error("the canary made a file")
	}

	helper := helperMode.Command(t.Context())
	helper.Stdin = strings.NewReader("text")
	if output, _ := helper.CombinedOutput(); len(output) > 0 {
		t.Errorf("with no socket, the helper printed %s", output)
	}
}
