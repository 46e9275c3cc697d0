package change

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/fs/history"
	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestAttributesSurvive(t *testing.T) {
	for _, linked := range []bool{false, true} {
		f := newFixture(t, map[string]string{"file": "old"})
		path := f.path("file")
		if os.Getuid() == 0 {
			check(os.Chown(path, 1234, 5678))
		}
		check(os.Chmod(path, 0o755|os.ModeSetgid))
		if err := unix.Setxattr(path, "user.note", []byte("kept"), 0); err != nil {
			testenv.Missing(t, "no extended attributes: %v", err)
		}
		if linked {
			check(os.Link(path, f.path("link")))
		}
		attributes := func() string {
			stat, note := must(os.Stat(path)).Sys().(*syscall.Stat_t), make([]byte, 4)
			must(unix.Getxattr(path, "user.note", note))
			return fmt.Sprintf("%o %d:%d %s", stat.Mode, stat.Uid, stat.Gid, note)
		}
		want := attributes()
		check(f.write("file", "new"))
		if linked {
			f.wantContent("link", "new")
		}
		edited := attributes()
		check(f.Delete(t.Context(), f.Request, "file", false, false))
		must(f.undo(""))
		if restored := attributes(); edited != want || restored != want {
			t.Errorf("%s became %s by an edit, and %s by undoing a delete", want, edited, restored)
		}
	}
}

func TestLinksAreMovedAndDeletedThemselves(t *testing.T) {
	f := newFixture(t, map[string]string{"file": "kept"})
	check(os.Symlink("file", f.path("link")))
	check(f.write("link", "through"))
	check(f.Move(t.Context(), f.Request, "link", "moved"))
	if target := must(os.Readlink(f.path("moved"))); target != "file" {
		t.Errorf("the link leads to %s", target)
	}
	check(f.Delete(t.Context(), f.Request, "moved", false, false))
	f.wantContent("file", "through")
}

func TestProgramThatKeepsTheFileOpenLosesNothing(t *testing.T) {
	for _, owner := range []string{"ours", "another user's"} {
		t.Run(owner, func(t *testing.T) {
			f := newFixture(t, map[string]string{"log": "old\n"})
			if owner != "ours" {
				testenv.Disown(t, f.path("log"))
			}
			log := must(os.OpenFile(f.path("log"), os.O_WRONLY|os.O_APPEND, 0))
			defer log.Close()
			check(f.write("log", "new\n"))
			must(log.WriteString("theirs\n"))
			f.wantContent("log", "new\ntheirs\n")
		})
	}
}

func TestProgramThatKeepsAppendingLosesNothing(t *testing.T) {
	const lines = 400
	f := newFixture(t, map[string]string{"log": ""})
	var appender sync.WaitGroup
	appender.Go(func() {
		for range lines {
			log := must(os.OpenFile(f.path("log"), os.O_WRONLY|os.O_APPEND, 0))
			check(errors.Join(second(log.WriteString("theirs\n")), log.Close()))
			time.Sleep(time.Millisecond)
		}
	})
	edits := 0
	for range 40 {
		if f.Rewrite(t.Context(), f.Request, []string{"log"}, func(_ string, old []byte) ([]byte, error) { return slices.Concat([]byte("ours\n"), old), nil }) == nil {
			edits++
		}
	}
	appender.Wait()
	f.wantContent("log", strings.Repeat("ours\n", edits)+strings.Repeat("theirs\n", lines))
}

// mayMount reports whether the test is running in a mount namespace of its own. If not, it runs it in one.
func mayMount(t *testing.T) bool {
	if os.Getenv("MCPTRIO_TEST_MOUNTS") != "" {
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "MCPTRIO_TEST_MOUNTS=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran || strings.Contains(string(output), "cannot mount") {
		testenv.Missing(t, "needs user namespaces that may mount: %v", err)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

func mount(t *testing.T, source, target, kind string, flags uintptr, options string) string {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		t.Fatalf("cannot mount: %v", err)
	}
	t.Cleanup(func() { check(unix.Unmount(target, unix.MNT_DETACH)) })
	return target
}

func smallDisk(t *testing.T) string { return mount(t, "tmpfs", t.TempDir(), "tmpfs", 0, "size=256k") }

func TestMoveAcrossFileSystems(t *testing.T) {
	if !mayMount(t) {
		return
	}
	disk := smallDisk(t)
	f := newFixture(t, map[string]string{"repo/.git/HEAD": "1", "repo/src/a": "2", "big/a": strings.Repeat("x", 300<<10), "app/.env": "secret"}, disk)
	check(os.Symlink("src/a", f.path("repo/link")))
	before, repo := treeOf(f.root), treeOf(f.path("repo"))

	f.wantError(f.Move(t.Context(), f.Request, "big", filepath.Join(disk, "big")), "no space")
	f.wantError(f.Move(t.Context(), f.Request, "app", filepath.Join(disk, "app")), "policy hides")
	f.wantTree(before)
	check(f.Move(t.Context(), f.Request, "repo", filepath.Join(disk, "repo")))
	if moved := treeOf(filepath.Join(disk, "repo")); fmt.Sprint(moved) != fmt.Sprint(repo) || second(os.Stat(f.path("repo"))) == nil {
		t.Errorf("%v became %v, or the source stayed", repo, moved)
	}
	must(f.undo(""))
	f.wantTree(before)
	if left := must(os.ReadDir(disk)); len(left) > 0 {
		t.Errorf("left on the other disk: %v", left)
	}
}

func TestFullDisk(t *testing.T) {
	if !mayMount(t) {
		return
	}
	disk, tooMuch := smallDisk(t), strings.Repeat("x", 300<<10)
	f := newFixture(t, map[string]string{"roomy": tooMuch}, disk)
	plain, linked := filepath.Join(disk, "plain"), filepath.Join(disk, "linked")
	check(errors.Join(f.write(plain, "old"), f.write(linked, "old"), os.Link(linked, linked+"2")))
	before := treeOf(disk)
	for _, path := range []string{plain, linked, filepath.Join(disk, "new/file")} {
		f.wantError(f.write(path, tooMuch), "no space")
		f.wantError(f.Append(t.Context(), f.Request, path, 0, to(tooMuch)), "no space")
	}
	if after := treeOf(disk); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("%v became %.300v", before, after)
	}

	f.state = smallDisk(t)
	f.restart(history.DefaultLimits)
	f.wantError(f.write("roomy", "new"), "--no-history")
	f.wantContent("roomy", tooMuch)
	f.keep = false
	check(f.Append(t.Context(), f.Request, "roomy", 0, to(tooMuch)))
	f.wantContent("roomy", tooMuch+tooMuch)
}

func TestFileThatIsAMount(t *testing.T) {
	if !mayMount(t) {
		return
	}
	f := newFixture(t, map[string]string{"host": "old", "mounted": ""})
	mount(t, f.path("host"), f.path("mounted"), "", unix.MS_BIND, "")
	check(f.write("mounted", "new"))
	f.wantContent("host", "new")
	must(f.undo(""))
	f.wantContent("host", "old")
}

func TestRemovalThatFailsHalfWayPutsAllBack(t *testing.T) {
	if !mayMount(t) {
		return
	}
	disk := smallDisk(t)
	f := newFixture(t, map[string]string{"host": "0", "tree/a/a": "1", "tree/mounted": "", "tree/z": "2"}, disk)
	mount(t, f.path("host"), f.path("tree/mounted"), "", unix.MS_BIND, "")
	before := treeOf(f.root)
	f.wantError(f.Delete(t.Context(), f.Request, "tree", true, false), f.path("tree/mounted"))
	f.wantError(f.Move(t.Context(), f.Request, "tree", filepath.Join(disk, "tree")), f.path("tree/mounted"))
	f.wantTree(before)
	if left := must(os.ReadDir(disk)); len(left) > 0 {
		t.Errorf("left on the other disk: %v", left)
	}
}
