//go:build unix

package confine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func TestRestrictionsFollowTheHostsChanges(t *testing.T) {
	for _, polling := range []bool{false, true} {
		t.Run(fmt.Sprint("polling=", polling), func(t *testing.T) {
			p := newFixture(t, map[string]string{".env": "old", ".git/config": "", "deep/er/file": ""})
			config := p.config(Full, sandbox.Policy{})
			if polling {
				config.maxWatches = -1
			}
			j := p.start(config)
			j.fails("cat .env")
			odd := "odd\n name"
			if runtime.GOOS == "linux" {
				odd += "\xff"
			}
			for _, name := range []string{".env", "deep/er/.env.local", "new/folder/id_rsa", odd + "/.netrc"} {
				p.write(name, "secret")
				j.fails("cat '" + name + "'")
			}
			for _, name := range []string{".git/config", "deep/.vscode/mcp.json"} {
				p.write(name, "")
				j.fails("echo x > " + name)
			}
			j.fails("mv deep/.vscode deep/other")
			must(t, os.Rename(p.work+"/deep", p.work+"/moved"))
			p.write("moved/er/.env", "secret")
			j.fails("cat moved/er/.env")
			j.ok("cat moved/er/file")
			j.wantNews()
		})
	}
}

func TestRunningCommandLosesAReplacedSecret(t *testing.T) {
	p := newFixture(t, map[string]string{".env": "old"})
	j := p.jail(Full)
	waiting := j.spawn("until [ -e go ]; do sleep 0.01; done; while cat .env > /dev/null; do sleep 0.01; done")
	p.write(".env", "new")
	p.write("go", "")
	waitFor(t, waiting.Gone())
}

func TestPolicyFlags(t *testing.T) {
	p := newFixture(t, map[string]string{".env": "x", "a.pem": "x", "config/secrets/key": "x", "docs/page": "x", "audit.log": "x", "../out/file": "x"})
	j := p.start(p.config(Full, sandbox.Policy{
		Roots: []sandbox.Root{{Path: p.work}, {Path: p.work + "/docs", ReadOnly: true}, {Path: p.outside, ReadOnly: true}},
		Deny:  []string{"*.pem", "config/secrets"}, Allow: []string{".env"}, Private: []string{p.work + "/audit.log"},
	}))
	j.ok("cat .env docs/page ../out/file; echo x > config/other")
	for _, script := range []string{"cat a.pem", "cat config/secrets/key", "mv config c", "cat audit.log", "echo x > docs/page", "mv docs d", "echo x > ../out/file"} {
		j.fails(script)
	}
}

func TestStateFolderInsideARoot(t *testing.T) {
	p := newFixture(t, map[string]string{"state/token": "x"})
	p.state = p.work + "/state"
	j := p.jail(Full)
	j.fails("cat state/token")
	j.ok(`mkdir -p "$XDG_CACHE_HOME"; echo x > "$XDG_CACHE_HOME/kept"`)
	p.jail(Full).ok(`cat "$XDG_CACHE_HOME/kept"`)

	config := p.config(Full, sandbox.Policy{})
	config.Owner = "another"
	p.start(config).fails(`cat "$XDG_CACHE_HOME/kept"`)
}

func TestLevelRefusesWhatItCannotEnforce(t *testing.T) {
	writable := sandbox.Root{Path: "/work"}
	for _, test := range []struct {
		level  Level
		policy sandbox.Policy
		reason sandbox.Reason
		want   string
	}{
		{Full, sandbox.Policy{Types: []string{"go"}}, sandbox.WrongType, "file types"},
		{Reduced, sandbox.Policy{Deny: []string{"*.pem"}}, sandbox.Denied, `hide "*.pem"`},
		{Reduced, sandbox.Policy{Roots: []sandbox.Root{writable, {Path: "/work/docs", ReadOnly: true}}}, sandbox.ReadOnly, "read-only inside"},
		{Reduced, sandbox.Policy{Roots: []sandbox.Root{writable}, Private: []string{"/work/log"}}, sandbox.Private, "own /work/log"},
		{Reduced, sandbox.Policy{Roots: []sandbox.Root{writable, {Path: "/docs", ReadOnly: true}}}, 0, "<nil>"},
		{None, sandbox.Policy{Roots: []sandbox.Root{{Path: "/docs", ReadOnly: true}}}, sandbox.ReadOnly, "keep /docs read-only"},
	} {
		err := test.level.CheckPolicy(test.policy)
		if refused, ok := errors.AsType[*PolicyError](err); ok != (err != nil) || ok && refused.Reason != test.reason {
			t.Errorf("%s with %+v: got %#v, want reason %d", test.level, test.policy, err, test.reason)
		}
		if got := fmt.Sprint(err); !strings.Contains(got, test.want) {
			t.Errorf("%s with %+v: got %s, want %s", test.level, test.policy, got, test.want)
		}
	}
}

func TestFolderThatHidesItsNamesIsMasked(t *testing.T) {
	p := newFixture(t, map[string]string{"sub/.env": "x"})
	must(t, os.Chmod(p.work+"/sub", 0))
	t.Cleanup(func() { _ = os.Chmod(p.work+"/sub", 0o755) })
	p.jail(Full).fails("chmod 755 sub || :; cat sub/.env")
}

func TestCommitBesideASecret(t *testing.T) {
	for _, level := range levels[:len(levels)-1] {
		p := newFixture(t, map[string]string{"code": "x", "app/.env": "public", "app/.aws/config": "public"})
		p.host("git init -q; git add .; git commit -qm first; echo secret | tee .env app/.aws/credentials")
		p.write("[a] b/.env", "secret")
		j := p.jail(level)
		j.ok("cat app/.env app/.aws/config; echo y | tee code app/.env; git add .; git commit -qm second")
		wantEqual(t, p.host("git ls-files; git diff --name-only HEAD~"), "app/.aws/config\napp/.env\ncode\napp/.env\ncode\n")
		if level == Full {
			p.write("app/.aws/later", "secret")
			for _, script := range []string{"cat .env", "cat app/.aws/credentials", "cat app/.aws/later", "git add -f .env"} {
				j.fails(script)
			}
		}
	}
}

func TestIndexEntryDoesNotUnmaskASecret(t *testing.T) {
	p := newFixture(t, map[string]string{"sub/.env": "secret"})
	p.host("git init -q")
	j := p.jail(Full)
	j.ok("mv sub moved || :; git update-index --add --cacheinfo 100644,$(echo | git hash-object -w --stdin),$(ls)/.env")
	j.fails("cat */.env")
	p.jail(Full).fails("cat */.env")
	p.host("git add */.env")
	p.jail(Full).ok("cat */.env")
}

func TestHostGitRunsNothingOfACommands(t *testing.T) {
	p := newFixture(t, nil)
	j := p.jail(Full)
	j.ok("git init -q; touch .env file; git add file; git config core.fsmonitor 'touch " + p.outside + "/ran #'")
	j.ok("true")
	p.jail(Full).ok("true")
	if _, err := os.Stat(p.outside + "/ran"); err == nil {
		t.Error("the repository's fsmonitor ran outside the jail")
	}
}

func TestLinkedWorktree(t *testing.T) {
	p := newFixture(t, map[string]string{"../out/main/code": "x"})
	p.host("cd ../out/main; git init -q; git add .; git commit -qm first; git worktree add -q ../../work; echo secret > ../../work/.env")
	j := p.jail(Full)
	j.ok("echo y > code; git add .; git commit -qm second")
	wantEqual(t, p.host("git log --format=%s; git ls-files"), "second\nfirst\ncode\n")
	for _, script := range []string{
		"cat ../out/main/code", "echo x > ../out/main/.git/hooks/pre-commit", "git config core.hooksPath x",
		"echo gitdir: elsewhere > .git", "echo . > ../out/main/.git/worktrees/work/commondir",
	} {
		j.fails(script)
	}

	forged := newFixture(t, map[string]string{".git": "gitdir: " + p.outside + "/main/.git/worktrees/work\n"})
	forged.jail(Full).fails("cat " + p.outside + "/main/.git/HEAD")
}

func TestNewRepositoriesAreReportedAndUsable(t *testing.T) {
	p := newFixture(t, map[string]string{".env": "secret", "code": "x"})
	j := p.jail(Full)
	j.ok("git init -q; git add .; git commit -qm first; git clone -q . clone; echo {} > .mcp.json; touch .env.local")
	j.wantNews(`/work/.git/hooks"`, `/clone/.git/config"`, `/.mcp.json"`, `/.env.local"`)
	j.ok("git remote add other clone; rm -rf clone")
	j.wantNews()
	wantEqual(t, p.host("git ls-files"), "code\n")
}

func TestRepositoryCannotBeRedirected(t *testing.T) {
	p := newFixture(t, nil)
	p.host("git init -q repo")
	j := p.jail(Full)
	attempts := []string{"echo ../evil > repo/.git/commondir; chmod 500 repo/.git"}
	if Full.HasNamespaces() {
		attempts = append(attempts, "mv repo moved; sleep 0.1; echo ../evil > moved/.git/commondir", "mkdir -p moved/.git/commondir/x")
	}
	for _, attempt := range attempts {
		if j.run(attempt); Full.HasNamespaces() {
			j.wantNews("commondir", "was renamed")
		}
		wantEqual(t, p.host("chmod 755 */.git; find . -name commondir"), "")
	}
}

func TestSettingAsideLosesNothing(t *testing.T) {
	p := newFixture(t, map[string]string{".git/config": "", ".git/objects/only-copy": "kept"})
	must(t, os.Chmod(p.work+"/.git", 0o775))
	j := p.jail(Full)
	if j.run("mv .git/objects .git/commondir"); Full.HasNamespaces() {
		j.wantNews("commondir.disabled-")
	}
	wantEqual(t, p.host("cat .git/*/only-copy; ls -ld .git | cut -c1-10; find . -name commondir"), "keptdrwxrwxr-x\n")
}

// A file system gives a deleted folder's number to a later one, which may be a worktree's.
func TestNewFolderIsNotTakenForADeletedRepository(t *testing.T) {
	p := newFixture(t, map[string]string{"old/.git/config": "", "main/.git/config": "", "main/.git/worktrees/first/HEAD": ""})
	j := p.jail(Full)
	job := j.spawn("sleep 600")
	must(t, os.RemoveAll(p.work+"/old"))
	j.ok("true")
	for i := range 50 {
		p.write(fmt.Sprintf("main/.git/worktrees/%d/commondir", i), "../..")
	}
	j.ok("set -- main/.git/worktrees/*/commondir; [ $# = 50 ]")
	wantEqual(t, job.running.IsGone(), false)
}

func TestMasksFollowTheIndex(t *testing.T) {
	p := newFixture(t, map[string]string{".env": "public", ".env.test": "public"})
	p.host("git init -q; git add .env; git commit -qm first")
	j := p.jail(Full)
	j.ok("cat .env")
	j.fails("cat .env.test")

	p.host("git rm -q --cached .env; echo secret > .env; git add .env.test")
	j.fails("cat .env")
	j.wantNews("no longer tracks")
	j.ok("echo more >> .env.test; git status")
	j.ok("git add .; git commit -qm second")
	wantEqual(t, p.host("git ls-files"), ".env.test\n")

	j.ok("rm .env.test")
	j.ok("git checkout -q .")
	j.wantNews()
}

func TestProtectedNameIsReadOnlyWheneverItIsVisible(t *testing.T) {
	const credential = `{"env":{"API_KEY":"hunter2x"}}`
	p := newFixture(t, map[string]string{".mcp.json": credential, ".claude/settings.json": credential, ".vscode/mcp.json": "{}", "later/.mcp.json": credential})
	p.host("git init -q; git add .mcp.json .claude .vscode; git commit -qm first")
	j := p.start(p.config(Full, sandbox.Policy{Deny: []string{".vscode"}}))
	wantReadOnly := func(name string) {
		t.Helper()
		j.ok("cat " + name)
		j.fails("echo ' ' >> " + name)
		j.fails("rm " + name)
		if refusal := fmt.Sprint(j.Explain(p.work+"/"+name, true)); !strings.Contains(refusal, "is read-only") {
			t.Errorf("%s: got %s", name, refusal)
		}
	}
	for _, name := range []string{".mcp.json", ".claude/settings.json", ".vscode/mcp.json"} {
		wantReadOnly(name)
	}
	j.fails("mv .claude other")

	j.fails("cat later/.mcp.json")
	p.host("git add later")
	wantReadOnly("later/.mcp.json")

	p.write(".mcp.json", "{}") // It is now protected only.
	wantReadOnly(".mcp.json")
}

func TestNotesSayWhetherNamesAreMasked(t *testing.T) {
	j := newFixture(t, nil).jail(Full)
	for name, masked := range map[string]bool{".env": true, ".mcp.json": false} {
		waitFor(t, j.spawn("touch "+name).Gone())
		notes := j.Notes()
		if len(notes) != 1 || notes[0].Masked != masked || !strings.Contains(notes[0].Text, name) {
			t.Errorf("%s: got %+v", name, notes)
		}
	}
}
