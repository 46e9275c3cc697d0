// Command bench times the built servers beside their peers, over real pipes.
//
// Contenders take turns, each answer is checked before its time counts, and the
// medians are compared. A peer that is not installed is reported as missing.
// docs/performance.md says how to install them.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// suites lists the groups of rows, in the order of the report.
var suites = []struct {
	name string
	run  func(*bench)
}{
	{"start", measureStart},
	{"change", measureChanges},
	{"read", measureRead},
	{"large reads", measureLargeReads},
	{"search-names", onEachTree(measureNames)},
	{"search-first", onEachTree(measureFirstSearch)},
	{"search-warm", onEachTree(measureWarmSearch)},
	{"search-no-literal", onEachTree(measureNoLiteral)},
	{"search-minified", measureMinified},
	{"watch", measureWatch},
	{"resources", measureResources},
	{"time", measureTime},
	{"shell", measureShell},
	{"rest", measureRest},
	{"http", measureHTTP},
}

// A bench is one run of the benchmark: its settings, and the rows so far. The suites use it one after another.
type bench struct {
	bin      string // the built servers and the baseline
	scratch  string
	peers    string // where npm installed the peers
	linux    string // a Linux source tree, or ""
	otherFS  string // the command line of one more file server to time
	revision string
	overHTTP bool
	rows     []row
	clients  []*client // those that the current suite has started
}

func main() {
	log.SetFlags(0)
	b := new(bench)
	only := flag.String("only", "", "run only the suites whose names match this `regexp`")
	flag.StringVar(&b.bin, "bin", "", "`folder` of binaries that are already built (go build -o DIR ./cmd/... ./bench/...)")
	flag.StringVar(&b.peers, "peers", ".cache/peers", "`folder` in which npm installed the peers")
	flag.StringVar(&b.linux, "linux", "", "`folder` of a Linux source tree, for the rows on large trees")
	flag.StringVar(&b.otherFS, "fs", "", "`command` of another file server to time; the folder is added to it")
	flag.StringVar(&b.revision, "protocol", legacy, "protocol `revision` to speak to servers that know it; the npm peers always get "+legacy)
	flag.BoolVar(&b.overHTTP, "http", false, "reach our servers and the baseline over HTTP; the npm peers stay on stdio")
	chart := flag.String("chart", "", "also draw the rows that have a target, in this SVG `file`")
	flag.Parse()
	if err := b.run(*only); err != nil {
		log.Fatal(err)
	}
	if *chart != "" {
		check(os.WriteFile(*chart, b.chart(), 0o644))
	}
}

func (b *bench) run(only string) (err error) {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	b.scratch, err = os.MkdirTemp("", "mcptrio-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.bin == "" {
		b.bin = filepath.Join(b.scratch, "bin") + string(filepath.Separator)
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.bin, "./cmd/...", "./bench/baseline", "./bench/bare")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building (run this from the top of the repository): %w", err)
		}
	}
	defer b.stopServers()
	for _, s := range suites {
		if chosen.MatchString(s.name) && (!b.overHTTP || s.name != "start") {
			log.Printf("measuring %s", s.name)
			_ = exec.Command("sync").Run() // or the files of one suite would be written out during the next
			s.run(b)
			b.stopServers()
		}
	}
	b.report(os.Stdout)
	return nil
}

// stopServers stops those that are still running, so that they take no time from what is measured next.
func (b *bench) stopServers() {
	for _, c := range b.clients {
		c.close()
	}
	b.clients = nil
}

// ours returns the command of one of the built binaries, with a state folder of its own.
func (b *bench) ours(name string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(b.bin, name), arguments...)
	cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+filepath.Join(b.scratch, "state"))
	return cmd
}

// npmPeer returns the command of a peer from npm, or nil if it is not installed.
func (b *bench) npmPeer(name string, arguments ...string) *exec.Cmd {
	path, err := exec.LookPath(filepath.Join(b.peers, "node_modules", ".bin", name))
	if err != nil {
		return nil
	}
	return exec.Command(must(filepath.Abs(path)), arguments...)
}

// official returns the command of the official file server, or nil.
func (b *bench) official(dir string) *exec.Cmd { return b.npmPeer("mcp-server-filesystem", dir) }

// other returns the command of the file server named by -fs, or nil.
func (b *bench) other(dir string) *exec.Cmd {
	words := strings.Fields(b.otherFS)
	if len(words) == 0 {
		return nil
	}
	return exec.Command(words[0], append(words[1:], dir)...)
}

// folder returns a new, empty folder by its real path.
func (b *bench) folder() string {
	return must(filepath.EvalSymlinks(must(os.MkdirTemp(b.scratch, ""))))
}

// check ends the run on an error, since no figure can be trusted after one.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
