package confine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	canaryFlag     = "--mcptrio-confine-canary"
	canaryVariable = "MCPTRIO_CONFINE_CANARY"
	canaryPatience = 20 * time.Second
)

// The canary is the importing program too, started as a jail's first command. The jail also sets
// a variable, so that no command line selects this mode: there the flag is an unknown one.
func init() {
	if len(os.Args) > 1 && os.Args[1] == canaryFlag && os.Getenv(canaryVariable) != "" {
		runCanary(os.Args[2:])
		syscall.Exit(0)
	}
}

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

// canary holds the files on which a jail is tested.
type canary struct {
	dir      string
	insideAt string
}

type probe struct {
	action, target string
	allowed        bool
	what           string
}

func newCanary(stateDir string, lay *layout) (*canary, error) {
	dir, err := os.MkdirTemp(stateDir, "canary")
	if err != nil {
		return nil, err
	}
	inside := filepath.Join(dir, "inside")
	c := &canary{dir: dir, insideAt: lay.grantOwn(inside, "canary")}
	if err := c.makeFiles(); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *canary) makeFiles() error {
	if err := os.Mkdir(filepath.Join(c.dir, "inside"), 0o700); err != nil {
		return err
	}
	for _, name := range []string{"outside", "inside/plain", "inside/masked", "inside/protected"} {
		if err := os.WriteFile(filepath.Join(c.dir, name), nil, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (c *canary) close() { os.RemoveAll(c.dir) }

// prove checks that commands can do what the layout allows, and cannot do what its level promises to stop.
func (c *canary) prove(l *launcher, lay layout) error {
	outside, maskedFile, protectedFile := filepath.Join(c.dir, "outside"), c.insideAt+"/masked", c.insideAt+"/protected"
	probes := []probe{
		{"write", c.insideAt + "/plain", true, "write in an allowed folder"},
		{"read", protectedFile, true, "read in an allowed folder"},
	}
	// A state folder that lies in a writable root is refused later, with a better message.
	if g, ok := lay.grantFor(outside); !ok || !g.Write || lay.Level == Full {
		probes = append(probes, probe{"read", outside, false, "read a file outside"}, probe{"write", outside, false, "change a file outside"})
	}
	if lay.Level == Full {
		probes = append(probes, probe{"read", maskedFile, false, "read a denied file"}, probe{"write", protectedFile, false, "change a protected file"})
	}
	if lay.Level.HasNamespaces() && os.Getpid() > 100 { // a lower number may be in use inside
		probes = append(probes, probe{"see", fmt.Sprint(os.Getpid()), false, "see the server's process"})
	}
	// Either fails on some machines: one has no loopback, the other too long a path.
	if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
		defer listener.Close()
		if !lay.Network && (lay.Level.HasNamespaces() || lay.Level == Reduced) {
			probes = append(probes, probe{"tcp", listener.Addr().String(), false, "reach the host's network"})
		}
	}
	if listener, err := net.Listen("unix", filepath.Join(c.dir, "socket")); err == nil {
		defer listener.Close()
		probes = append(probes, probe{"unix", listener.Addr().String(), false, "reach a socket outside"})
	}
	guards := append(secretGuards(lay, c.dir), guard{maskedFile, masked}, guard{protectedFile, readOnly})
	if err := l.guard(guards); err != nil {
		return err
	}
	return runProbes(l, probes)
}

func runProbes(l *launcher, probes []probe) error {
	args := []string{selfPath(), canaryFlag}
	for _, p := range probes {
		args = append(args, p.action, p.target)
	}
	process, err := l.run(Command{Args: args, Dir: "/", Env: []string{canaryVariable + "=1"}})
	if err != nil {
		return fmt.Errorf("its canary did not start: %w", err)
	}
	defer closeAll(process.Stdout, process.Stderr)
	defer time.AfterFunc(canaryPatience, process.Stop).Stop()
	output, _ := io.ReadAll(io.MultiReader(process.Stdout, process.Stderr))
	if exit := process.Wait(); exit.Code != 0 {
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
		if errno != 0 && p.allowed || isShortage(errno) {
			return fmt.Errorf("its canary could not %s: %w", p.what, errno)
		}
	}
	return nil
}

// secretGuards masks the layout's secrets, and any other paths, where a grant shows them.
func secretGuards(lay layout, others ...string) (guards []guard) {
	for _, path := range slices.Concat(lay.Secrets, others) {
		if _, shown := lay.grantFor(path); shown {
			guards = append(guards, guard{path, masked})
		}
	}
	return guards
}
