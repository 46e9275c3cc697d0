package rules

import (
	"strings"
	"testing"
)

func mustNew(t testing.TB, allow, ask, deny []string) *Set {
	t.Helper()
	s, err := New(allow, ask, deny)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func checkAll(t *testing.T, s *Set, cases map[Action][]string) {
	t.Helper()
	for want, scripts := range cases {
		for _, script := range scripts {
			if got := s.Check(script, nil); got.Action != want {
				t.Errorf("%q: got %+v, want action %d", script, got, want)
			}
		}
	}
}

var denyCases = map[Action][]string{
	Refuse: {
		"git push", "git push origin main", "true\ngit push", "true && git push | cat", "(git push) &", "f() { git push; }",
		`"git" 'push'`, `g\it pu""sh`, `$'\x67it' push`, "git \\\n push", "/usr/bin/git push", "GIT push", "A=1 git push",
		"echo $(git push)", "echo `git push`", "cat <(git push)", "echo ${x:-$(git push)}", "cat <<E\n$(git push)\nE", "export A=$(git push)",
		"sh -c 'git push'", `bash -euo pipefail -c "sh -c 'git push'"`, "bash -lc 'git push'", "bash -c -- 'git push'", "eval git push", "trap 'git push' EXIT",
		"env git push", "env -i -u X A=1 git push", "env A=$B git push", "command git push", "exec git push", "time git push", "watch -n 1 'git push'",
		"flock lock git push", "flock lock -c 'git push'", "su me -c 'git push'",
		"sudo -u me nice -n 5 timeout -s KILL 5 git push", "echo x | xargs git push", "xargs -n 1 -I% git push %", `find . -exec git push \;`,
		"git -C sub push", "git --no-pager -c a=b push", "rm -rf x", "rm -fr x", "rm x -r -f", "rm -rfv $X", "npm publish; git push",
	},
	Ask: {
		"npm publish", "npm --silent publish --tag x", "$CMD push", "git $VERB", "git pus?", "git {push,}", "{git,push}", "/usr/bin/gi[t] push", "rm $FLAGS x",
		"echo push | xargs git", "xargs -I% sh -c '%'", "echo git push | sh", "bash -s x", `sh -c "$X"`, `eval "$X"`, "source <(echo git push)",
		"env -S 'git push'", "BASH_ENV=x bash script", "alias g=git", "echo 'unclosed", strings.Repeat("env ", 5000) + "true",
	},
	Run: {
		"", "# git push", "git status", "git commit -m push", "git log $RANGE", "git pushy", "echo git push", "echo 'git push'", "cat <<'E'\n$(git push)\nE",
		"rm -r x", "rm -f x", "npm test", "command -v git push", "[ -e x ] && ls *.go", "sh script.sh", "bash --version", ". ./settings", `find . -exec ls {} \;`, "xargs", "env",
	},
}

func TestDenyAndAsk(t *testing.T) {
	checkAll(t, mustNew(t, nil, []string{"npm publish"}, []string{"git push", "rm -rf"}), denyCases)
}

func TestAllow(t *testing.T) {
	checkAll(t, mustNew(t, []string{"git", "go test", "xargs"}, []string{"npm publish"}, []string{"git push"}), map[Action][]string{
		Run:    {"git status", "cd sub && go test ./... && echo done", "xargs git add", "# only a comment"},
		Ask:    {"npm publish", "$CMD"},
		Refuse: {"git push", "go build", "go", "./git status", "git status; ls", "git log $(ls)", "xargs rm", "sh -c 'git status'", "go $VERB", "./echo"},
	})
}

func TestNoRulesRunAnything(t *testing.T) {
	checkAll(t, mustNew(t, nil, nil, nil), map[Action][]string{Run: {"$CMD", "echo 'unclosed"}})
}

func TestVariablesThatRunCode(t *testing.T) {
	s := mustNew(t, nil, nil, []string{"git push"})
	if s.Check("true", []string{"BASH_FUNC_true%%"}).Action != Ask || s.Check("true", []string{"CI"}).Action != Run {
		t.Error("only a variable that runs code should need approval")
	}
}

func TestBadRules(t *testing.T) {
	for _, rule := range []string{"", " ", "git *", "a; b", "$X", "'open"} {
		if _, err := New(nil, nil, []string{rule}); err == nil {
			t.Errorf("%q was accepted", rule)
		}
	}
}

func TestDeepNestingIsRefusedQuickly(t *testing.T) {
	s := mustNew(t, nil, nil, []string{"git push"})
	for _, script := range []string{
		strings.Repeat("$(", 40_000) + strings.Repeat(")", 40_000),
		strings.Repeat("eval ", 25_000) + "true",
		strings.Repeat("find -exec ", 11_000),
	} {
		if s.Check(script, nil).Action == Run {
			t.Errorf("%.20q... would run", script)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, scripts := range denyCases {
		for _, script := range scripts {
			f.Add(script)
		}
	}
	s := mustNew(f, nil, nil, []string{"git push"})
	f.Fuzz(func(t *testing.T, rest string) {
		if d := s.Check("git push\n"+rest, nil); d.Action == Run {
			t.Errorf("%q hides the command before it", rest)
		}
		_, _ = New([]string{rest}, nil, nil)
	})
}
