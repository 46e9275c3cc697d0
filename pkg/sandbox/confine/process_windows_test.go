package confine

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/platform/subprocess"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// The test binary is also the command: it leaves a sleeping copy of itself behind.
func TestMain(m *testing.M) {
	switch os.Getenv("ROLE") {
	case "parent":
		attr := &os.ProcAttr{Env: []string{"ROLE=child"}, Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}}
		if _, err := os.StartProcess(subprocess.Executable(), nil, attr); err == nil {
			os.Stdout.WriteString("started " + os.Getenv("API_KEY"))
		}
		os.Exit(3)
	case "child":
		time.Sleep(10 * time.Minute)
	}
	os.Exit(m.Run())
}

func TestJobObjectEndsDescendants(t *testing.T) {
	t.Setenv("API_KEY", "secret")
	dir := t.TempDir()
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: dir}}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Start(Config{Sandbox: box, Least: Reduced, StateDir: t.TempDir()}); err == nil {
		t.Error("a level above none was accepted")
	}
	j, err := Start(Config{Sandbox: box, Least: None, StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	p, err := j.Run(Command{Args: []string{subprocess.Executable()}, Dir: dir, Env: []string{"ROLE=parent"}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Stdout.Close()
	defer p.Stderr.Close()
	if exit := p.Wait(); exit != (Exit{Code: 3, Lingering: true}) {
		t.Errorf("got %+v", exit)
	}
	p.Stop()
	// The pipe ends only when the child has.
	if output, _ := io.ReadAll(p.Stdout); strings.TrimSpace(string(output)) != "started" {
		t.Errorf("got %q", output)
	}
}
