package job

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func testLog(t *testing.T, content string) *Log {
	dir := t.TempDir()
	l := newLog(func() (string, error) { return dir, nil })
	t.Cleanup(l.close)
	_, _ = l.Write([]byte(content))
	return l
}

// cleanCases holds output, its folded form, and whether that loses text.
var cleanCases = []struct {
	raw, folded string
	lost        bool
}{
	{"plain\ttext\n", "plain\ttext\n", false},
	{"\x1b[1;31mred\x1b[0m \x1b(Bé\n", "red é\n", false},
	{"windows\r\nlines\r\r\nend\r", "windows\nlines\nend", false},
	{"caf\xe9 \xff\xfe", "caf\uFFFD \uFFFD", false},
	{"a\x00b\ac", "a␀b␇c", false},
	{"\x1b[?2004l\r>>> a\r>>> ab", ">>> ab", false},

	{"id\r1\r2\r", "id␍1␍2␍", false},
	{"name,share\rAna,5\rBo,95\r\nnext\n", "name,share␍Ana,5␍Bo,95\nnext\n", false},
	{"1\r2\r3\r", "3", true},

	{"a\n 10%\r 50%\r\x1b[K100%\nb", "a\n100%\nb", true},
	{"9% 10s left\r10% 9s left\r11% 8s\rdone\n", "done\n", true},
	{"step 9/10\rstep 10/10\rok\n", "ok\n", true},
	{"\rlong name\rshort\rend\n", "end\n", true},
	{"long name\r\x1b[Kshort\r\x1b[Kend\n", "end\n", true},
	{"one\x1b[1Gtwo", "two", true},
	{"|\b/\b-\bdone\n\bx", "done\nx", true},

	{"\x1b]0;title\x07\x1b]8;;url\x1b\\link", "link", true},
	{"\x1b]never ended\nnext\x07", "␛]never ended\nnext␇", false},
	{"\x1bhello \x1b[12 apples \x1b", "␛hello ␛[12 apples ␛", false},
}

func TestFold(t *testing.T) {
	for _, c := range cleanCases {
		if got, lost := fold([]byte(c.raw)); got != c.folded || lost != c.lost {
			t.Errorf("fold(%q) = %q, %v; want %q, %v", c.raw, got, lost, c.folded, c.lost)
		}
	}
}

func TestPlainKeepsWhatFoldLoses(t *testing.T) {
	got := plain([]byte("\x1b[1m1%\x1b[0m\r2%\x1b[Gab\bc\x1b]0;title\x07\r\n"))
	if want := "1%␍2%␍ab␈c␛]0;title␇\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzClean(f *testing.F) {
	for _, c := range cleanCases {
		f.Add([]byte(c.raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		folded, _ := fold(raw)
		for _, text := range []string{folded, plain(raw)} {
			if !utf8.ValidString(text) || strings.ContainsFunc(text, isControl) || strings.Count(text, "\n") != bytes.Count(raw, []byte("\n")) {
				t.Errorf("%q became %q", raw, text)
			}
		}
	})
}

func TestLogKeepsItsHeadAndTail(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		l := newLog(func() (string, error) { return dir, nil })
		defer l.close()
		l.head, l.ring = 10, 25
		var all []byte
		for _, piece := range rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 60)).Draw(t, "writes") {
			_, _ = l.Write(piece)
			all = append(all, piece...)
		}
		from, to := rapid.IntRange(0, len(all)).Draw(t, "from"), rapid.IntRange(0, len(all)+5).Draw(t, "to")
		var want []byte
		for i := from; i < min(to, len(all)); i++ {
			if i < 10 || i >= len(all)-25 {
				want = append(want, all[i])
			}
		}
		if got := l.Bytes(int64(from), int64(to)); !bytes.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestFailedSpoolKeepsBothEnds(t *testing.T) {
	l := newLog(func() (string, error) { return "", errors.New("disk full") })
	first, last := strings.Repeat("a", inMemory), strings.Repeat("z", inMemory)
	for _, piece := range []string{first[1:], "alost", last} {
		_, _ = l.Write([]byte(piece))
	}
	if from, to := l.Dropped(); from != inMemory || to != inMemory+4 || l.Err() == nil || string(l.Bytes(0, l.Size())) != first+last {
		t.Errorf("dropped %d to %d, error %v", from, to, l.Err())
	}
	if e := l.Since(0, 1<<20, false); e.CutFrom > inMemory || e.CutTo < inMemory+4 || !strings.HasSuffix(e.Text, "z") {
		t.Errorf("the cut from %d to %d does not cover what was lost", e.CutFrom, e.CutTo)
	}
}

func TestPagesAddUp(t *testing.T) {
	var lines strings.Builder
	for i := range 9000 {
		fmt.Fprintln(&lines, "line", i)
	}
	want := [2]string{lines.String(), strings.Repeat("世界", 9000)}
	logs := [2]*Log{testLog(t, want[0]), testLog(t, want[1])}
	var got [2]string
	for offset := int64(0); offset < logs[0].Size(); {
		var texts [2]string
		if texts, offset = Page(logs, offset, 1000); len(texts[0])+len(texts[1]) > 1000 {
			t.Fatalf("the page before %d is over its budget", offset)
		}
		got[0], got[1] = got[0]+texts[0], got[1]+texts[1]
	}
	if got != want {
		t.Error("the pages differ from the output")
	}
}

func TestSinceStaysWithinBudget(t *testing.T) {
	e := testLog(t, "first\n"+strings.Repeat("\x00\n", 50_000)+"last\n").Since(0, 500, false)
	if len(e.Text) > 500 || !strings.HasPrefix(e.Text, "first\n") || !strings.HasSuffix(e.Text, "last\n") || e.CutFrom >= e.CutTo {
		t.Errorf("got %+v", e)
	}
}

func TestSinceWaitsForTheRestOfARune(t *testing.T) {
	l := testLog(t, "a世"[:3])
	first := l.Since(0, 100, true)
	_, _ = l.Write([]byte("a世"[3:]))
	if second := l.Since(first.End, 100, true); first.Text != "a" || second.Text != "世" {
		t.Errorf("got %q and %q", first.Text, second.Text)
	}
}

func TestSinceWaitsForTheRestOfAnEscape(t *testing.T) {
	l := testLog(t, "a\x1b[3")
	first := l.Since(0, 100, true)
	_, _ = l.Write([]byte("1mred"))
	if second := l.Since(first.End, 100, true); first.Text != "a" || second.Text != "red" {
		t.Errorf("got %q and %q", first.Text, second.Text)
	}
}
