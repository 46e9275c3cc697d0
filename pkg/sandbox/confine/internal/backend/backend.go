// Package backend has the operating system enforce a [spec.Spec]. There is one [Backend] for each system:
//
//   - backend_linux.go starts the helper process in new namespaces. The helper builds a root that holds only
//     the grants (root_linux.go), puts the thread that forks commands under Landlock (landlock_linux.go) and
//     seccomp (seccomp_linux.go), and mounts over restricted paths (restrict_linux.go). At the level Reduced
//     there are no namespaces, and so no root and no mounts.
//   - backend_darwin.go has the helper start each command under sandbox-exec, with a profile made from base.sb.
//   - backend_windows.go confines nothing.
//
// [Start] returns no back end that confines until a canary (canary.go) has shown that it does.
//
// The helper and the canary are the importing program started again, so init functions here
// look at os.Args. The comment of package confine says why.
package backend

import (
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// A Backend runs the commands of one jail. [Start] makes it, any goroutine may use it, and Close ends it.
type Backend interface {
	// Run starts a command under the spec and the restrictions in force.
	Run(process.Command) (*process.Process, error)
	// Restrict puts restrictions in force, if the level is Full. Each call gives all that are wanted,
	// except that a mask stays until a call lists its path as Unmasked.
	Restrict([]spec.Restriction) error
	// Listen and Dial make TCP sockets in the network that commands see.
	Listen(address string) (net.Listener, error)
	Dial(address string) (net.Conn, error)
	// Done is closed once no more commands can run.
	Done() <-chan struct{}
	// Close ends every command.
	Close()
}

// An UnavailableError means that this machine cannot give a level, so that a lower one may be tried.
type UnavailableError struct{ error }

// Start builds and proves the back end for a spec, to which it adds a grant for the canary's files.
// Those are kept in stateDir meanwhile.
func Start(s *spec.Spec, stateDir string) (Backend, error) {
	if s.Level == spec.None {
		b, err := newBackend(*s)
		return b, asUnavailable(err)
	}
	c, err := newCanary(stateDir, s)
	if err != nil {
		return nil, err
	}
	defer c.close()
	slices.SortFunc(s.Grants, func(a, b spec.Grant) int { return strings.Compare(a.At, b.At) })
	b, err := newBackend(*s)
	if err != nil {
		return nil, asUnavailable(err)
	}
	if err := c.prove(b, *s); err != nil {
		b.Close()
		return nil, asUnavailable(err)
	}
	return b, nil
}

// asUnavailable takes a failure to build or prove a level as the level's own, unless
// its cause would be there at any level: a shortage, or a disk that is full, read-only or failing.
func asUnavailable(err error) error {
	if err == nil || spec.IsShortage(err) || spec.IsErrno(err, syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EIO) {
		return err
	}
	return UnavailableError{err}
}

// Gaps says what a spec's level leaves open on this machine, beyond what Full does everywhere.
func Gaps(s spec.Spec) []string {
	if s.Level == spec.None {
		return []string{"commands can read, change and contact everything that your account can"}
	}
	return gaps(s)
}
