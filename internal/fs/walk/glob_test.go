package walk

import (
	"path"
	"strings"
	"testing"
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
		{"Docs/scan*.{JPG,PDF}", "DOCS/Scan1.pdf", true},
		{"über*", "U\u0308BER.txt", true},
		{"!*.pdf", "SCAN0001.PDF", false},
		{"[A-Z]*.go", "main.go", false},
		{"[b]uild", "BUILD", false},
	} {
		glob, err := ParseGlob(c.pattern)
		must(t, err)
		dir, name := path.Split(c.path)
		top, _, _ := strings.Cut(dir, "/")
		if got := glob.Match(strings.TrimSuffix(dir, "/"), name, false) && glob.leadsThrough("", top); got != c.want {
			t.Errorf("%s matches %s: %v", c.pattern, c.path, got)
		}
	}
}
