package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestShellNamesTheRuleAndTheFlag(t *testing.T) {
	needNamespaces(t)
	base := tree(t, files{"work/.env": "x", "work/a.pem": "x", "work/.git/config": "", "docs/page": "x", "outside/file": "x"})
	s := startShell(t, "--deny", "*.pem", base+"/work", base+"/docs:ro")
	s.stopped("cat .env", "--allow '.env'")
	s.stopped("rm a.pem", "*.pem", "--deny")
	s.stopped("echo x >> .git/config", "--allow '.git/config'")
	s.stopped("mv .git other", "cannot be moved")
	s.stopped("touch ../docs/new", ":ro")
	s.stopped("echo x > ../beside", base+"/beside", "server's arguments")
	s.stopped("cat "+base+"/outside/file", base+"/outside/file", "server's arguments")
	s.stopped("ln -s ../outside/file link; cat link", "outside allowed")
	s.stopped("touch /usr/new", "/usr/new", "outside allowed")
	readOnly := startShell(t, "--read-only", base+"/work")
	readOnly.stopped("touch new", "/work/new", "--read-only")
	readOnly.stopped("echo x > new", "/work/new", "--read-only")
	wantContains(t, s.run("echo {} > .mcp.json").notes(), ".mcp.json")
	for _, ordinary := range []string{"cat missing", "ls /usr/missing", "./missing.sh", "touch plain; ./plain"} {
		wantEqual(t, s.run(ordinary).notes(), "")
	}
}

func TestShellKeepsATrackedConfigWithACredentialReadOnly(t *testing.T) {
	needNamespaces(t)
	dir := tree(t, files{".mcp.json": `{"env":{"API_KEY":"hunter2x"}}`})
	git := testenv.Program(t, "git")
	must(t, exec.Command(git, "-C", dir, "init", "-q").Run())
	must(t, exec.Command(git, "-C", dir, "add", "-f", ".mcp.json").Run())
	s := startShell(t, dir)
	s.succeeds("cat .mcp.json")
	s.stopped(`echo " " >> .mcp.json`, "is read-only", "--allow '.mcp.json'")
}

func TestShellCopyOfADeniedFolderFails(t *testing.T) {
	needNamespaces(t)
	testenv.Program(t, "tar")
	s := startShell(t, tree(t, files{"home/.ssh/id": "x", "home/notes": "x"}))
	s.stopped("tar czf home.tgz home", "--allow '.ssh'")
	s.stopped("cp -a home copy", "--allow '.ssh'")
	s.succeeds("tar czf home.tgz --exclude .ssh home")
}

func TestShellRefusesTheCanarysFlag(t *testing.T) {
	file := tree(t, files{"file": "kept"}) + "/file"
	server := command(t, "mcp-shell", "--mcptrio-confine-canary", "write", file)
	server.Stderr = nil
	output, _ := server.CombinedOutput()
	wantContains(t, string(output), "unknown flag")
	content, err := os.ReadFile(file)
	must(t, err)
	wantEqual(t, string(content), "kept")
}

func TestShellEnvironment(t *testing.T) {
	home := tree(t, files{
		".bash_profile":                    `echo welcome; case $- in *i*) export PATH=$HOME/.nvm/versions/v1/bin:$HOME:$PATH PROFILE_TOKEN=hunter2;; esac`,
		".nvm/versions/v1/bin/tool":        "#!/bin/sh\ncat \"${0%/*}/../lib/data\"",
		".nvm/versions/v1/lib/data":        "found",
		".nvm/versions/v1/.netrc":          "hunter2",
		".gitconfig":                       "[user]\nname = \"A \\\"B\\\"\"\n[github]\ntoken = hunter2\n[commit]\ngpgsign = true\n",
		"diary":                            "hunter2",
		".cargo/credentials.toml":          "hunter2",
		".cargo/registry/cache/x/a.crate":  "",
		".local/state/other-program/token": "hunter2",
	})
	must(t, os.Chmod(home+"/.nvm/versions/v1/bin/tool", 0o755))
	server := command(t, "mcp-shell", "--env", "PASSED", "--env", "SET=a=b", tree(t, nil))
	server.Env = append(server.Env, "HOME="+home, "XDG_CONFIG_HOME=", "PATH=/usr/bin:/bin", "SHELL="+testenv.Program(t, "bash"), "API_KEY=hunter2", "PASSED=yes")
	s := confined(connect(t, legacy, server))
	wantEqual(t, s.succeeds(`tool; echo " $PASSED $SET"`), "found yes a=b\n")
	if r := s.run(`env; cat /proc/*/environ; grep -r hunter ~ "$CARGO_HOME"; git config --list`); strings.Contains(r.Stdout, "hunter2") || strings.Contains(r.Stdout, "gpgsign") {
		t.Errorf("commands can see a secret:\n%s", r.Stdout)
	}
	testenv.Program(t, "git")
	wantEqual(t, s.succeeds("git config user.name"), "A \"B\"\n")
}

// fetch needs only bash.
func fetch(port int, request string) string {
	return fmt.Sprintf(`exec 3<>/dev/tcp/127.0.0.1/%d && printf '%s HTTP/1.0\r\n\r\n' >&3 && cat <&3`, port, request)
}

func startWebServer(t *testing.T, body string) int {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).Port
}

func TestShellNetwork(t *testing.T) {
	needNamespaces(t)
	testenv.Program(t, "curl")
	dir := tree(t, files{"page": "published"})
	allowed, relayed, other := startWebServer(t, "allowed"), startWebServer(t, "relayed"), startWebServer(t, "other")
	startShell(t, dir).stopped(fetch(other, "GET /"), "--host-port", "--allow-host")
	wantContains(t, startShell(t, "--network", dir).succeeds(fetch(other, "GET /")), "other")

	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	published := free.Addr().(*net.TCPAddr).Port
	s := startShell(t, "--allow-host", fmt.Sprint("localhost:", allowed), "--host-port", strconv.Itoa(relayed), "--publish", strconv.Itoa(published), dir)
	for _, options := range []string{"", "--noproxy ''", "--noproxy '' --proxytunnel"} {
		wantEqual(t, s.succeeds(fmt.Sprintf("curl -fsS %s http://localhost:%d", options, allowed)), "allowed")
	}
	wantContains(t, s.succeeds(fetch(relayed, "GET /")), "relayed")
	s.stopped(fetch(other, "GET /"), "--host-port")
	startShell(t, dir).stopped(fmt.Sprintf("curl -s http://127.0.0.1:%d", other), "--host-port")
	s.stopped(fmt.Sprintf("curl -fsS --noproxy '' http://localhost:%d", other), fmt.Sprintf(`--allow-host "localhost:%d"`, other))
	wantEqual(t, startShell(t, "--allow-host", "127.0.0.1", dir).succeeds(fmt.Sprintf("curl -fsS http://127.0.0.1:%d", other)), "other")

	testenv.Program(t, "python3")
	s.background(fmt.Sprintf("python3 -m http.server --bind 127.0.0.1 %d | { read line; echo ready; cat; }", published))
	wantContains(t, s.succeeds(fetch(published, "GET /page")), "published")
	response, err := (&http.Client{Timeout: patience}).Get(fmt.Sprintf("http://127.0.0.1:%d/page", published))
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	wantEqual(t, string(body), "published")
}

func TestShellWithoutUserNamespaces(t *testing.T) {
	base := tree(t, files{"work/file": "inside", "outside": "x"})
	start := func(flags ...string) *client {
		return connect(t, legacy, withoutUserNamespaces(t, command(t, "mcp-shell", append(flags, base+"/work")...)))
	}
	s := confined(start("--confine", "reduced"))
	start().fails("run_command", args{"command": "true"}, "user namespace", "--confine reduced", ".env")
	start("--confine", "reduced", "--allow-host", "example.com").fails("run_command", args{"command": "true"}, "cannot", "--allow-host")
	start("--confine", "reduced", "--deny", "*.pem").fails("run_command", args{"command": "true"}, "cannot", "--deny")

	port := startWebServer(t, "served")
	wantEqual(t, s.succeeds("cat file"), "inside")
	s.stopped("cat ../outside", "outside allowed")
	s.stopped(fetch(port, "GET /"), "--network")
	wantContains(t, shell{start("--confine", "reduced", "--network")}.succeeds(fetch(port, "GET /")), "served")
	// The best level is used, whatever is accepted.
	shell{start("--confine", "none")}.stopped("cat ../outside")
}

// processes returns those on this machine whose command line holds the text.
func processes(text string) (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), text) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func wantProcesses(t *testing.T, text string, want int) {
	t.Helper()
	for deadline := time.Now().Add(patience); len(processes(text)) != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d processes match %q, want %d", len(processes(text)), text, want)
		}
	}
}

func TestShellEndsDaemons(t *testing.T) {
	needNamespaces(t)
	for i, level := range []string{"full", "reduced"} {
		t.Run(level, func(t *testing.T) {
			server := command(t, "mcp-shell", "--confine", level, tree(t, nil))
			if level == "reduced" {
				server = withoutUserNamespaces(t, server)
			}
			s := confined(connect(t, legacy, server))
			// Each daemon sleeps for a time that names it.
			name := func(n int) string { return fmt.Sprintf("sleep\x00600.%d%d%d\x00", os.Getpid(), i, n) }
			daemon := func(n int, more args) string {
				more["command"] = fmt.Sprintf("(setsid sleep 600.%d%d%d &); echo ready; %s", os.Getpid(), i, n, more["command"])
				return s.job("run_command", more).JobID
			}
			daemon(1, args{"command": ""})
			stopped := daemon(2, args{"command": "sleep 600", "wait_seconds": 0})
			wantProcesses(t, name(2), 1)
			s.job("stop_job", args{"job_id": stopped})
			wantEqual(t, len(processes(name(2))), 0)
			daemon(3, args{"command": "sleep 600", "timeout_seconds": 0.3})
			wantProcesses(t, name(3), 0)
			wantProcesses(t, name(1), 1)

			killHelper(t, server)
			wantProcesses(t, name(1), 0)
			wantContains(t, s.run("true").notes(), "built anew")

			daemon(4, args{"command": ""})
			wantProcesses(t, name(4), 1)
			must(t, server.Process.Kill())
			wantProcesses(t, name(4), 0)
		})
	}
}

func killHelper(t *testing.T, server *exec.Cmd) {
	for _, pid := range processes("mcptrio-confine-helper") {
		if status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)); strings.Contains(string(status), fmt.Sprintf("PPid:\t%d\n", server.Process.Pid)) {
			helper, err := os.FindProcess(pid)
			must(t, err)
			must(t, helper.Kill())
		}
	}
}

func TestShellClientsShareOnlyTheFolders(t *testing.T) {
	needNamespaces(t)
	testenv.Program(t, "python3")
	s := serveHTTP(t, command(t, "mcp-shell", tree(t, files{"page": "shared"}), tokenFlag(t, "alice", "bob")))
	alice, bob := confined(ways[0].connect(t, s.url, "alice")), confined(ways[0].connect(t, s.url, "bob"))
	port := startWebServer(t, "the host's")
	alice.background(fmt.Sprintf(`mkdir -p $XDG_CACHE_HOME; touch {/tmp,/dev/shm,$XDG_CACHE_HOME}/mine; python3 -m http.server --bind 127.0.0.1 %d | { read line; echo ready; cat; }`, port))
	for _, script := range []string{
		fetch(port, "GET /page") + " | grep shared", "grep -q 'http[.]server' /proc/[0-9]*/cmdline",
		"test -e /tmp/mine", "test -e /dev/shm/mine", "test -e $XDG_CACHE_HOME/mine",
	} {
		alice.succeeds(script)
		bob.stopped(script)
	}
	wantEqual(t, bob.succeeds("cat page"), "shared")
}

func TestShellDoctorNamesAnUnsetVariable(t *testing.T) {
	report, _ := atHome(t, t.TempDir(), "mcp-shell", "doctor", "--env", "NEVER_SET").Output() // a machine with no sandbox is a fault
	wantContains(t, string(report), "--env NEVER_SET=VALUE")
}
