package e2e

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func uriOf(path ...string) string { return sandbox.URI(filepath.Join(path...)) }

func save(t *testing.T, dir, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
}

func wantUnheard(t *testing.T, heard []string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := slices.IndexFunc(heard, func(uri string) bool { return strings.Contains(uri, part) }); i >= 0 {
			t.Errorf("heard of %s", heard[i])
		}
	}
}

func TestSubscribeToFolder(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		dir := tree(t, files{".gitignore": "/build/\n", "src/a.go": "a", "build/out": "", "node_modules/x/i.js": "", ".git/HEAD": ""})
		l := listen(t, era, command(t, "mcp-fs", dir))
		l.subscribe(uriOf(dir) + "/")

		for _, name := range []string{".env", "build/new", "node_modules/x/new", ".git/new"} {
			save(t, dir, name, "x")
		}
		l.ok("edit_file", args{"path": "src/a.go", "edits": []args{{"oldText": "a", "newText": "b"}}})
		heard := l.await(uriOf(dir, "src/a.go"))
		save(t, dir, "src/新 #1%.go", "x")
		heard = append(heard, l.await(uriOf(dir, "src/新 #1%.go"), uriOf(dir, "src"))...)
		wantUnheard(t, heard, ".env", "/new", ".tmp")
		wantEqual(t, strings.Count(strings.Join(heard, " "), "a.go"), 1)

		save(t, dir, ".gitignore", "")
		l.await(uriOf(dir, "build/new"))
		l.subscribe(uriOf(dir, "node_modules"))
		save(t, dir, "node_modules/x/i.js", "y")
		l.await(uriOf(dir, "node_modules/x/i.js"))
	})
}

func TestFolderThatIsAllIgnoredIsWatchedWhole(t *testing.T) {
	dir := tree(t, files{".gitignore": "/out/*\n", "out/a/b/f": ""})
	l := listen(t, legacy, command(t, "mcp-fs", dir))
	l.subscribe(uriOf(dir, "out"))
	save(t, dir, "out/a/b/f", "x")
	l.await(uriOf(dir, "out/a/b/f"))
}

func TestNothingFollowsAnUnsubscribe(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		dir := tree(t, files{"a": "", "b": ""})
		l := listen(t, era, command(t, "mcp-fs", dir))
		l.subscribe(uriOf(dir, "a"))
		must(t, l.Unsubscribe(bounded(t), &mcp.UnsubscribeParams{URI: uriOf(dir, "a")}))
		l.subscribe(uriOf(dir, "b"))
		l.until(func() bool { // a modern client cancels in the background
			save(t, dir, "a", "x")
			save(t, dir, "b", "x")
			heard := l.await(uriOf(dir, "b"))
			save(t, dir, "b", "y")
			stopped := !slices.Contains(append(heard, l.await(uriOf(dir, "b"))...), uriOf(dir, "a"))
			wantEqual(t, stopped || era == modern, true)
			return stopped
		}, func() any { return "still subscribed" })
	})
}

func TestSubscribeIsRefusedOutsideThePolicy(t *testing.T) {
	dir := tree(t, files{"in/.env": "", "out": ""})
	c := connect(t, legacy, command(t, "mcp-fs", filepath.Join(dir, "in")))
	refusals := map[string]string{uriOf(dir, "out"): "outside allowed", uriOf(dir, "in/.env"): "--allow", "https://example.com/": "write file://"}
	if runtime.GOOS != "windows" { // where it would be a share
		refusals["file://go.mod"] = "then an absolute path"
	}
	for uri, want := range refusals {
		wantContains(t, fmt.Sprint(c.Subscribe(bounded(t), &mcp.SubscribeParams{URI: uri})), want)
	}
}

func TestManyWritesGiveFewNotifications(t *testing.T) {
	dir := tree(t, files{"log": ""})
	l, uri := listen(t, legacy, command(t, "mcp-fs", dir)), uriOf(dir, "log")
	l.subscribe(uri)
	log, err := os.OpenFile(filepath.Join(dir, "log"), os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer log.Close()
	for range 10_000 {
		_, err := log.WriteString("x")
		must(t, err)
	}
	count := len(l.await(uri))
	must(t, os.Mkdir(filepath.Join(dir, "sub"), 0o755))
	l.subscribe(uriOf(dir, "sub"))
	save(t, dir, "sub/end", "")
	if count += len(l.await(uriOf(dir, "sub/end"))); count > 200 {
		t.Errorf("10,000 writes gave %d notifications", count)
	}
}

func TestListChanged(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		dir := tree(t, files{"a": ""})
		l := listen(t, era, command(t, "mcp-fs", dir))
		if era == legacy {
			l.subscribe(uriOf(dir, "unasked"))
			save(t, dir, "unasked", "")
			wantUnheard(t, l.await(uriOf(dir, "unasked")), listChanged)
			_, err := l.ListResources(bounded(t), nil)
			must(t, err)
		}
		save(t, dir, "b", "")
		l.await(listChanged)
	})
}

//nolint:staticcheck // roots are deprecated, but hosts send them
func TestWithdrawnRootsFallSilent(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		gone, kept := tree(t, nil), tree(t, nil)
		l := listen(t, era, command(t, "mcp-fs"), &mcp.Root{URI: uriOf(gone)}, &mcp.Root{URI: uriOf(kept)})
		cursor := cursorOf(l.ok("wait_for_changes", args{"path": gone}))
		if era == modern {
			l.await(listChanged) // the roots have become known
		}
		l.subscribe(uriOf(gone))
		l.subscribe(uriOf(kept))

		if l.host.RemoveRoots(uriOf(gone)); era == modern { // only a call can ask a modern client
			l.ok("list_allowed_directories", nil)
		}
		l.await(uriOf(kept))
		save(t, gone, "secret", "")
		save(t, kept, "one", "")
		heard := l.await(uriOf(kept, "one"))
		save(t, kept, "two", "")
		wantUnheard(t, append(heard, l.await(uriOf(kept, "two"))...), uriOf(gone))
		l.fails("wait_for_changes", args{"path": gone, "cursor": cursor}, "outside allowed")

		l.host.AddRoots(&mcp.Root{URI: uriOf(gone)})
		l.ok("list_allowed_directories", nil)
		l.await(uriOf(gone))
	})
}

// TestRealPrograms keeps a copy of a repository by reading each URI that it is told of.
func TestRealPrograms(t *testing.T) {
	for _, program := range []string{"sh", "git", "sed", "vim"} {
		testenv.Program(t, program)
	}
	for _, poll := range []string{"--poll=false", "--poll=true"} {
		t.Run(poll, func(t *testing.T) {
			t.Parallel()
			dir := tree(t, files{"a.txt": "one\n", "old/deep/b.txt": "b\n", "swap": "file\n"})
			shell := func(script string) {
				cmd := exec.Command("sh", "-ec", script)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", script, err, output)
				}
			}
			shell(`commit() { git add -A; git -c user.name=test -c user.email=test@example.com commit -qm "$1"; }
				git init -qb first; commit first; git checkout -qb second
				rm -r old swap; mkdir -p new/deep swap; echo c > new/deep/c.txt; echo d > swap/d.txt; echo two > a.txt; commit second`)
			onDisk := func() files {
				all := files{}
				must(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
					if err == nil && entry.Name() == ".git" {
						return filepath.SkipDir
					} else if err == nil && !entry.IsDir() {
						all[uriOf(path)] = contentOf(t, path)
					}
					return err
				}))
				return all
			}
			l, mirror := listen(t, modern, command(t, "mcp-fs", poll, dir)), onDisk()
			l.subscribe(uriOf(dir))
			const vim = `vim -u NONE -i NONE -es -c 'set writebackup backupskip= backupcopy=%s' -c '%%s/$/ vim/' -c wq a.txt`
			for _, script := range []string{"git checkout -q first", "sed -i.bak s/one/ONE/ a.txt", fmt.Sprintf(vim, "no"), fmt.Sprintf(vim, "yes"), "git checkout -qf second"} {
				shell(script)
				want := onDisk()
				wantEqual(t, maps.Equal(mirror, want), false)
				l.until(func() bool {
					for _, uri := range l.take() {
						delete(mirror, uri)
						if read, err := l.resource(uri); err == nil && read.Text != "" && read.Text[0] != '[' { // a listing starts with [
							mirror[uri] = read.Text
						}
					}
					return maps.Equal(mirror, want)
				}, func() any { return script + "\n" + cmp.Diff(want, mirror) })
			}
		})
	}
}
