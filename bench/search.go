package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A corpus is a tree to search, with a glob and patterns that suit it.
type corpus struct {
	name, dir, glob string
	patterns        []string
}

func onEachTree(measure func(*bench, corpus)) func(*bench) {
	return func(b *bench) {
		for _, c := range []corpus{
			{"Linux", b.linux, "*.rs", []string{"kmem_cache_create_usercopy", `(?i)deadlock detected`, `static int \w+_suspend_late\(`, "BUG_ON_ZERO|rcu_barrier_tasks|might_fault", "return -ENOTRECOVERABLE"}},
			{"Go", goSource(), "*.bash", []string{"ErrShortWrite", `(?i)deadline exceeded`, `func \(\w+ \*Conn\) Close`, "SetFinalizer|AddCleanup|KeepAlive", "return io.EOF"}},
			{"node_modules", filepath.Join(b.peers, "node_modules"), "*.yml", []string{"createServer", `(?i)not implemented`, `class \w+ extends Error`, "setImmediate|nextTick|queueMicrotask", "use client"}},
		} {
			if dir, err := filepath.EvalSymlinks(c.dir); c.dir != "" && err == nil {
				c.dir = must(filepath.Abs(dir))
				measure(b, c)
				b.stopServers()
			} else {
				log.Printf("no %s tree to search", c.name)
			}
		}
	}
}

func goSource() string {
	return filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src")
}

// wholeAnswers gives mcp-fs room to answer in full, as the peers do.
const wholeAnswers = "--max-output=8MiB"

func (b *bench) searcher(c corpus) *client { return b.start(b.ours("mcp-fs", c.dir, wholeAnswers)) }

// program returns a contender that runs a peer in the tree, and a check that an answer has the peer's lines.
func (c corpus) program(name string, arguments ...string) (contender, func(string) bool) {
	if _, err := exec.LookPath(name); err != nil {
		return nil, func(text string) bool { return text != "" }
	}
	run := func() string {
		cmd := exec.Command(name, arguments...)
		cmd.Dir = c.dir
		return string(must(cmd.Output()))
	}
	want := run()
	correct := func(text string) bool { return slices.Equal(places(text), places(want)) }
	return func() float64 { return timed(func() { run() }) }, correct
}

// places returns the sorted PATH or PATH:NUMBER that start the lines.
func places(text string) (all []string) {
	for line := range strings.Lines(text) {
		fields := strings.SplitN(strings.TrimRight(line, "/\n"), ":", 3)
		all = append(all, strings.Join(fields[:min(2, len(fields))], ":"))
	}
	slices.Sort(all)
	return all
}

func (c corpus) ripgrep(flag, pattern string) (contender, func(string) bool) {
	return c.program("rg", "--no-config", "--hidden", "--no-ignore", flag, "--regexp", pattern)
}

func measureNames(b *bench, c corpus) {
	ours, official := b.searcher(c), b.start(b.official(c.dir))
	fd, correct := c.program("fd", "--unrestricted", "--absolute-path", "--case-sensitive", "--glob", c.glob)
	query := args{"path": c.dir, "pattern": c.glob, "includeIgnored": true}
	first := b.firstSearch(c, "search_files", query, correct)
	b.compare("Find names, first time, "+c.name, 15, first, peer{"fd", fd, 1})
	b.compare("Find names, first time, "+c.name, 1, first, peer{"official", official.calling("search_files", args{"path": c.dir, "pattern": "**/" + c.glob}, correct), 0})
	b.compare("Find names, again, "+c.name, 15, ours.calling("search_files", query, correct), peer{"fd", fd, 1})
}

func measureFirstSearch(b *bench, c corpus) {
	for _, pattern := range c.patterns {
		rg, correct := c.ripgrep("--line-number", pattern)
		b.compare(searchRow("First search", c, pattern), 5, b.firstSearch(c, "grep_files", args{"pattern": pattern, "includeIgnored": true}, correct), peer{"rg", rg, 1 / 1.25})
	}
}

// firstSearch returns a contender that starts a new server for each search.
func (b *bench) firstSearch(c corpus, tool string, query args, correct func(string) bool) contender {
	return b.fresh(func(ours *client) float64 { return ours.calling(tool, query, correct)() }, "mcp-fs", c.dir, wholeAnswers)
}

func measureWarmSearch(b *bench, c corpus) {
	ours := b.searcher(c)
	idle := ours.memory("VmRSS")
	// The index holds nothing of any pattern, so one that is repeated is as good as new.
	ours.call("grep_files", args{"pattern": "a pattern of no further use", "includeIgnored": true})
	time.Sleep(5 * time.Second) // for the index, as a model would think
	for _, pattern := range c.patterns {
		rg, correct := c.ripgrep("--line-number", pattern)
		b.compare(searchRow("Warm search", c, pattern), 7, ours.calling("grep_files", args{"pattern": pattern, "includeIgnored": true}, correct), peer{"rg", rg, 2})
	}
	b.limit(megabytes, "Peak memory of warm searches over idle, "+c.name, ours.memory("VmHWM")-idle, 128e6)
}

func measureNoLiteral(b *bench, c corpus) {
	ours := b.searcher(c)
	for _, pattern := range []string{`\b[A-Z]{4}\d{6}\b|\d{4}[[:punct:]]\d\d[[:punct:]]\d\d`, `[a-z]{12,}\s+[a-z]{12,}`} {
		rg, correct := c.ripgrep("--count", pattern)
		b.compare(searchRow("No literal", c, pattern), 3, ours.calling("grep_files", args{"pattern": pattern, "output": "count", "includeIgnored": true}, correct), peer{"rg", rg, 1.0 / 3})
	}
}

// measureMinified searches files that are each one line of 2 MB, cut from the source of Go's runtime.
func measureMinified(b *bench) {
	var words []string
	for _, path := range must(filepath.Glob(filepath.Join(goSource(), "runtime", "*.go"))) {
		words = append(words, strings.Fields(string(must(os.ReadFile(path))))...)
	}
	c, line := corpus{name: "100 lines of 2 MB", dir: b.folder()}, []byte(strings.Join(words, " "))
	defer os.RemoveAll(c.dir)
	const size = 2_000_000
	for i := range 100 {
		fileIn(c.dir, fmt.Sprint(i, ".min"), line[i*(len(line)-size)/100:][:size])
	}
	for _, pattern := range []string{"func goschedImpl", `(?i)all goroutines are asleep`, `func \w+Finalizer\(`} {
		rg, correct := c.ripgrep("--count", pattern)
		b.compare(searchRow("First search", c, pattern), 5, b.firstSearch(c, "grep_files", args{"pattern": pattern, "output": "count"}, correct), peer{"rg", rg, 1 / 1.25})
	}
}

func searchRow(work string, c corpus, pattern string) string {
	return fmt.Sprintf("%s, %s, `%s`", work, c.name, strings.ReplaceAll(pattern, "|", `\|`))
}
