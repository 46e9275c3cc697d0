package walk

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func TestGlobMatchesNamesAsTheyAreSaved(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"app/[locale]/(auth)/*.tsx", "app/[locale]/(auth)/page.tsx", true},
		{"app/[locale]/*.tsx", "app/[id]/page.tsx", false},
		{"**/[...slug]/*.{ts,tsx}", "app/[...slug]/page.tsx", true},
		{"app/[[...x]]/**", "app/[[...x]]/a/b", true},
		{"[user-id]/[a-c]*", "[user-id]/b.ts", true},
		{"{[id],x}/*", "[id]/a", true},
		{"{{project.name}}/*.{py,md}", "{{project.name}}/a.py", true},
		{"{a,b}/*", "{a,b}/c", true},
		{"*[1, 2].txt", "notes [1, 2].txt", true},
		{`\[id\]/[a,b]`, "[id]/,", true},
		{strings.Repeat("[a]", 12) + "*", strings.Repeat("[a]", 12) + ".txt", true},
		{"*.pdf", "SCAN0001.PDF", true},
		{"docs/scan*.{JPG,PDF}", "DOCS/Scan1.pdf", true},
		{"*.PDF", "Scan.pdf", true},
		{"{*.PDF,*.JPG}", "Scan.pdf", true},
		{"SCAN*.pdf", "SCAN0001.PDF", true},
		{"SCAN*.{jpg,pdf}", "SCAN0001.PDF", true},
		{"SCAN*.pdf", "scan0001.pdf", false},
		{"*Test.java", "MyTest.java", true},
		{"*Test.java", "Latest.java", false},
		{"{*Test.java,*Spec.kt}", "Contest.java", false},
		{"Data/*", "data/a", false},
		{"App.Tests/*", "App.tests/a", false},
		{"App.Tests*", "App.Tests.csproj", true},
		{"A[.b]c", "Abc", true},
		{"über*", "U\u0308BER.txt", true},
		{"!*.pdf", "SCAN0001.PDF", false},
		{"[A-Z]*.go", "main.go", false},
		{"[b]uild", "BUILD", false},
	} {
		glob, err := ParseGlob(c.pattern)
		must(t, err)
		dir, name := path.Split(c.path)
		top, _, _ := strings.Cut(dir, "/")
		if got := glob.Match(strings.TrimSuffix(dir, "/"), name, false) && (top == "" || glob.leadsThrough(top)); got != c.want {
			t.Errorf("%s matches %s: %v", c.pattern, c.path, got)
		}
	}
}

func TestASegmentThatNamesAnEntryMatchesNoOther(t *testing.T) {
	tree := plant(t, map[string]string{"app/[id]/p.tsx": "", "app/d/p.tsx": "", "app/x/d/p.tsx": "", "lib/[id].ts": "", "lib/i.ts": "", "i.ts": ""})
	matching := func() string {
		var paths []string
		_, err := tree.Parallel(t.Context(), func(f *Folder, e sandbox.DirEntry) Report {
			return func(*Skipped) bool { paths = append(paths, f.Join(e.Name)); return true }
		})
		must(t, err)
		return strings.Join(paths, " ")
	}
	for pattern, want := range map[string]string{
		"app/[id]/p.tsx": "app/[id]/p.tsx", "**/[id]/p.tsx": "app/[id]/p.tsx app/x/d/p.tsx", "[id]/": "app/[id] app/x/d",
		"[id].ts": "i.ts lib/[id].ts", "{app/[id],none}/*": "app/[id]/p.tsx",
	} {
		var err error
		tree.Only, err = ParseGlob(pattern)
		must(t, err)
		if got := matching(); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
	exclude, err := ParseGlob("app/[id]")
	must(t, err)
	tree.Only, tree.Exclude = Glob{}, []Glob{exclude}
	if got := matching(); strings.Contains(got, "app/[id]") || !strings.Contains(got, "app/d/p.tsx") {
		t.Errorf("without app/[id]: %s", got)
	}
}

// With no capital and no name that has brackets, matching name by name gives what doublestar does for the whole path.
func TestGlobsAgreeWithDoublestar(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pathOf := func(names ...string) string {
		parts := make([]string, 1+random.IntN(4))
		for i := range parts {
			parts[i] = names[random.IntN(len(names))]
		}
		return strings.Join(parts, "/")
	}
	for range 3000 {
		pattern, name := pathOf("a", "b", "*", "**", "?b", "[ab]", "{a,b}", "{a/b,ab}", "{a,{b/*,ab}}")+"/?", pathOf("a", "b", "ab")
		glob, err := ParseGlob("./" + pattern)
		must(t, err)
		dir, base := path.Split(name)
		if got := glob.Match(dir, base, false); got != doublestar.MatchUnvalidated(pattern, name) {
			t.Fatalf("%s matches %s: %v", pattern, name, got)
		}
	}
}
