package e2e

import (
	"encoding/json/v2"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"
)

type toolCall struct {
	tool      string
	arguments args
}

// everyFileTool uses each tool that takes a path, on dir/file. In order, they leave the tree as it was.
var everyFileTool = []toolCall{
	{"read_text_file", args{"path": "dir/file"}},
	{"read_media_file", args{"path": "dir/file"}},
	{"read_multiple_files", args{"paths": []string{"dir/file"}}},
	{"get_file_info", args{"path": "dir/file"}},
	{"list_directory", args{"path": "dir"}},
	{"list_directory_with_sizes", args{"path": "dir"}},
	{"directory_tree", args{"path": "."}},
	{"search_files", args{"path": ".", "pattern": "*"}},
	{"grep_files", args{"path": ".", "pattern": "text"}},
	{"wait_for_changes", args{"path": "dir"}},
	{"edit_file", replacing("dir/file", "text", "edited")},
	{"replace_in_files", args{"path": ".", "pattern": "edited|text", "replacement": "replaced"}},
	{"write_file", args{"path": "dir/file", "content": "more", "append": true}},
	{"write_file", args{"path": "dir/file", "content": "text"}},
	{"create_directory", args{"path": "dir/new"}},
	{"move_file", args{"source": "dir/file", "destination": "dir/new/file"}},
	{"undo", nil},
	{"copy_file", args{"source": "dir", "destination": "copy"}},
	{"read_text_file", args{"path": "copy/file"}},
	{"delete_file", args{"path": "copy", "recursive": true}},
	{"delete_file", args{"path": "dir/new", "recursive": true}},
	{"delete_file", args{"path": "dir/file"}},
	{"undo", nil},
	{"list_history", args{"path": "dir"}},
}

// snapshotOf describes a tree with its ctimes, which any change to it moves.
func snapshotOf(t *testing.T, dir string) (description string) {
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		var stat unix.Stat_t
		must(t, err)
		must(t, unix.Lstat(path, &stat))
		description += fmt.Sprintln(path, stat.Size, stat.Ctim)
		return nil
	}))
	return description
}

func TestSwapsRacedAgainstEveryFileTool(t *testing.T) {
	for name, target := range map[string]string{"root/dir": "outside/dir", "root/dir/file": "outside/dir/file", "root": "outside"} {
		t.Run(name, func(t *testing.T) {
			top := tree(t, files{"root/dir/file": "text", "outside/dir/file": "SECRET" + strings.Repeat(" text", 500), "outside/dir/SECRET-name": ""})
			outside, swapped, link := filepath.Join(top, "outside"), filepath.Join(top, name), filepath.Join(top, "link")
			must(t, os.Symlink(filepath.Join(top, target), link))
			before := snapshotOf(t, outside)
			c := connect(t, modern, command(t, "mcp-fs", filepath.Join(top, "root")))

			var stop atomic.Bool
			var swapper sync.WaitGroup
			swapper.Go(func() {
				for !stop.Load() {
					_ = unix.Renameat2(unix.AT_FDCWD, swapped, unix.AT_FDCWD, link, unix.RENAME_EXCHANGE) // a tool may have moved it
					time.Sleep(100 * time.Microsecond)
				}
			})
			refused := 0
			for range 10 {
				for _, call := range everyFileTool {
					r := c.call(call.tool, call.arguments)
					if all, _ := json.Marshal(r.Content, sdkJSON); strings.Contains(string(all), "SECRET") || strings.Contains(string(all), "U0VDUkVU") || strings.Contains(r.text, "size: 2506") {
						t.Errorf("%s showed what is outside: %.300s", call.tool, all)
					}
					if r.IsError {
						refused++
					}
				}
			}
			stop.Store(true)
			swapper.Wait()
			wantEqual(t, snapshotOf(t, outside), before)
			if refused == 0 {
				t.Error("no call met the link")
			}
		})
	}
}

func descriptorsOf(t *testing.T, pid int) int {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	must(t, err)
	return len(open)
}

// TestTooFewDescriptors lets each tool run out at each of its first opens.
func TestTooFewDescriptors(t *testing.T) {
	dir := tree(t, files{"dir/file": "text"})
	server := command(t, "mcp-fs", dir)
	c := connect(t, modern, server)
	succeed := func() {
		for _, call := range everyFileTool {
			c.ok(call.tool, call.arguments)
		}
	}
	succeed()
	var usual unix.Rlimit
	must(t, unix.Prlimit(server.Process.Pid, unix.RLIMIT_NOFILE, nil, &usual))
	idle, failures := descriptorsOf(t, server.Process.Pid), 0
	for spare := range 12 {
		for _, call := range everyFileTool {
			must(t, unix.Prlimit(server.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: uint64(idle + spare), Max: usual.Max}, nil))
			r := c.call(call.tool, call.arguments)
			must(t, unix.Prlimit(server.Process.Pid, unix.RLIMIT_NOFILE, &usual, nil))
			if r.IsError { // it must then have changed nothing, and so work now
				failures++
				wantContains(t, r.text, "too many open files")
				c.ok(call.tool, call.arguments)
			}
		}
		if litter, _ := filepath.Glob(filepath.Join(dir, "*", ".*")); contentOf(t, dir, "dir/file") != "text" || litter != nil || t.Failed() {
			t.Fatalf("with %d spare descriptors; litter: %v", spare, litter)
		}
	}
	succeed()
	waitUntil(t, "no descriptor has leaked", func() bool { return descriptorsOf(t, server.Process.Pid) <= idle })
	if failures == 0 {
		t.Error("nothing ran out")
	}
}

func TestRootThatGoesAndComesBack(t *testing.T) {
	root := filepath.Join(tree(t, files{"root/dir/file": "text"}), "root")
	c := connect(t, modern, command(t, "mcp-fs", root))
	must(t, os.Rename(root, root+".away"))
	for _, call := range everyFileTool {
		if r := c.call(call.tool, call.arguments); call.tool != "undo" {
			wantContains(t, r.text, "allowed folder "+root+" is gone")
		}
	}
	must(t, os.Rename(root+".away", root))
	for _, call := range everyFileTool {
		c.ok(call.tool, call.arguments)
	}
}

func residentBytes(t *testing.T, pid int, field string) (kibibytes int) {
	_, rest, _ := strings.Cut(contentOf(t, "/proc", fmt.Sprint(pid), "status"), field+":")
	_, err := fmt.Sscan(rest, &kibibytes)
	must(t, err)
	return kibibytes << 10
}

func TestClientThatStopsReading(t *testing.T) {
	const calls = 40_000 // their answers come to 1.2 GB
	server := command(t, "mcp-fs", tree(t, files{"file": strings.Repeat("a line\n", 4300)}))
	in, err := server.StdinPipe()
	must(t, err)
	out, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	var sent atomic.Int64
	go func() {
		for err := error(nil); err == nil && sent.Load() < calls; {
			_, err = fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"read_text_file","arguments":{"path":"file"}}}`+"\n", sent.Add(1))
		}
	}()
	for last := int64(-1); sent.Load() != last; time.Sleep(300 * time.Millisecond) {
		last = sent.Load()
	}
	if sent.Load() == calls {
		t.Error("the server took in every call, though none could be answered")
	}
	must(t, out.Close())
	defer time.AfterFunc(patience, func() { _ = server.Process.Kill() }).Stop()
	_ = server.Wait()
	wantEqual(t, server.ProcessState.ExitCode(), 1)
}

// TestMixedSoak keeps all three servers at work for the time of -soak.
func TestMixedSoak(t *testing.T) {
	needNamespaces(t)
	dir := tree(t, files{"dir/file": "text"})
	commands := []*exec.Cmd{command(t, "mcp-fs", dir), command(t, "mcp-shell", dir), command(t, "mcp-time")}
	fileServer, shellServer, timeServer := connect(t, modern, commands[0]), connect(t, legacy, commands[1]), connect(t, modern, commands[2])
	var rounds atomic.Int64
	work := []func(){
		func() {
			must(t, fileServer.Subscribe(bounded(t), &mcp.SubscribeParams{URI: uriOf(dir)}))
			for _, call := range everyFileTool {
				fileServer.ok(call.tool, call.arguments)
			}
			must(t, fileServer.Unsubscribe(bounded(t), &mcp.UnsubscribeParams{URI: uriOf(dir)}))
			wantEqual(t, contentOf(t, dir, "dir/file"), "text")
			rounds.Add(1)
		},
		func() {
			wantContains(t, shellServer.ok("run_command", args{"command": "seq 20000 | tee /tmp/numbers"}).text, "\n20000")
			wantContains(t, shellServer.ok("run_command", args{"command": "sleep 99 & sleep 99", "timeout_seconds": 0.05}).text, "timed_out")
		},
		func() {
			timeServer.ok("list_occurrences", args{"rule": "0 9 * * MON", "timezone": "Berlin"})
			timeServer.ok("add_time", args{"business_days": 30, "country": "US", "timezone": "Tokyo"})
		},
	}
	var descriptors, memory [3][]int
	for range 3 {
		var workers sync.WaitGroup
		for _, do := range work {
			workers.Go(func() {
				for end := time.Now().Add(*soakTime / 3); time.Now().Before(end) && !t.Failed(); time.Sleep(100 * time.Millisecond) {
					do()
				}
			})
		}
		workers.Wait()
		for i, server := range commands {
			descriptors[i], memory[i] = append(descriptors[i], descriptorsOf(t, server.Process.Pid)), append(memory[i], residentBytes(t, server.Process.Pid, "VmRSS")>>20)
		}
	}
	t.Logf("%d rounds of every file tool; after each third, descriptors %v and resident MiB %v", rounds.Load(), descriptors, memory)
	for i, server := range commands {
		if *soakTime >= time.Minute && (descriptors[i][2] > descriptors[i][0]+5 || memory[i][2] > memory[i][0]*3/2) {
			t.Errorf("%s keeps growing", server.Path)
		}
	}
}
