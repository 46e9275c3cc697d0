package change

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/history"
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

func TestSparseFileStaysSparse(t *testing.T) {
	const size = 8 << 20
	f := newFixture(t, map[string]string{"disk": "boot"})
	check(os.Truncate(f.path("disk"), size))
	before := treeOf(f.root)["/disk"]
	must(f.Copy(t.Context(), f.Request, "disk", "copy"))
	check(f.Delete(t.Context(), f.Request, "disk", false, false))
	must(f.undo(""))
	for _, name := range []string{"/disk", "/copy"} {
		used := must(os.Stat(f.path(name))).Sys().(*syscall.Stat_t).Blocks * 512
		if used > size/8 || treeOf(f.root)[name] != before {
			t.Errorf("%s takes %d bytes, or has other content", name, used)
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
	for _, owner := range []string{"ours", "another user's", "leased as its owner"} {
		t.Run(owner, func(t *testing.T) {
			f := newFixture(t, map[string]string{"log": "old\n"})
			if owner != "ours" {
				testenv.Disown(t, owner == "leased as its owner", f.path("log"))
			}
			log := must(os.OpenFile(f.path("log"), os.O_WRONLY|os.O_APPEND, 0))
			defer log.Close()
			check(f.write("log", "new\n"))
			must(log.WriteString("theirs\n"))
			f.wantContent("log", "new\ntheirs\n")
		})
	}
}

func TestRootInAContainerChangesManyFiles(t *testing.T) {
	for _, mayActAsOwner := range []bool{true, false} {
		t.Run(fmt.Sprint(mayActAsOwner), func(t *testing.T) {
			f, attempts := newFixture(t, nil), 0
			var paths []string
			for i := range 20 {
				paths = append(paths, f.path(fmt.Sprint(i)))
				check(os.WriteFile(paths[i], []byte("old"), 0o644))
			}
			testenv.Disown(t, mayActAsOwner, paths...)
			before := must(os.Stat(paths[0]))
			check(f.Rewrite(t.Context(), f.Request, paths, func(string, []byte) ([]byte, error) { attempts++; return []byte("new"), nil }))
			f.wantContent("19", "new")
			if renamed := !os.SameFile(before, must(os.Stat(paths[0]))); renamed != mayActAsOwner || attempts > 2*len(paths) {
				t.Errorf("replaced by a rename: %v; %d attempts", renamed, attempts)
			}
		})
	}
}

func TestAppendDuringARewriteInPlaceIsKept(t *testing.T) {
	for _, content := range []string{"new\n", "much longer than the old content\n"} {
		f := newFixture(t, map[string]string{"log": "old content\n"})
		dir := must(f.Box.OpenDir("."))
		file := must(dir.OpenFile("log", os.O_RDWR, 0))
		log := must(os.OpenFile(f.path("log"), os.O_WRONLY|os.O_APPEND, 0))
		overwrite := func() error {
			return (&transaction{ctx: t.Context()}).overwrite(file, overwriteRequest{
				info: file.Info, item: history.Item{Size: int64(len(content))}, sizeFirst: true,
				from: func(item history.Item) (io.ReadCloser, error) {
					must(log.WriteString("theirs\n"))
					return fromBytes([]byte(content))(item)
				},
			})
		}
		check(overwrite())
		f.wantError(overwrite(), "another program") // the file is no longer as it was opened
		f.wantContent("log", content+"theirs\n")
		check(errors.Join(file.Close(), log.Close(), dir.Close()))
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

func smallDisk(t *testing.T) string {
	return testenv.Mount(t, "tmpfs", t.TempDir(), "tmpfs", 0, "size=256k")
}

func TestMoveAcrossFileSystems(t *testing.T) {
	if !testenv.MayMount(t) {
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
	if !testenv.MayMount(t) {
		return
	}
	disk, tooMuch := smallDisk(t), strings.Repeat("x", 300<<10)
	f := newFixture(t, map[string]string{"roomy": tooMuch}, disk)
	plain, linked := filepath.Join(disk, "plain"), filepath.Join(disk, "linked")
	check(errors.Join(f.write(plain, "old"), f.write(linked, "old"), os.Link(linked, linked+"2")))
	before := treeOf(disk)
	for _, path := range []string{plain, linked, filepath.Join(disk, "new/file")} {
		f.wantError(f.write(path, tooMuch), "no space")
		f.wantError(f.Append(t.Context(), f.Request, path, adding(tooMuch)), "no space")
	}
	if after := treeOf(disk); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("%v became %.300v", before, after)
	}

	f.state = smallDisk(t)
	f.restart(history.DefaultLimits)
	f.wantError(f.write("roomy", "new"), "--no-history")
	f.wantContent("roomy", tooMuch)
	f.keep = false
	check(f.Append(t.Context(), f.Request, "roomy", adding(tooMuch)))
	f.wantContent("roomy", tooMuch+tooMuch)
}

func TestRecoveryOnAFullDiskIsTriedAgain(t *testing.T) {
	if !testenv.MayMount(t) {
		return
	}
	disk, old := smallDisk(t), strings.Repeat("x", 100<<10)
	f, path, filler := newFixture(t, nil, disk), filepath.Join(disk, "linked"), filepath.Join(disk, "filler")
	check(errors.Join(f.write(path, old), os.Link(path, path+"2"), f.write(path, "new")))
	f.unfinish()
	check(os.WriteFile(path, []byte("nxx"), 0o644))
	f.wantError(os.WriteFile(filler, make([]byte, 300<<10), 0o644), "no space")
	f.restart(history.DefaultLimits)
	check(os.Remove(filler))
	if f.restart(history.DefaultLimits); string(must(os.ReadFile(path))) != old {
		t.Error("the file was not restored")
	}
}

func TestFileThatIsAMount(t *testing.T) {
	if !testenv.MayMount(t) {
		return
	}
	f := newFixture(t, map[string]string{"host": "old", "mounted": ""})
	testenv.Mount(t, f.path("host"), f.path("mounted"), "", unix.MS_BIND, "")
	check(f.write("mounted", "new"))
	f.wantContent("host", "new")
	must(f.undo(""))
	f.wantContent("host", "old")
}

func TestRemovalThatFailsHalfWayPutsAllBack(t *testing.T) {
	if !testenv.MayMount(t) {
		return
	}
	disk := smallDisk(t)
	f := newFixture(t, map[string]string{"host": "0", "tree/a/a": "1", "tree/mounted": "", "tree/z": "2"}, disk)
	testenv.Mount(t, f.path("host"), f.path("tree/mounted"), "", unix.MS_BIND, "")
	before := treeOf(f.root)
	f.wantError(f.Delete(t.Context(), f.Request, "tree", true, false), f.path("tree/mounted"))
	f.wantError(f.Move(t.Context(), f.Request, "tree", filepath.Join(disk, "tree")), f.path("tree/mounted"))
	f.wantTree(before)
	if left := must(os.ReadDir(disk)); len(left) > 0 {
		t.Errorf("left on the other disk: %v", left)
	}
}
