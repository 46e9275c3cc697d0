package change

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A fixture is an engine on a folder, with a state folder of its own.
type fixture struct {
	*testing.T
	*Engine
	Request
	root, state string
}

func newFixture(t *testing.T, files map[string]string, moreRoots ...string) *fixture {
	f := &fixture{T: t, root: must(filepath.EvalSymlinks(t.TempDir())), state: t.TempDir()}
	for name, content := range files {
		check(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
		check(os.WriteFile(f.path(name), []byte(content), 0o644))
	}
	roots := []sandbox.Root{{Path: f.root}}
	for _, root := range moreRoots {
		roots = append(roots, sandbox.Root{Path: root})
	}
	f.Request = Request{Tool: "test", Box: must(sandbox.New(sandbox.Policy{Roots: roots, Protect: []string{".git"}}))}
	f.restart(history.DefaultLimits)
	return f
}

// restart stands for a new process.
func (f *fixture) restart(limits history.Limits) {
	f.Engine = NewEngine(history.NewStore(f.state, limits), true)
	f.Cleanup(f.Close)
	f.Recover(f.Box)
}

func (f *fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) write(name, content string) error {
	return f.Write(f.Context(), f.Request, name, to(content))
}

func (f *fixture) undo(id string) (string, error) {
	_, undoID, err := f.Undo(f.Context(), f.Request, id, false)
	return undoID, err
}

func (f *fixture) forceUndo() (string, error) {
	_, undoID, err := f.Undo(f.Context(), f.Request, "", true)
	return undoID, err
}

func (f *fixture) changes() (all []Listed) {
	check(f.History(f.Request, func(listed Listed) bool { all = append(all, listed); return true }))
	return all
}

func to(content string) Rewriter {
	return func(string, []byte) ([]byte, error) { return []byte(content), nil }
}

func adding(content string) Appender {
	return func(string, *io.SectionReader) ([]byte, error) { return []byte(content), nil }
}

// treeOf describes everything in a folder, temporary files included.
func treeOf(root string) map[string]string {
	tree := map[string]string{}
	check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		check(err)
		description := must(entry.Info()).Mode().String()
		if entry.Type().IsRegular() {
			description += " " + string(must(os.ReadFile(path)))
		} else if target, err := os.Readlink(path); err == nil {
			description += " " + target
		}
		tree[path[len(root):]] = description
		return nil
	}))
	return tree
}

func (f *fixture) wantTree(want map[string]string) {
	f.Helper()
	if diff := cmp.Diff(want, treeOf(f.root)); diff != "" {
		f.Fatalf("the tree differs (-want +got):\n%s", diff)
	}
}

func (f *fixture) wantContent(name, want string) {
	f.Helper()
	if got, err := os.ReadFile(f.path(name)); string(got) != want {
		f.Errorf("%s holds %.200q (%v), want %.200q", name, got, err, want)
	}
}

func (f *fixture) wantError(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestRandomChangesAreUndoneByteForByte(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := newFixture(t, map[string]string{"a/a": "1", "a/b/c": "\xff\x00", "a/.git/config": "2", "b": "", "c/100%": "3"})
		if runtime.GOOS == "linux" {
			check(os.WriteFile(f.path("c/latin-\xe9"), []byte("4"), 0o400))
			check(os.Symlink("../b", f.path("c/link")))
			check(os.Chmod(f.path("a/a"), 0o751))
		}
		trees := []map[string]string{treeOf(f.root)}
		for len(trees) < 25 {
			if err := f.changeAtRandom(random); len(f.changes()) == len(trees) {
				check(err)
				trees = append(trees, treeOf(f.root))
			} else {
				f.wantTree(trees[len(trees)-1]) // it was refused, or changed nothing
			}
		}
		f.restart(history.DefaultLimits)
		var undos []string
		for i, change := range f.changes() {
			undos = append(undos, must(f.undo(change.ID)))
			f.wantTree(trees[len(trees)-2-i])
		}
		for i, id := range slices.Backward(undos) {
			must(f.undo(id))
			f.wantTree(trees[len(trees)-1-i])
		}
	}
}

func (f *fixture) changeAtRandom(random *rand.Rand) error {
	path := func() string {
		names := make([]string, 1+random.IntN(3))
		for i := range names {
			names[i] = string(rune('a' + random.IntN(3)))
		}
		return filepath.Join(names...)
	}
	ctx, content := f.Context(), to(fmt.Sprint(random.Uint32()))
	switch random.IntN(7) {
	case 0:
		return f.Write(ctx, f.Request, path(), content)
	case 1:
		return f.Append(ctx, f.Request, path(), adding(fmt.Sprint(random.Uint32())))
	case 2:
		return f.Rewrite(ctx, f.Request, []string{path(), path()}, content)
	case 3:
		return f.MakeFolder(ctx, f.Request, path())
	case 4:
		return f.Move(ctx, f.Request, path(), path())
	case 5:
		return second(f.Copy(ctx, f.Request, path(), path()))
	}
	return f.Delete(ctx, f.Request, path(), true, false)
}

func TestUndo(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "0", "b": "0"})
	f.wantError(second(f.undo("")), "nothing to undo")
	check(f.write("a", "1"))
	check(f.write("a", "2"))
	first := f.changes()[1].ID
	f.wantError(second(f.undo(first)), "has changed since")
	must(f.undo(""))
	redo := must(f.undo(""))
	f.wantContent("a", "0")
	f.wantError(second(f.undo("")), "nothing to undo")
	f.wantError(second(f.undo(first)), "To redo it, undo "+redo)
	f.wantError(second(f.undo("../../etc")), "there is no change")

	must(f.undo(redo))
	f.restart(history.DefaultLimits)
	f.wantError(second(f.undo("")), "nothing to undo")
	must(f.undo(first))
	f.wantContent("a", "0")

	check(f.Delete(f.Context(), f.Request, "b", false, false))
	check(os.WriteFile(f.path("b"), []byte("theirs"), 0o644))
	f.wantError(second(f.undo("")), "has changed since")
	check(f.Delete(f.Context(), f.Request, "b", false, true))
	f.wantError(second(f.undo("")), "was permanent")
}

func TestUndoDoesNotPassOverAChangeThatCouldNotBeListed(t *testing.T) {
	f := newFixture(t, map[string]string{"earlier": "0", "a": "0", "b": "0"})
	check(f.write("earlier", "1"))
	var obstacle string
	blocked := f.Request
	blocked.Progress = func(_, _ int64) {
		obstacle = filepath.Join(f.state, "done", must(os.ReadDir(filepath.Join(f.state, "pending")))[0].Name())
		check(os.MkdirAll(filepath.Join(obstacle, "inner"), 0o700))
	}
	check(f.Rewrite(t.Context(), blocked, []string{"a", "b"}, to("1")))
	check(os.RemoveAll(obstacle))
	f.wantError(second(f.undo("")), "once the server has restarted")
	f.wantContent("earlier", "1")

	f.restart(history.DefaultLimits)
	must(f.undo(f.changes()[0].ID))
	f.wantContent("a", "0")
}

func TestForcedUndoKeepsBothVersions(t *testing.T) {
	rewrite := func(f *fixture) error { return f.Rewrite(f.Context(), f.Request, []string{"a", "dir/b"}, to("ours")) }
	overwrite := func(f *fixture) error { return os.WriteFile(f.path("dir/b"), []byte("formatted"), 0o644) }
	for name, c := range map[string]struct{ ours, theirs func(*fixture) error }{
		"rewritten":      {rewrite, overwrite},
		"deleted":        {rewrite, func(f *fixture) error { return os.Remove(f.path("dir/b")) }},
		"folder deleted": {rewrite, func(f *fixture) error { return os.RemoveAll(f.path("dir")) }},
		"made again":     {func(f *fixture) error { return f.Delete(f.Context(), f.Request, "dir/b", false, false) }, overwrite},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, map[string]string{"a": "1", "dir/b": "2"})
			check(c.ours(f))
			check(c.theirs(f))
			latest := treeOf(f.root)
			f.wantError(second(f.undo("")), "set force")
			f.wantTree(latest)

			redo := must(f.forceUndo())
			f.wantContent("a", "1")
			f.wantContent("dir/b", "2")
			must(f.undo(redo))
			f.wantTree(latest)
		})
	}
}

func TestForcedUndoOnlyBringsContentBack(t *testing.T) {
	f := newFixture(t, map[string]string{"log": "1", "a": "2", "dir/file": "3"})
	refused := func(changed, way string) {
		t.Helper()
		check(os.WriteFile(f.path(changed), []byte("theirs"), 0o644))
		latest := treeOf(f.root)
		f.wantError(second(f.forceUndo()), way)
		f.wantTree(latest)
	}
	check(f.MakeFolder(t.Context(), f.Request, "new"))
	refused("new/file", "with the other tools")
	check(f.Append(t.Context(), f.Request, "log", adding("more")))
	refused("log", "with the other tools")
	check(f.Move(t.Context(), f.Request, "a", "b"))
	refused("b", "with the other tools")
	check(f.Delete(t.Context(), f.Request, "dir", true, false))
	refused("dir", "then undo id "+f.changes()[0].ID+" with force")

	check(os.Rename(f.path("dir"), f.path("aside")))
	must(f.forceUndo())
	f.wantContent("dir/file", "3")
}

func TestForcedUndoKeepsAPrivateFilePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs file modes")
	}
	f := newFixture(t, map[string]string{"a": "secret"})
	check(os.Chmod(f.path("a"), 0o600))
	before := treeOf(f.root)
	check(f.write("a", "ours"))
	check(os.WriteFile(f.path("a"), []byte("theirs"), 0))
	check(os.Chmod(f.path("a"), 0o644))
	f.wantError(second(f.forceUndo()), "move it out of the way")
	check(os.Remove(f.path("a")))
	must(f.forceUndo())
	f.wantTree(before)
}

func TestForcedUndoRefusesTargetsThatHaveBecomeOneFile(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "1", "b": "2"})
	check(f.Rewrite(t.Context(), f.Request, []string{"a", "b"}, to("ours")))
	check(os.WriteFile(f.path("a"), []byte("1"), 0))
	check(os.Remove(f.path("b")))
	check(os.Link(f.path("a"), f.path("b")))
	f.wantError(second(f.forceUndo()), "move it out of the way")
	f.wantContent("a", "1")
}

func TestUndoOfMovesAndFolders(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "1", "1\u202fPM": "2"})
	before := treeOf(f.root)
	check(f.Move(t.Context(), f.Request, "1\u202fPM", "1 PM"))
	f.wantContent("1 PM", "2")
	must(f.undo(""))
	check(f.MakeFolder(t.Context(), f.Request, ".vscode"))
	must(f.undo(must(f.undo(must(f.undo(""))))))
	f.wantTree(before)

	check(f.Move(t.Context(), f.Request, "a", "b"))
	check(os.WriteFile(f.path("b"), []byte("3"), 0o644))
	f.wantError(second(f.undo("")), "has changed since")
}

func TestUndoRestoresANameBesideItsLookAlike(t *testing.T) {
	f := newFixture(t, map[string]string{"Ana's": "1", "Ana’s": "2"})
	before := treeOf(f.root)
	check(f.Delete(t.Context(), f.Request, "Ana's", false, false))
	must(f.undo(""))
	f.wantTree(before)
	check(f.Move(t.Context(), f.Request, "Ana's", "other"))
	must(f.undo(""))
	f.wantTree(before)
}

func TestUndoRemovesTheFoldersThatWereMade(t *testing.T) {
	f := newFixture(t, map[string]string{"a": "1"})
	before := treeOf(f.root)
	must(f.Copy(t.Context(), f.Request, "a", "copies/of/a"))
	check(f.Move(t.Context(), f.Request, "a", "archive/2026/a"))
	f.wantContent("archive/2026/a", "1")
	must(f.undo(must(f.undo(""))))
	f.wantContent("archive/2026/a", "1")
	must(f.undo(""))
	must(f.undo(""))
	f.wantTree(before)
}

func TestUndoOfAMoveNoticesAnotherLargeFile(t *testing.T) {
	for _, size := range []int64{5 << 20, sandbox.DefaultMaxFileSize + 1} {
		f := newFixture(t, map[string]string{"a": ""})
		check(os.Truncate(f.path("a"), size))
		check(f.Move(t.Context(), f.Request, "a", "b"))
		file := must(os.OpenFile(f.path("b"), os.O_WRONLY, 0))
		must(file.WriteAt([]byte{1}, size-1))
		f.wantError(second(f.undo("")), "has changed since")
		must(file.WriteAt([]byte{0}, size-1))
		check(file.Close())
		must(f.undo(""))
	}
}

func TestHistoryShowsOnlyWhatTheClientMaySee(t *testing.T) {
	f := newFixture(t, nil)
	f.Client = "one"
	check(f.write("key.pem", "1"))
	id := f.changes()[0].ID

	allowed := f.Box
	for client, box := range map[string]*sandbox.Sandbox{
		"two": allowed,
		"one": must(sandbox.New(sandbox.Policy{Roots: allowed.Roots(), Deny: []string{"*.pem"}})),
	} {
		if f.Client, f.Box = client, box; len(f.changes()) > 0 {
			t.Errorf("%s sees %v", client, f.changes())
		}
		f.wantError(second(f.undo(id)), "there is no change")
	}
	f.Client, f.Box = "one", allowed
	f.restart(history.DefaultLimits)
	must(f.undo("")) // a token's changes outlast the process
}

func TestRefusalsChangeNothing(t *testing.T) {
	f := newFixture(t, map[string]string{"file": "1", "other": "2", "dir/file": "3", "app/.env": "secret", "repo/.git/HEAD": "4", "frozen": "5"})
	check(os.Chmod(f.path("frozen"), 0o444))
	ctx, before := t.Context(), treeOf(f.root)
	for want, err := range map[string]error{
		"Destination already exists: " + f.path("other"): f.Move(ctx, f.Request, "file", "other"),
		"Destination already exists: " + f.path("file"):  second(f.Copy(ctx, f.Request, "file", "file")),
		"such as " + f.path("dir/other"):                 f.Move(ctx, f.Request, "other", "dir"),
		"cannot go into itself":                          second(f.Copy(ctx, f.Request, "dir", "dir/new/inner")),
		"is inside":                                      f.Move(ctx, f.Request, "dir", "dir/inner"),
		"is the source itself":                           f.Move(ctx, f.Request, "file", "./file"),
		"a folder cannot go":                             f.Move(ctx, f.Request, "dir", "dir/new/inner"),
		"the allowed folder":                             f.Delete(ctx, f.Request, ".", true, true),
		"such as " + f.path("archive/file"):              f.Move(ctx, f.Request, "file", "archive/"),
		"would be a file":                                f.write("new/notes/", "x"),
		"set recursive":                                  f.Delete(ctx, f.Request, "dir", false, false),
		"files that the policy hides":                    f.Delete(ctx, f.Request, "app", true, true),
		"run or obey .git":                               f.Delete(ctx, f.Request, "repo/.git", true, false),
		"read-only (mode 0444)":                          f.Rewrite(ctx, f.Request, []string{"file", "frozen"}, to("x")),
		"is a folder":                                    f.write("dir", "x"),
		"is not a folder":                                f.MakeFolder(ctx, f.Request, "file"),
	} {
		f.wantError(err, want)
	}
	f.wantTree(before)

	if skipped := must(f.Copy(ctx, f.Request, "app", "copy")); skipped.Hidden != 1 || len(must(os.ReadDir(f.path("copy")))) > 0 {
		t.Errorf("the secret was copied: %+v", skipped)
	}
}

func TestChangeThatCannotBeKeptIsRefused(t *testing.T) {
	f := newFixture(t, map[string]string{"big": strings.Repeat("x", 3000)})
	f.restart(history.Limits{Bytes: 4000, Records: 10, Age: history.DefaultLimits.Age})
	before := treeOf(f.root)
	f.wantError(f.write("big", "y"), "--no-history")
	f.wantError(f.Delete(t.Context(), f.Request, "big", false, false), "Set permanent")

	unusable := history.NewStore(f.path("big"), history.DefaultLimits)
	f.Engine = NewEngine(unusable, true)
	f.wantError(f.write("new/file", "y"), "--no-history")
	f.wantTree(before)
	check(f.Delete(t.Context(), f.Request, "big", false, true))
	f.Engine = NewEngine(nil, false)
	check(f.write("file", "y"))
	check(f.write("file", "z"))
	check(f.Append(t.Context(), f.Request, "file", adding("z")))
	f.wantContent("file", "zz")
}

func TestDamagedRecordIsNotRestored(t *testing.T) {
	f := newFixture(t, map[string]string{"file": "precious"})
	check(f.write("file", "new"))
	record := filepath.Join(f.state, "done", f.changes()[0].ID)
	check(os.WriteFile(record, []byte(strings.Replace(string(must(os.ReadFile(record))), "precious", "precioux", 1)), 0o600))
	f.wantError(second(f.undo("")), "damaged")
	f.wantContent("file", "new")
}

func TestAnotherProgramsChangeIsNotLost(t *testing.T) {
	for name, intrude := range map[string]func(path string){
		"rewritten, with its size and time kept": func(path string) {
			modified := must(os.Stat(path)).ModTime()
			check(os.WriteFile(path, []byte("theirs"), 0o644))
			check(os.Chtimes(path, modified, modified))
		},
		"replaced": func(path string) {
			check(os.WriteFile(path+".new", []byte("theirs"), 0o644))
			check(os.Rename(path+".new", path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "replaced" && runtime.GOOS == "windows" {
				t.Skip("Windows itself refuses to replace a file that is open")
			}
			f := newFixture(t, map[string]string{"a": "before", "b": "before"})
			var once sync.Once
			check(f.Rewrite(t.Context(), f.Request, []string{"a", "b"}, func(path string, old []byte) ([]byte, error) {
				if path == f.path("b") {
					once.Do(func() { intrude(path) })
				}
				return slices.Concat(old, []byte("+ours")), nil
			}))
			f.wantContent("a", "before+ours") // it was rolled back before the redo
			f.wantContent("b", "theirs+ours")
		})
	}
}

func TestCancelledCopyLeavesNothing(t *testing.T) {
	f := newFixture(t, map[string]string{"dir/big": strings.Repeat("x", 1<<20)})
	before := treeOf(f.root)
	ctx, cancel := context.WithCancel(t.Context())
	f.Progress = func(int64, int64) { cancel() }
	f.wantError(second(f.Copy(ctx, f.Request, "dir", "new/copy")), "canceled")
	f.wantTree(before)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func second[T any](_ T, err error) error { return err }
