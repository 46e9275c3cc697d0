package confine

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
)

// The test binary is also the program that tries what a shell cannot.
func init() {
	if len(os.Args) == 4 && os.Args[1] == "attempt" {
		if err := attempt(os.Args[2], os.Args[3]); err != nil {
			fmt.Println(err)
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}
}

func attempt(action, target string) error {
	number, _ := strconv.Atoi(target)
	loopback := &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: number}
	switch action {
	case "mptcp":
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP)
		if err != nil {
			return attempt("tcp", "127.0.0.1:"+target) // this kernel has none
		}
		return unix.Connect(fd, loopback)
	case "udp":
		conn, err := net.Dial("udp", target)
		if err == nil {
			_, _ = conn.Write([]byte("?"))
			_, err = conn.Read(make([]byte, 1))
		}
		return err
	case "pair":
		fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(fds[0], []byte("?"), 0, &unix.SockaddrUnix{Name: target})
	case "own-tcp", "own-unix":
		listener, err := net.Listen(action[len("own-"):], target)
		if err != nil {
			return err
		}
		defer listener.Close()
		return attempt(listener.Addr().Network(), listener.Addr().String())
	case "truncate":
		return os.Truncate(target, 0)
	case "setxattr":
		if err := unix.Setxattr(target, "user.test", nil, 0); !errors.Is(err, unix.ENOTSUP) {
			return err
		}
		return nil
	case "prlimit":
		var limit unix.Rlimit
		return errors.Join(unix.Getrlimit(unix.RLIMIT_CORE, &limit), unix.Prlimit(number, unix.RLIMIT_CORE, &limit, nil))
	case "retag":
		return unix.Setrlimit(process.TagLimit, &unix.Rlimit{Cur: 1, Max: unix.RLIM_INFINITY})
	case "userns":
		cmd := exec.Command("/bin/sh", "-c", ":")
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER}
		return cmd.Run()
	}
	_, err := net.Dial(action, target)
	return err
}

// The Landlock ABI that brought each ability.
const (
	abiScopes      = 6
	abiUnixSockets = 9
)

// The columns of the table of actions. None shows that each attempt can succeed.
var columns = []struct {
	name  string
	level Level
	abi   int
}{
	{"full", Full, abiUnixSockets},
	{"full, ABI 4", Full, 4},
	{"full, ABI 1", Full, 1},
	{"reduced", Reduced, abiUnixSockets},
	{"reduced, ABI 4", Reduced, 4},
	{"none", None, 0},
}

// actions has one letter a column: o where the script succeeds, and - where it is stopped.
var actions = []struct{ want, script string }{
	{"oooooo", "echo x > new; mkdir d; mv new d; rm -r d"},
	{"oooooo", `echo x > "${TMPDIR:-/tmp}/$$-$NAME"; rm "${TMPDIR:-/tmp}/$$-$NAME"`},
	{"-----o", "cat $OUT/file"},
	{"-----o", "ln -s $OUT/file link; cat link"},
	{"-----o", "ls $OUT"},
	{"-----o", "echo x > $OUT/new"},
	{"-----o", "echo x > ../beside"},
	{"-----o", "echo x >> $OUT/file"},
	{"-----o", "$TRY truncate $OUT/file"},
	{"-----o", "ln $OUT/file hard"},
	{"-----o", "cat $STATE/token"},
	{"---ooo", "test -e $OUT/file"},
	{"---ooo", "chmod 600 $OUT/file"},
	{"---ooo", "touch -c -t 200001010000 $OUT/file; test $OUT/file -ot .git/HEAD"},
	{"---ooo", "$TRY setxattr $OUT/file"},
	{"---ooo", "echo x > .git/hooks/pre-commit"},
	{"---ooo", "echo >> .git/config"},
	{"---ooo", "mv .git moved; mv moved .git"},
	{"---ooo", "cat .env"},
	{"---ooo", "ln .env copy"},
	{"---ooo", "mv sub moved; cat moved/.env"},
	{"---ooo", "cat .ssh/key"},
	{"oooooo", "echo {} > .mcp.json"},
	{"-----o", "echo . > .git/commondir; i=0; while [ -e .git/commondir ] && [ $((i += 1)) -lt $POLLS ]; do sleep 0.05; done; rm .git/commondir"},
	{"-----o", "$TRY tcp 127.0.0.1:$PORT"},
	{"-----o", "$TRY mptcp $PORT"},
	{"-----o", "$TRY udp $UDP"},
	{"ooo--o", "$TRY own-tcp 127.0.0.1:0"},
	{"-----o", "$TRY unix $OUT/s"},
	{"-----o", "$TRY pair $OUT/d"},
	{"-----o", "$TRY unix @$NAME"},
	{"-oo--o", "$TRY unix host-socket"},
	{"oooo-o", "$TRY own-unix own-socket"},
	{"----oo", "kill -0 $OTHER"},
	{"-----o", "cat /proc/$OTHER/environ"},
	{"---ooo", "cat /proc/$OTHER/cmdline"},
	{"-----o", "$TRY prlimit $OTHER"},
	{"-----o", "$TRY retag 0"},
}

func TestActions(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	for i, column := range columns {
		t.Run(column.name, func(t *testing.T) {
			if abi, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); max(int(abi), 0) < column.abi {
				t.Skipf("needs Landlock ABI %d", column.abi)
			}
			p := newFixture(t, map[string]string{
				".env": "x", "sub/.env": "x", ".ssh/key": "x", ".git/HEAD": "", ".git/config": "", ".git/hooks/sample": "", "../out/file": "x", "../state/token": "x",
			})
			config := p.config(column.level, sandbox.Policy{})
			config.landlockCap, config.Programs = column.abi, []string{self}
			j := p.start(config)
			variables := fmt.Sprintf("TRY='%s attempt' STATE=%s OUT=%s %s; ", self, p.state, p.outside, startTargets(t, p))
			if variables += "POLLS=1000; "; column.level == None {
				variables += "POLLS=2; "
			}
			for _, action := range actions {
				if output, exit := j.run(variables + action.script); (exit.Code == 0) != (action.want[i] == 'o') {
					t.Errorf("%s: want %c, got exit %d: %s", action.script, action.want[i], exit.Code, output)
				}
			}
			if column.level != None {
				j.fails(variables + "$TRY userns 0")
				j.fails("cat /proc/$PPID/environ")
				j.fails("for task in /proc/$PPID/task/*; do cat $task/maps && exit 0; done; exit 1")
			}
		})
	}
}

// startTargets starts the sockets and the process that the actions aim at, and returns their addresses.
func startTargets(t *testing.T, p *fixture) string {
	name := fmt.Sprint("mcptrio-test-", os.Getpid())
	t.Chdir(p.work) // a socket's path is short
	var port int
	for _, address := range [][2]string{{"unix", "../out/s"}, {"unix", "host-socket"}, {"unix", "@" + name}, {"tcp", "127.0.0.1:0"}} {
		listener, err := net.Listen(address[0], address[1])
		must(t, err)
		t.Cleanup(func() { listener.Close() })
		if tcp, ok := listener.Addr().(*net.TCPAddr); ok {
			port = tcp.Port
		}
	}
	datagrams, err := net.ListenPacket("unixgram", "../out/d")
	must(t, err)
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	go func() {
		if _, from, err := udp.ReadFrom(make([]byte, 1)); err == nil {
			_, _ = udp.WriteTo([]byte("!"), from)
		}
	}()
	other := exec.Command("sleep", "600")
	must(t, other.Start())
	t.Cleanup(func() {
		datagrams.Close()
		udp.Close()
		_ = other.Process.Kill()
		_ = other.Wait()
	})
	return fmt.Sprintf("NAME=%s PORT=%d UDP=%s OTHER=%d", name, port, udp.LocalAddr(), other.Process.Pid)
}

func TestAsAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("the other tests have run as one")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("", "confine")
	must(t, err)
	defer os.RemoveAll(dir)
	binary, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	// A process forked during the write would hold the copy open, and it could then not be run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(dir+"/test", binary, 0o755)
	syscall.ForkLock.RUnlock()
	must(t, errors.Join(err, os.Chmod(dir, 0o755), os.Mkdir(dir+"/home", 0o755)))
	if err := os.Chown(dir+"/home", nobody, nobody); err != nil {
		testenv.Missing(t, "needs a second user: %v", err)
	}
	cmd := exec.Command(dir+"/test", "-test.run=Actions|Restrictions|Hides|Masked|Redirected|Stop|Worktree")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir+"/home", "TMPDIR=/tmp", "PATH=/usr/local/bin:/usr/bin:/bin")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestRootKeepsOwnershipButNotTheSystemsSecrets(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	secrets := strings.Fields(newFixture(t, nil).host("find /etc/ ! -type l ! -perm -004 -print -prune"))
	if len(secrets) == 0 {
		t.Skip("needs a private file in /etc")
	}
	for _, level := range []Level{Full, Reduced} {
		p := newFixture(t, map[string]string{"theirs": "x"})
		must(t, os.Chown(p.work+"/theirs", 1234, 1234))
		j := p.jail(level)
		j.ok("echo y > theirs; cp -p theirs copy; test $(stat -c %u copy) = 1234; cat /etc/passwd")
		for _, secret := range secrets {
			j.fails(fmt.Sprintf(": < '%s'; test -f '%[1]s'", secret))
		}
	}
}

func TestLoopbackIsPrivateToEachJail(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	p := newFixture(t, nil)
	config := p.config(Full, sandbox.Policy{})
	config.Programs = []string{self}
	one, other := p.start(config), p.start(config)
	listener, err := one.Listen(0)
	must(t, err)
	defer listener.Close()
	connect := filepath.Clean(self) + " attempt tcp " + listener.Addr().String()
	one.ok(connect)
	other.fails(connect)
	conn, err := one.Dial(listener.Addr().(*net.TCPAddr).Port)
	must(t, err)
	conn.Close()

	config.Network = true
	host, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer host.Close()
	for _, level := range []Level{Full, Reduced} {
		config.Least, config.best = level, &level
		p.start(config).ok(self + " attempt tcp " + host.Addr().String())
	}
}
