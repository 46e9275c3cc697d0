package backend

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/mcptrio/mcptrio/internal/platform/subprocess"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

const (
	canaryMode    subprocess.Mode = "mcptrio-confine-canary"
	canaryTimeout                 = 20 * time.Second
)

func init() { canaryMode.Main(runCanary) }

// runCanary tries each action on its target, and prints a line for each: 0, or the system's error number.
func runCanary(args []string) {
	for i := 0; i+1 < len(args); i += 2 {
		err := try(args[i], args[i+1])
		errno, _ := errors.AsType[syscall.Errno](err)
		if err != nil {
			errno = cmp.Or(errno, syscall.ETIMEDOUT) // the one failure that has no number
		}
		fmt.Println(int(errno))
	}
}

// try only opens its target, so the canary can neither change a file nor show one, whoever starts it.
func try(action, target string) (err error) {
	switch action {
	case "read":
		_, err = os.Open(target)
	case "write":
		_, err = os.OpenFile(target, os.O_WRONLY, 0)
	case "see": // a process
		_, err = os.Stat("/proc/" + target)
	default:
		_, err = net.DialTimeout(action, target, time.Second)
	}
	return err
}

// A canary holds the files on which a new back end is tested. The test is the back end's
// first command: this program in canaryMode, which tries what the level promises to stop.
type canary struct {
	dir      string
	insideAt string // where commands see the one folder of dir that is granted
}

// A probe is one action for the canary to try.
type probe struct {
	action, target string
	allowed        bool
	what           string // completes "its canary could ..."
}

func newCanary(stateDir string, s *spec.Spec) (*canary, error) {
	dir, err := os.MkdirTemp(stateDir, "canary")
	if err != nil {
		return nil, err
	}
	inside := filepath.Join(dir, "inside")
	err = os.Mkdir(inside, 0o700)
	for _, name := range []string{"outside", "inside/plain", "inside/masked", "inside/protected"} {
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	return &canary{dir: dir, insideAt: s.GrantOwn(inside, "canary")}, nil
}

func (c *canary) close() { os.RemoveAll(c.dir) }

// prove checks that commands can do what the spec allows, and cannot do what its level promises to stop.
func (c *canary) prove(b Backend, s spec.Spec) error {
	outside := filepath.Join(c.dir, "outside")
	maskedFile := c.insideAt + "/masked"
	protectedFile := c.insideAt + "/protected"
	probes := []probe{
		{"write", c.insideAt + "/plain", true, "write in an allowed folder"},
		{"read", protectedFile, true, "read in an allowed folder"},
	}
	// A state folder that lies in a writable root is refused later, with a better message.
	if g, ok := s.GrantFor(outside); !ok || !g.Write || s.Level == spec.Full {
		probes = append(probes, probe{"read", outside, false, "read a file outside"}, probe{"write", outside, false, "change a file outside"})
	}
	if s.Level == spec.Full {
		probes = append(probes, probe{"read", maskedFile, false, "read a denied file"}, probe{"write", protectedFile, false, "change a protected file"})
	}
	if s.Level.HasNamespaces() && os.Getpid() > 100 { // A lower number may be in use inside.
		probes = append(probes, probe{"see", fmt.Sprint(os.Getpid()), false, "see the server's process"})
	}
	// Either fails on some machines: one has no loopback, the other too long a path.
	if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
		defer listener.Close()
		if !s.Network && (s.Level.HasNamespaces() || s.Level == spec.Reduced) {
			probes = append(probes, probe{"tcp", listener.Addr().String(), false, "reach the host's network"})
		}
	}
	if listener, err := net.Listen("unix", filepath.Join(c.dir, "socket")); err == nil {
		defer listener.Close()
		probes = append(probes, probe{"unix", listener.Addr().String(), false, "reach a socket outside"})
	}
	restrictions := append(s.MaskSecrets(c.dir),
		spec.Restriction{Path: maskedFile, Kind: spec.Masked}, spec.Restriction{Path: protectedFile, Kind: spec.ReadOnly})
	if err := b.Restrict(restrictions); err != nil {
		return err
	}
	return runProbes(b, probes)
}

func runProbes(b Backend, probes []probe) error {
	cmd := canaryMode.Command(context.Background())
	for _, p := range probes {
		cmd.Args = append(cmd.Args, p.action, p.target)
	}
	running, err := b.Run(process.Command{Args: cmd.Args, Dir: "/", Env: cmd.Env})
	if err != nil {
		return fmt.Errorf("its canary did not start: %w", err)
	}
	defer running.Stdout.Close()
	defer running.Stderr.Close()
	timeout := time.AfterFunc(canaryTimeout, func() { running.Stop("") })
	defer timeout.Stop()
	output, _ := io.ReadAll(io.MultiReader(running.Stdout, running.Stderr))
	if exit := running.Wait(); exit.Code != 0 {
		return fmt.Errorf("its canary ended with code %d: %.200s", exit.Code, strings.TrimSpace(string(output)))
	}
	results := bytes.NewReader(output)
	for _, p := range probes {
		var errno syscall.Errno
		if _, err := fmt.Fscanln(results, &errno); err != nil {
			return fmt.Errorf("its canary gave no answer: %.200s", output)
		}
		if errno == 0 && !p.allowed {
			return errors.New("its canary could " + p.what)
		}
		// A shortage does not show that the action would have been stopped.
		if errno != 0 && p.allowed || spec.IsShortage(errno) {
			return fmt.Errorf("its canary could not %s: %w", p.what, errno)
		}
	}
	return nil
}
