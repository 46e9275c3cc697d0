package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func replacing(path, oldText, newText string) args {
	return args{"path": path, "edits": []args{{"oldText": oldText, "newText": newText}}}
}

func TestParallelEditsFromTwoServersAllLand(t *testing.T) {
	var before, after strings.Builder
	for i := range 20 {
		fmt.Fprintf(&before, "old %d;\n", i)
		fmt.Fprintf(&after, "new %d;\n", i)
	}
	dir := tree(t, files{"file": before.String()})
	servers := []*client{connect(t, legacy, command(t, "mcp-fs", dir)), connect(t, modern, command(t, "mcp-fs", dir))} // each with its own state folder
	var edits sync.WaitGroup
	for i := range 20 {
		edits.Go(func() {
			servers[i%2].ok("edit_file", replacing("file", fmt.Sprintf("old %d;", i), fmt.Sprintf("new %d;", i)))
		})
	}
	edits.Wait()
	wantEqual(t, contentOf(t, dir, "file"), after.String())
}

func TestParallelMovesToOneDestination(t *testing.T) {
	dir := tree(t, files{"a/file": "a", "b/file": "b"})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	var moves sync.WaitGroup
	var loser atomic.Value
	for _, name := range []string{"a", "b"} {
		moves.Go(func() {
			if c.call("move_file", args{"source": name + "/file", "destination": "target"}).IsError && loser.Swap(name) != nil {
				t.Error("both moves failed")
			}
		})
	}
	moves.Wait()
	if both := contentOf(t, dir, "target") + contentOf(t, dir, fmt.Sprint(loser.Load()), "file"); both != "ab" && both != "ba" {
		t.Errorf("left: %q", both)
	}
}

func TestWriteKeepsCRLF(t *testing.T) {
	dir := tree(t, files{"dos.txt": "a\r\nb\r\n"})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	wantContains(t, c.ok("write_file", args{"path": "dos.txt", "content": "a\nc\n"}).notes, "CRLF")
	wantContains(t, c.ok("write_file", args{"path": "dos.txt", "content": "d\n", "append": true}).notes, "CRLF")
	wantEqual(t, contentOf(t, dir, "dos.txt"), "a\r\nc\r\nd\r\n")
	c.ok("write_file", args{"path": "dos.txt", "content": "a\n", "lineEnding": "lf"})
	wantEqual(t, contentOf(t, dir, "dos.txt"), "a\n")
}

func TestInterruptedChangeIsReported(t *testing.T) {
	dir, state := tree(t, files{"a": "old", "b": "old", "c": "old"}), t.TempDir()
	server := func(arguments ...string) *exec.Cmd {
		cmd := command(t, "mcp-fs", arguments...)
		cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+state)
		return cmd
	}
	c := connect(t, modern, server(dir))
	c.ok("replace_in_files", args{"path": ".", "pattern": "old", "replacement": "new"})
	_ = c.Close()

	// This is what a kill leaves before the last file's turn. Then the user edits another.
	store := filepath.Join(state, "mcptrio", "history")
	records, err := os.ReadDir(filepath.Join(store, "done"))
	must(t, err)
	id := records[0].Name()
	must(t, os.Rename(filepath.Join(store, "done", id), filepath.Join(store, "pending", id)))
	must(t, os.WriteFile(filepath.Join(dir, "c"), []byte("old"), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "b"), []byte("new, by hand"), 0o644))

	phrases := []string{"could not be rolled back for " + filepath.Join(dir, "b") + ",", "other files (2)", "id=" + id + " force=true"}
	report, _ := server("doctor", dir).Output() // its status depends on the machine's hosts
	wantContains(t, string(report), phrases...)
	c = connect(t, modern, server(dir))
	listed := c.ok("list_history", args{})
	wantContains(t, listed.text, "(interrupted)")
	wantContains(t, listed.notes, phrases...)
	wantContains(t, c.ok("edit_file", replacing("a", "old", "later")).notes, phrases...)
	c.ok("undo", args{"id": id, "force": true})
	wantEqual(t, contentOf(t, dir, "a")+contentOf(t, dir, "b")+contentOf(t, dir, "c"), "lateroldold")
}

func TestLargeWrite(t *testing.T) {
	dir, content := tree(t, nil), strings.Repeat("eleven é\"\n", 1<<20)
	c := connect(t, modern, command(t, "mcp-fs", dir, "--max-file-size", fmt.Sprint(len(content))))
	c.ok("write_file", args{"path": "big", "content": content})
	c.fails("write_file", args{"path": "big", "content": content + "!"}, "--max-file-size")
	wantEqual(t, contentOf(t, dir, "big"), content)
}

// TestKilledWhileWriting covers a replaced file, one that is rewritten in place, and a tree.
func TestKilledWhileWriting(t *testing.T) {
	const size = 300_000
	version := func(n int64) string { return strings.Repeat(fmt.Sprintf("%09d\n", n), size/10) }
	dir, state := tree(t, files{"plain": version(0), "linked": version(0), "tree/a": "a", "tree/b/c": "c"}), t.TempDir()
	must(t, os.Link(filepath.Join(dir, "linked"), filepath.Join(dir, "link")))
	random := rand.New(rand.NewPCG(1, 1))
	acknowledged := map[string]*atomic.Int64{"plain": {}, "linked": {}}
	for range 15 {
		server := command(t, "mcp-fs", dir)
		server.Env = append(server.Env, "XDG_STATE_HOME="+state)
		c := connect(t, modern, server)
		for name, last := range acknowledged {
			if content := contentOf(t, dir, name); content == version(last.Load()+1) {
				last.Add(1)
			} else if content != version(last.Load()) {
				t.Fatalf("%s is torn or lost after write %d: %.20q...", name, last.Load(), content)
			}
		}
		if _, err := os.Stat(filepath.Join(dir, "copy")); err == nil {
			wantEqual(t, contentOf(t, dir, "copy/a")+contentOf(t, dir, "copy/b/c"), "ac")
		}
		if litter, _ := filepath.Glob(filepath.Join(dir, ".*")); litter != nil {
			t.Fatalf("litter: %v", litter)
		}

		alive := func(tool string, arguments args) bool {
			_, err := c.CallTool(bounded(t), &mcp.CallToolParams{Name: tool, Arguments: arguments})
			return err == nil
		}
		var writers sync.WaitGroup
		for name, last := range acknowledged {
			writers.Go(func() {
				for alive("write_file", args{"path": name, "content": version(last.Load() + 1)}) {
					last.Add(1)
				}
			})
		}
		writers.Go(func() {
			for going := true; going; {
				going = alive("copy_file", args{"source": "tree", "destination": "copy"}) && alive("delete_file", args{"path": "copy", "recursive": true})
			}
		})
		time.Sleep(time.Duration(20+random.IntN(80)) * time.Millisecond)
		must(t, server.Process.Kill())
		writers.Wait()
		_ = c.Close() // waits until the process, and so its locks, are gone
	}
}

func TestChangeNamesTheLookAlikeThatItUsed(t *testing.T) {
	for _, call := range []struct {
		tool      string
		arguments args
		used      string
	}{
		{"write_file", args{"path": "a-b.md", "content": "new"}, "a–b.md"},
		{"edit_file", replacing("a-b.md", "old", "new"), "a–b.md"},
		{"replace_in_files", args{"path": "c-d", "pattern": "old", "replacement": "new"}, "c—d"},
		{"create_directory", args{"path": "c-d/new"}, "c—d"},
		{"move_file", args{"source": "a-b.md", "destination": "new.md"}, "a–b.md"},
		{"move_file", args{"source": "plain.md", "destination": "c-d/new.md"}, "c—d"},
		{"copy_file", args{"source": "plain.md", "destination": "c-d/new.md"}, "c—d"},
		{"delete_file", args{"path": "a-b.md"}, "a–b.md"},
	} {
		dir := tree(t, files{"a–b.md": "old", "c—d/file": "old", "plain.md": "old"})
		connect(t, modern, command(t, "mcp-fs", "--no-history", dir)).fails(call.tool, call.arguments, "cannot be undone", call.used)
		wantEqual(t, contentOf(t, dir, "a–b.md")+contentOf(t, dir, "c—d", "file"), "oldold")
		notes := connect(t, modern, command(t, "mcp-fs", dir)).ok(call.tool, call.arguments).notes
		wantContains(t, notes, call.used)
		wantEqual(t, strings.Count(notes, "look-alike"), 1)
	}
}

func TestPermanentDeleteTakesOnlyTheSameText(t *testing.T) {
	dir := tree(t, files{"c—d.md": "kept", "cafe\u0301.md": "", "9\u202fAM.png": "", "10\u00a0kg.md": "", "Ana’s.md": ""})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	c.fails("delete_file", args{"path": "c-d.md", "permanent": true}, "cannot be undone", "c—d.md")
	wantEqual(t, contentOf(t, dir, "c—d.md"), "kept")
	for _, typed := range []string{"caf\u00e9.md", "9 AM.png", "10 kg.md"} {
		c.ok("delete_file", args{"path": typed, "permanent": true})
	}
	wantEqual(t, c.ok("delete_file", args{"path": "c—d.md", "permanent": true}).notes, "")
	wantEqual(t, c.ok("move_file", args{"source": "Ana’s.md", "destination": "Ana's.md"}).notes, "")
	wantEqual(t, c.ok("list_directory", args{"path": "."}).text, "[FILE] Ana's.md")
}

func TestDestinationWithFinalSlashIsAFolder(t *testing.T) {
	dir := tree(t, files{"a.txt": "a", "old/b.txt": "b"})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	wantContains(t, c.ok("copy_file", args{"source": "a.txt", "destination": "copies/deep/"}).text, "to copies/deep/a.txt")
	wantEqual(t, contentOf(t, dir, "copies/deep/a.txt"), "a")
	c.fails("move_file", args{"source": "a.txt", "destination": "copies/deep/"}, "already exists")
	c.ok("move_file", args{"source": "a.txt", "destination": "moved/"})
	wantEqual(t, contentOf(t, dir, "moved/a.txt"), "a")
	c.ok("undo", args{})
	c.fails("list_directory", args{"path": "moved"}, "ENOENT")

	// A folder takes a name that is free, and goes into a folder that exists.
	c.ok("move_file", args{"source": "old/", "destination": "new/"})
	c.ok("move_file", args{"source": "new/", "destination": "copies/"})
	wantEqual(t, contentOf(t, dir, "copies/new/b.txt"), "b")
}
