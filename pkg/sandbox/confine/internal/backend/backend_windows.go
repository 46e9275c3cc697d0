package backend

import (
	"net"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// Levels are those that this system may have, best first.
var Levels = []spec.Level{spec.None}

// unconfined only controls processes. Its commands share the host's files and network.
type unconfined struct{ *process.Launcher }

func newBackend(s spec.Spec) (Backend, error) {
	return unconfined{process.NewLauncher(s.MaxProcesses)}, nil
}

func (unconfined) Restrict([]spec.Restriction) error           { return nil }
func (unconfined) Listen(address string) (net.Listener, error) { return net.Listen("tcp", address) }
func (unconfined) Dial(address string) (net.Conn, error)       { return net.Dial("tcp", address) }

func gaps(spec.Spec) []string { return nil }
