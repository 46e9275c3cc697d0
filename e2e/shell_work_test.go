package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

var workFiles = files{
	".env":       "TOKEN=secret\n",
	"go/go.mod":  "module example.com/hello\n\ngo 1.22\n",
	"go/main.go": "package main\n\nfunc main() { println(\"hello\") }\n",
	"go/web/web_test.go": `package web

import (
	"net"
	"testing"
)

func TestDial(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		_, err = net.Dial("tcp", listener.Addr().String())
	}
	if err != nil {
		t.Fatal(err)
	}
}
`,
	"node/package.json": `{"scripts": {"test": "node test.js"}}`,
	"node/test.js": `const server = require("http").createServer((_, response) => response.end("served")).listen(0, "127.0.0.1", async () => {
  console.log(await (await fetch("http://127.0.0.1:" + server.address().port)).text());
  process.exit();
});`,
	"pool.py":          "import multiprocessing as m\nif __name__ == '__main__':\n  with m.Pool(2) as p: print(p.map(abs, [-1, -2]))\n",
	"manager.py":       "import multiprocessing as m\nif __name__ == '__main__':\n  with m.Manager() as s: print(s.list([1, 2]))\n",
	"c/Makefile":       "hello: a.o b.o\n\tgcc -o $@ $^\n",
	"c/a.c":            "void b(void);\nint main(void) { b(); return 0; }\n",
	"c/b.c":            "#include <stdio.h>\nvoid b(void) { puts(\"hello\"); }\n",
	"rust/Cargo.toml":  "[package]\nname = \"hello\"\nversion = \"0.1.0\"\n",
	"rust/src/main.rs": "fn main() { println!(\"hello\"); }\n",
}

// quickGo turns optimisation off, since each test starts with an empty build cache.
const quickGo = `CGO_ENABLED=0 GOFLAGS="$GOFLAGS '-gcflags=all=-N -l -dwarf=false'"`

// ordinaryJobs must work with no flags. Those that need a socket or /tmp itself need level full.
var ordinaryJobs = []struct {
	name, needs, script, want string
	fullOnly                  bool
}{
	{"new repository", "git", "mkdir new; cd new; git init -q; touch a; git add .; git commit -qm one; git worktree add -q ../linked; git gc -q; git log --format=%s", "one", false},
	{"existing repository", "git", "git add c; git commit -qm two; git log -1 --format=%s", "two", false},
	{"go build", "go", "cd go; " + quickGo + " go build; ./hello 2>&1", "hello", false},
	{"go test", "go", "cd go; " + quickGo + " go test -vet=off ./web", "ok", true},
	{"npm test", "npm", "cd node; npm test", "served", true},
	{"Python pool", "python3", "python3 pool.py", "[1, 2]", false},
	{"Python manager", "python3", "python3 manager.py", "[1, 2]", true},
	{"openpty", "python3", "python3 -c 'import os; print(os.isatty(os.openpty()[1]))'", "True", false},
	{"make", "make gcc", "cd c; make -j2; ./hello", "hello", false},
	{"cargo run", "cargo", "cd rust; cargo run -q", "hello", false},
	{"shell idioms", "ps", `d=$(mktemp -d); mkfifo $d/f; echo a > $d/f & diff <(cat $d/f) - <<< a; ps -p $$ > /dev/null; tar -cf - c | tar -xf - -C $d; echo done > /dev/stdout`, "done", false},
	{"/tmp", "", "echo kept > /tmp/file; cat /tmp/file", "kept", true},
}

func TestShellOrdinaryJobs(t *testing.T) {
	t.Parallel()
	needNamespaces(t)
	// With one path and one state folder, the levels share a cache, and Go's library is compiled once.
	dir, state := tree(t, nil), t.TempDir()
	for _, level := range []string{"full", "reduced"} {
		t.Run(level, func(t *testing.T) {
			must(t, errors.Join(os.RemoveAll(dir), os.Rename(tree(t, workFiles), dir)))
			onHost(t, dir, nil, "git", "init", "-q")
			server := command(t, "mcp-shell", dir)
			if level == "reduced" {
				server = withoutUserNamespaces(t, command(t, "mcp-shell", "--confine", level, dir))
			}
			server.Env = append(server.Env, "XDG_STATE_HOME="+state)
			session := confined(connect(t, legacy, server)).ClientSession
			for _, job := range ordinaryJobs {
				if job.fullOnly && level != "full" {
					continue
				}
				t.Run(job.name, func(t *testing.T) {
					for program := range strings.FieldsSeq(job.needs) {
						testenv.Program(t, program)
					}
					const identity = "export GIT_{AUTHOR,COMMITTER}_NAME=t GIT_{AUTHOR,COMMITTER}_EMAIL=t@example.com; "
					wantContains(t, shell{&client{session, t}}.succeeds("set -e; "+identity+job.script), job.want)
				})
			}
		})
	}
}

func onHost(t *testing.T, dir string, env []string, program string, arguments ...string) {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, program), arguments...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// buildOffline has the host download a dependency from a registry, which is then gone.
func buildOffline(t *testing.T, registry files, project func(url string) (content files, env []string), download []string, script string) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("commands are not confined")
	}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if content, ok := registry[r.URL.Path]; ok {
			_, _ = io.WriteString(w, strings.ReplaceAll(content, "REGISTRY", "http://"+r.Host))
		} else {
			http.NotFound(w, r)
		}
	}))
	defer web.Close()
	content, env := project(web.URL)
	dir := tree(t, content)
	onHost(t, dir, env, download[0], download[1:]...)
	web.Close()
	server := command(t, "mcp-shell", dir)
	server.Env = append(server.Env, env...)
	wantEqual(t, confined(connect(t, legacy, server)).succeeds(script), "42\n")
}

func TestShellBuildsGoOffline(t *testing.T) {
	var archive bytes.Buffer
	zipped := zip.NewWriter(&archive)
	file, err := zipped.Create("example.com/dep@v1.0.0/dep.go")
	must(t, err)
	_, err = io.WriteString(file, "package dep\n\nconst Answer = 42\n")
	must(t, errors.Join(err, zipped.Close()))
	buildOffline(t, files{
		"/example.com/dep/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"/example.com/dep/@v/v1.0.0.mod":  "module example.com/dep\n",
		"/example.com/dep/@v/v1.0.0.zip":  archive.String(),
	}, func(url string) (files, []string) {
		return files{
			"go.mod": "module app\n\ngo 1.22\n\nrequire example.com/dep v1.0.0\n",
			"app.go": "package app\n\nimport \"example.com/dep\"\n\nvar _ [42]int = [dep.Answer]int{}\n", // no program, which would need the runtime compiled
		}, []string{"GOPROXY=" + url, "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOMODCACHE=" + t.TempDir()}
	}, []string{"go", "mod", "tidy"}, "go build && echo 42")
}

func TestShellBuildsRustOffline(t *testing.T) {
	var crate bytes.Buffer
	compressed := gzip.NewWriter(&crate)
	archive := tar.NewWriter(compressed)
	for name, text := range (files{"Cargo.toml": "[package]\nname = \"answer\"\nversion = \"1.0.0\"\n", "src/lib.rs": "pub const ANSWER: u8 = 42;\n"}) {
		must(t, archive.WriteHeader(&tar.Header{Name: "answer-1.0.0/" + name, Mode: 0o644, Size: int64(len(text))}))
		_, err := io.WriteString(archive, text)
		must(t, err)
	}
	must(t, errors.Join(archive.Close(), compressed.Close()))
	buildOffline(t, files{
		"/config.json":           `{"dl": "REGISTRY"}`,
		"/an/sw/answer":          fmt.Sprintf(`{"name": "answer", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`, sha256.Sum256(crate.Bytes())),
		"/answer/1.0.0/download": crate.String(),
	}, func(url string) (files, []string) {
		home := tree(t, files{"config.toml": "[source.crates-io]\nreplace-with = \"mirror\"\n[source.mirror]\nregistry = \"sparse+" + url + "/\"\n"})
		return files{
			"Cargo.toml":  "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[dependencies]\nanswer = \"1\"\n",
			"src/main.rs": "fn main() { println!(\"{}\", answer::ANSWER); }\n",
		}, []string{"CARGO_HOME=" + home}
	}, []string{"cargo", "fetch"}, "cargo run -q")
}

func TestShellSaysWhatACopyLeavesOut(t *testing.T) {
	needNamespaces(t)
	testenv.Program(t, "tar")
	s := startShell(t, tree(t, files{"home/.ssh/key": "x", "app/.env": "x"}))
	for _, script := range []string{"tar czf /tmp/a.tgz home", "tar czf /tmp/a.tgz -C home .", "cp -a home /tmp/a", "cd home && cp -a . /tmp/b"} {
		s.stopped(script, "is hidden", "--allow '.ssh'")
	}
	for _, script := range []string{"tar czf /tmp/a.tgz app", "tar czf /tmp/a.tgz -C app .", "cp -a app /tmp/c", "cp -a app copy", "cat app/.env"} {
		wantContains(t, s.run(script).notes(), "is hidden", "--allow '.env'")
	}
}
