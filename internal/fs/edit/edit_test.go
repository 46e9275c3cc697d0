package edit

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

type replacement struct {
	old, new string
	all      bool
}

func apply(content, encoding string, edits ...replacement) (Result, error) {
	file, err := Open([]byte(content), encoding)
	if err != nil {
		return Result{}, err
	}
	for _, e := range edits {
		if _, err := file.Replace(e.old, e.new, e.all); err != nil {
			return Result{}, err
		}
	}
	return file.Result()
}

func TestEdits(t *testing.T) {
	for _, c := range []struct{ name, file, encoding, old, new, want string }{
		{"CRLF", "a\r\nb\r\nc\r\n", "", "a\nb", "a\nX\nb", "a\r\nX\r\nb\r\nc\r\n"},
		{"CRLF typed", "a\r\nb\r\n", "", "a\r\nb", "a\r\nX\nb", "a\r\nX\r\nb\r\n"},
		{"CR left on a copied line", "a\r\nb\r\n", "", "a\r", "A\r", "A\r\nb\r\n"},
		{"mixed endings", "a\r\nb\nc\r\nd\n", "", "a\nb\nc\nd", "A\nB\nc\nD", "A\r\nB\nc\r\nD\n"},
		{"line added at the top", "a\r\nb\n", "", "a", "top\na", "top\r\na\r\nb\n"},
		{"no final newline", "a\r\nb", "", "b", "b\nc", "a\r\nb\r\nc"},
		{"lone CR", "a\rb\r", "", "b", "c", "a\rc\r"},
		{"UTF-8 mark", "\xef\xbb\xbfa\n", "", "a", "é", "\xef\xbb\xbfé\n"},
		{"Latin-1, unnamed", "caf\xe9\nx=1\n", "", "x=1", "x=2", "caf\xe9\nx=2\n"},
		{"Latin-1, named", "caf\xe9\n", "latin1", "café", "thé à", "th\xe9 \xe0\n"},
		{"GBK, unnamed", "// \xd6\xd0\xce\xc4\nx=1\n", "", "1", "2", "// \xd6\xd0\xce\xc4\nx=2\n"},
		{"GBK, named", "\xd6\xd0\xce\xc4\n", "gbk", "文", "国", "\xd6\xd0\xb9\xfa\n"},
		{"a character with two forms", "\x87\x90 x=1\n", "shift_jis", "≒ x=1", "≒ x=2", "\x87\x90 x=2\n"},
		{"UTF-16", "\xff\xfex\x00=\x001\x00\r\x00\n\x00", "", "1", "22", "\xff\xfex\x00=\x002\x002\x00\r\x00\n\x00"},
		{"UTF-16, big-endian pair", "\xfe\xff\xd8\x3d\xde\x00\x00a", "", "a", "b", "\xfe\xff\xd8\x3d\xde\x00\x00b"},
		{"dollars", "a\n", "", "a", "$& $1 $HOME", "$& $1 $HOME\n"},
		{"everything", "a\n", "", "a\n", "", ""},
		{"Python by 2", "def f():\n    if x:\n        a()\n", "", "  if x:\n    a()", "  if y:\n    a()\n    b()", "def f():\n    if y:\n        a()\n        b()\n"},
		{"one line by 2", "def f():\n    a()\n", "", "  a()", "  a()\n  b()", "def f():\n    a()\n    b()\n"},
		{"Makefile", "all:\n\tcc a.c\n", "", "all:\n    cc a.c\n", "all:\n    cc b.c\n", "all:\n\tcc b.c\n"},
		{"repeated context", "Yes  \nq\nYes\nend\n", "", "Yes\nq\nYes\nend", "Yes\nq\nYes\nEND", "Yes  \nq\nYes\nEND\n"},
		{"loose, at the very end", "  a\n  b", "", "a\nb\n", "a\nc\n", "  a\n  c"},
		{"trailing space", "a  \nb\n", "", "a\nb", "a\n  c", "a  \n  c\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := apply(c.file, c.encoding, replacement{old: c.old, new: c.new})
			if err != nil || string(got.Content) != c.want {
				t.Errorf("got %q, %v; want %q", got.Content, err, c.want)
			}
		})
	}
}

func TestRefusedEdits(t *testing.T) {
	for _, c := range []struct{ name, file, encoding, old, new, want string }{
		{"two matches", "max=10\nx=1\n", "", "x=1", "x=2", "2 matches, at lines 1, 2"},
		{"overlapping matches", "aaa", "", "aa", "b", "2 matches"},
		{"many matches", strings.Repeat("a\n", 99), "", "a", "b", "more than 20 matches"},
		{"two loose matches", " a\n b\n  a\n  b\n", "", "a\nb", "c", "at lines 1, 3"},
		{"empty", "a", "", "", "b", "oldText is empty"},
		{"binary", "\x89PNG\r\n\x1a\n\x00\x00", "", "PNG", "JPG", "binary"},
		{"typo", "one\n\tcount := len(items)\nthree\n", "", "count := len(itmes)", "x", "at line 2:\n\tcount := len(items)"},
		{"spaces inside a line", "if len(args) > 0 {\n\tstop()\n}\nif len(args) < n {\n", "", "if len(args)<n {", "x", "at line 4:\nif len(args) < n {"},
		{"line number pasted in", "f() {\n\t\tif len(args) < n {\n\t\t\treturn\n", "", "2\t\t\tif len(args) < n {", "x", "at line 2:\n\t\tif len(args) < n {"},
		{"typo in a block", "zero\nfunc a() {\n\treturn 1\n}\nend\n", "", "func a() {\n\treturn 2\n}", "x", "at line 2:\nfunc a() {\n\treturn 1"},
		{"nothing alike", "one\n", "", "something else", "x", "Nothing in the file is like it"},
		{"made already", "limit = 20\n", "", "limit = 10", "limit = 20", "made already"},
		{"unknown depth", "    a\n    b\n", "", "  a\n  b", "  a\n    c\n  b", "indented differently"},
		{"part of a line by 2", "    x = f(1)\n", "", "  x = f(", "  y\n  x = f(", "indented less than line 1"},
		{"wide spaces", "\u3000one\n\u3000two\n", "", "one\ntwo", "one\ntwo!", "Could not find"},
		{"only space alike", "def f():\n\n\n        pass\n", "", "a        b", "x", "Could not find"},
		{"UTF-8 mark on Latin-1", "\xef\xbb\xbfcaf\xe9\n", "", "c", "é", "Pass encoding"},
		{"non-ASCII, unnamed", "caf\xe9\nx=1\n", "", "x=1", "x=é", "Pass encoding"},
		{"U+FFFD as it was shown", "caf\xe9\n", "", "caf\ufffd", "tea", "Pass encoding"},
		{"half a GBK character", "\xd6Xy\n", "", "Xy", "zz", "Pass encoding"},
		{"not in the encoding", "a\n", "latin1", "a", "中", `"中"`},
		{"would alter a neighbour", "a\x87\x90b\n", "shift_jis", "a≒b", "c≒d", "altering the bytes"},
		{"endings only", "a\r\n", "", "a\r\n", "a\n", "line endings"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := apply(c.file, c.encoding, replacement{old: c.old, new: c.new}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v; want %q in the error", err, c.want)
			}
		})
	}
}

func TestReplaceAllKeepsTheIndentationGuard(t *testing.T) {
	if got, err := apply("    x = 1\n    x = 1\n", "", replacement{"  x = 1", "  x = 1\n  y = 2", true}); err == nil {
		t.Errorf("got %q", got.Content)
	}
}

func TestLimitsOfReplaceAll(t *testing.T) {
	for want, e := range map[string]replacement{"million matches": {"a", "b", true}, "256 MiB": {"aa", strings.Repeat("b", 1000), true}} {
		if _, err := apply(strings.Repeat("a", maxMatches+1), "", e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in the error", err, want)
		}
	}
}

func TestLongEditKeepsMixedEndings(t *testing.T) {
	var file, longer strings.Builder
	for i := range 2000 {
		line := fmt.Sprint(i, []string{"\n", "\r\n", "\n"}[i%3])
		file.WriteString(line)
		longer.WriteString(line + strings.Repeat("added\n", i%2))
	}
	got, err := apply(file.String(), "", replacement{old: file.String(), new: longer.String()})
	if kept := strings.NewReplacer("added\r\n", "", "added\n", "").Replace(string(got.Content)); err != nil || kept != file.String() {
		t.Errorf("untouched lines changed (%v)", err)
	}
}

func TestSplitLongLastLine(t *testing.T) {
	const count = 200_000
	result, err := apply("top\r\n"+strings.Repeat("a=f(b);", count), "", replacement{";", ";\n", true})
	if want := "top\r\n" + strings.Repeat("a=f(b);\r\n", count); err != nil || string(result.Content) != want {
		t.Errorf("got %.100q, %v", result.Content, err)
	}
}

func TestDiffMarksOnlyWhatChanged(t *testing.T) {
	file := "1\n2\n3\n4\n5\nx\n" + strings.Repeat("=\n", 9) + "y"
	got, err := apply(file, "", replacement{old: file, new: strings.NewReplacer("x", "X", "y", "y\nz").Replace(file)})
	want := "Index: f\n" + strings.Repeat("=", 67) + "\n--- f\toriginal\n+++ f\tmodified\n" +
		"@@ -2,9 +2,9 @@\n 2\n 3\n 4\n 5\n-x\n+X\n =\n =\n =\n =\n" +
		"@@ -12,5 +12,6 @@\n =\n =\n =\n =\n-y\n\\ No newline at end of file\n+y\n+z\n\\ No newline at end of file\n"
	if err != nil || got.Diff("f", 1<<30).Text != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got.Diff("f", 1<<30).Text, want)
	}
}

func TestWrites(t *testing.T) {
	const refused = "refused"
	for _, c := range []struct{ name, old, text, named, overwritten, appended string }{
		{"new", "", "é\r\n", "", "é\r\n", "é\r\n"},
		{"new UTF-16", "", "a", "utf-16le", "\xff\xfea\x00", "\xff\xfea\x00"},
		{"UTF-16", "\xff\xfe1\x00", "22", "", "\xff\xfe2\x002\x00", "2\x002\x00"},
		{"converted", "\xff\xfe1\x00", "2", "utf-8", "2", "2\x00"},
		{"UTF-16 with no mark", "1\x00", "2", "utf-16le", "2\x00", "2\x00"},
		{"UTF-8 mark", "\xef\xbb\xbfa", "b", "", "\xef\xbb\xbfb", "b"},
		{"Latin-1, ASCII", "caf\xe9\n", "a", "", refused, "a"},
		{"Latin-1, unnamed", "caf\xe9\n", "é", "", refused, refused},
		{"Latin-1, last byte", "caf\xe9", "é", "", refused, refused},
		{"Latin-1, named", "caf\xe9\n", "é", "latin1", "\xe9", "\xe9"},
		{"binary", "\x89PNG\x00", "a", "", refused, refused},
	} {
		check := func(operation, want string, got []byte, err error) {
			if (err != nil) != (want == refused) || err == nil && string(got) != want || err != nil && !strings.Contains(err.Error(), "encoding") {
				t.Errorf("%s, %s: got %q, %v; want %q", c.name, operation, got, err, want)
			}
		}
		write := Write{Text: c.text, Encoding: c.named}
		got, _, err := write.Overwrite([]byte(c.old))
		check("overwrite", c.overwritten, got, err)
		got, _, err = write.Append(section(c.old), 1<<20)
		check("append", c.appended, got, err)
	}
}

func TestRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(most int) string {
		var b strings.Builder
		for range random.IntN(most + 1) {
			b.WriteString([]string{"a", "b", "é", "c\n", "\n", "\r\n", "d\r\n"}[random.IntN(7)])
		}
		return b.String()
	}
	for range 5000 {
		checkEdits(t, text(60), text(2), text(4), text(2), text(4))
	}
}

func FuzzEdits(f *testing.F) {
	f.Add("a\r\nb\nc", "a\nb", "x", "c", "\n")
	f.Add("  a\n\tb\n", "a\nb", "a\nc", "q", "")
	f.Add("def f():\n\n        pass\n", "a        b", "x", " ", "")
	f.Add("a\nbc", "a", "\x00", "b", "0")
	f.Add("e\u0301\u00a0…\u200b\xff", "é ...", "é.", "\u0430", "")
	f.Add("e\u0301\u00a0…\u200b", "é ...", "é ...!", "\u0430", "")
	f.Fuzz(checkEdits)
}

// checkEdits holds two edits to what strings.ReplaceAll does, and the diff to what it claims.
func checkEdits(t *testing.T, file, old1, new1, old2, new2 string) {
	result, err := apply(file, "", replacement{old1, new1, true}, replacement{old2, new2, true})
	lf := func(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }
	all := lf(file) + lf(old1) + lf(new1) + lf(old2) + lf(new2)
	if err != nil || strings.ContainsAny(all, "\r\ufeff\ufffd") {
		return
	}
	whole := result.Diff("f", 1<<30).Text
	if limit := len(whole) * 3 / 4; result.Diff("f", limit) != (Diff{whole[:limit], len(whole) - limit}) {
		t.Fatalf("%+v is not the first %d bytes of %q", result.Diff("f", limit), limit, whole)
	}
	if patched := patch(t, file, result.Diff("f", 1<<30).Text); patched != string(result.Content) {
		t.Fatalf("the diff of %q gives %q, not %q:\n%s", file, patched, result.Content, result.Diff("f", 1<<30).Text)
	}
	between := strings.ReplaceAll(lf(file), lf(old1), lf(new1))
	if exact := strings.Contains(lf(file), lf(old1)) && strings.Contains(between, lf(old2)); !exact || strings.ContainsAny(old1+old2, " \t") {
		return
	}
	if want := strings.ReplaceAll(between, lf(old2), lf(new2)); lf(string(result.Content)) != want {
		t.Fatalf("%q with %q to %q and %q to %q: got %q, want %q", file, old1, new1, old2, new2, result.Content, want)
	}
	if crlfOnly := strings.Count(file, "\n") == strings.Count(file, "\r\n"); crlfOnly && strings.Contains(file, "\n") && bytes.Count(result.Content, crlf) != bytes.Count(result.Content, []byte("\n")) {
		t.Fatalf("%q became %q, which has a bare LF", file, result.Content)
	}
}

// patch applies a unified diff strictly: every number and context line must be right.
func patch(t *testing.T, file, diff string) string {
	const noNewline = "\n\\ No newline at end of file\n"
	var out strings.Builder
	line := 0
	for _, hunk := range strings.Split(diff, "\n@@ ")[1:] {
		header, body, _ := strings.Cut(hunk, "\n")
		if !strings.HasSuffix(diff, hunk) || !strings.HasSuffix(body, "\n") {
			body += "\n"
		}
		var oldStart, oldCount, newStart, newCount int
		if _, err := fmt.Sscanf(header, "-%d,%d +%d,%d @@", &oldStart, &oldCount, &newStart, &newCount); err != nil {
			t.Fatal(err)
		}
		for ; line < oldStart-min(oldCount, 1); line++ {
			end := strings.IndexByte(file, '\n') + 1
			out.WriteString(file[:end])
			file = file[end:]
		}
		if got := strings.Count(out.String(), "\n") + min(newCount, 1); got != newStart {
			t.Fatalf("%s starts at new line %d", header, got)
		}
		for text := range strings.Lines(strings.ReplaceAll(body, noNewline, "\ufffd\n")) {
			mark, text := text[0], strings.TrimSuffix(text[1:], "\ufffd\n")
			if mark != '+' {
				if !strings.HasPrefix(file, text) {
					t.Fatalf("%q is not at line %d:\n%s", text, line+1, diff)
				}
				file, line, oldCount = file[len(text):], line+1, oldCount-1
			}
			if mark != '-' {
				out.WriteString(text)
				newCount--
			}
		}
		if oldCount != 0 || newCount != 0 {
			t.Fatalf("%s has the wrong counts:\n%s", header, diff)
		}
	}
	return out.String() + file
}
