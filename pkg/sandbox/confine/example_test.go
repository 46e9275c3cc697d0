//go:build unix

package confine_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

// A command can work in the project, but cannot read the project's .env.
func ExampleStart() {
	project, err := os.MkdirTemp("", "project")
	check(err)
	defer os.RemoveAll(project)
	check(os.WriteFile(filepath.Join(project, ".env"), []byte("KEY=secret\n"), 0o600))
	state, err := os.MkdirTemp("", "state")
	check(err)
	defer os.RemoveAll(state)

	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: project}}, Private: []string{state}})
	check(err)
	jail, err := confine.Start(confine.Config{Sandbox: box, Least: confine.Full, StateDir: state})
	check(err)
	defer jail.Close()

	const script = "echo hello > greeting; cat greeting .env"
	process, err := jail.Run(confine.Command{Args: []string{"/bin/sh", "-c", script}, Dir: project})
	check(err)
	defer process.Stdout.Close()
	defer process.Stderr.Close()
	_, err = io.Copy(os.Stdout, process.Stdout)
	check(err)
	fmt.Println("exit code", process.Wait().Code)
	// Output:
	// hello
	// exit code 1
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
