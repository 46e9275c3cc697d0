//go:build unix

package backend

import (
	"context"
	"os"
	"syscall"

	"github.com/mcptrio/mcptrio/internal/platform/subprocess"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

const helperMode subprocess.Mode = "mcptrio-confine-helper"

// Taking over in init skips the rest of the program's start-up. It also keeps this
// goroutine on the main thread, so that the thread that gets restricted is another one.
func init() {
	helperMode.Main(func([]string) { process.Serve(newConfiner) })
}

// newBackend starts a helper process, in which this system's newConfiner builds the confinement.
// The helper gets none of the server's environment, since it runs beside the commands.
func newBackend(s spec.Spec) (Backend, error) {
	cmd := helperMode.Command(context.Background())
	cmd.Dir = "/"
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return process.NewLauncher(s, cmd, startHelper)
}
