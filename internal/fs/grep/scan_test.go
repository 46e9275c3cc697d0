package grep

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mcptrio/mcptrio/internal/fs/index"
	filetext "github.com/mcptrio/mcptrio/internal/fs/text"
	"github.com/mcptrio/mcptrio/internal/testenv"
)

// smallWindow makes short texts cross windows, and their lines outgrow one.
const smallWindow = 3 * MaxLine

var smallSpan = span{usual: smallWindow / 2, widest: smallWindow}

var everything = Limits{Bytes: math.MaxInt}

var must = testenv.Must

func scanText(t *testing.T, pattern *Pattern, text string, limits Limits) Found {
	t.Helper()
	s := newScanner(t.Context(), pattern, smallSpan)
	must(t, s.start(strings.NewReader(text)))
	found, err := s.scan(t.Context(), limits)
	must(t, err)
	return found
}

func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}

// checkAgainstRegexp holds each stage to what regexp says of each line. Where regexp
// does not know the words of a line, the submatcher and the automaton check each other.
func checkAgainstRegexp(t *testing.T, source, text string) {
	pattern, err := Compile(source, false, false)
	if err != nil {
		return
	}
	re := regexp.MustCompile(pattern.source)
	submatcher := newSubmatcher(t.Context(), pattern.program, re.NumSubexp())
	var want []int
	for i, line := range linesOf(text) {
		matches := submatcher.findAll([]byte(line), math.MaxInt)
		if filetext.IsASCII(line) || !hasWordBoundary(pattern.program) {
			if diff := cmp.Diff(re.FindAllStringSubmatchIndex(line, -1), matches); diff != "" {
				t.Fatalf("%q in %q (-regexp +submatcher):\n%s", source, line, diff)
			}
		}
		if matches != nil {
			want = append(want, i+1)
		}
	}
	var got []int
	for _, hit := range scanText(t, pattern, text, everything).Hits {
		got = append(got, hit[0].Number)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q in %q: got lines %v, want %v", source, text, got, want)
	}
	// The sample decides which set a scan uses, so try each, by single bytes and by pairs.
	for _, set := range pattern.needs {
		filter := prefilter{literals: &literals{needs: [][]string{set}, folded: pattern.folded}, nextPlan: math.MaxInt}
		for _, number := range want {
			line := []byte(linesOf(text)[number-1])
			filter.plan((*[256]float32)(slices.Repeat([]float32{float32(number%2) / 100}, 256)))
			if filter.start(line); filter.needles != nil && filter.find(line, 0) == len(line) {
				t.Fatalf("%q: the prefilter for %q drops %q", source, set, line)
			}
		}
	}
	w := window{span: smallSpan}
	must(t, w.start(strings.NewReader(text)))
	summary, err := w.summarise(int64(len(text)))
	if must(t, err); want != nil && !summary.MayHold(index.NewQuery(pattern.needs)) {
		t.Fatalf("%q, which needs %q: the index drops %q", source, pattern.needs, text)
	}
}

func FuzzAgainstRegexp(f *testing.F) {
	for _, source := range []string{
		"needle", "(?i)task", "(?i)привет", "foo|far|fab", `\bfoo\b`, `^\s*$`, `o$`, `^n.*e$`, `(?i:Foo)Bar`, `a(bc)?d+e`, `[ab]{3}c`,
		`\x{fffd}oo`, `\p{Han}+`, `\Bo\B`, `(?s)o.f`, `(?m)^foo$`, `\r`, `[^a]z`, `(?i)ſ|É`, `(foo.*bar|baz)qux`, `x*`, `\Afoo\z`,
	} {
		f.Add(source, "a needle\r\nTA\u017f\u212a\nПРИВЕТ\n\nfoo\r\nfar\xffoo\nfOOBar 漢字\rade\nabcdde é\nbazqux abac\nfoo", uint16(0))
		f.Add(source, "é foo needle\r\nTask\n", uint16(smallWindow-5))
	}
	f.Fuzz(func(t *testing.T, source, text string, padding uint16) {
		checkAgainstRegexp(t, source, strings.Repeat("-", int(padding)%(3*smallWindow))+text)
	})
}

func TestRandomPatternsAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	var expression func(depth int) string
	expression = func(depth int) string {
		if depth == 0 {
			return pick("a", "ab", "abs", "sk", "K", "é", "É", "ſ", " ", ".", "[ab]", "[sS]", "[^a]", `\w`, `\s`, `\b`, `\B`, "^", "$", "漢", `\x{fffd}`, "")
		}
		a, b := expression(depth-1), expression(random.IntN(depth))
		return pick(a+b, a+b, a+b, "(?:"+a+"|"+b+")", "(?i:"+a+")"+b, "("+a+")"+pick("?", "*", "+", "{2}", "{1,3}")+b)
	}
	for range 1500 {
		var text strings.Builder
		for range random.IntN(120) {
			text.WriteString(pick("a", "b", "ab", "abs", "ABS", "sk", "S", "k", "K", "é", "É", " ", "漢", "\xe6", "\r", "\n", "\r\n"))
			if random.IntN(100) == 0 {
				text.WriteString(pick("ſ", "\u212a", strings.Repeat("-", random.IntN(2*smallWindow))))
			}
		}
		checkAgainstRegexp(t, expression(1+random.IntN(3)), text.String())
	}
}

func TestAutomatonThatOutgrowsItsMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	text := make([]byte, 40_000)
	for i := range text {
		text[i] = "aaaaaaaaaaaaaaabbbbbbbbbbbbbbb\n"[random.IntN(31)]
	}
	checkAgainstRegexp(t, "a[ab]{16}$", string(text))
}

func TestContextAndSkip(t *testing.T) {
	pattern, err := Compile("x", true, false)
	must(t, err)
	random := rand.New(rand.NewPCG(7, 8))
	for range 300 {
		var lines []string
		for range random.IntN(80) {
			lines = append(lines, strings.Repeat("-", []int{1, 90, 300, 2 * smallWindow}[random.IntN(4)])+[]string{"x", "", "", "", ""}[random.IntN(5)])
		}
		limits := Limits{Bytes: math.MaxInt, Context: random.IntN(8), Skip: random.IntN(3)}
		var matches, want, got []int
		for i, line := range lines {
			if strings.HasSuffix(line, "x") {
				matches = append(matches, i)
			}
		}
		skipped, kept := matches[:min(limits.Skip, len(matches))], matches[min(limits.Skip, len(matches)):]
		for i := range lines {
			near := slices.ContainsFunc(kept, func(m int) bool { return max(m-i, i-m) <= limits.Context })
			if near && !slices.ContainsFunc(skipped, func(m int) bool { return m >= i }) {
				want = append(want, i+1)
			}
		}
		for _, line := range slices.Concat(scanText(t, pattern, strings.Join(lines, "\r\n"), limits).Hits...) {
			got = append(got, line.Number)
			whole := lines[line.Number-1]
			if line.Clipped != (len(whole) > MaxLine) || !line.Clipped && line.Text != whole || line.Matches != strings.HasSuffix(line.Text, "x") {
				t.Fatalf("%+v stands for %q", line, whole)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("with %+v (-want +got):\n%s", limits, diff)
		}
	}
}

func TestLongLineShowsItsMatch(t *testing.T) {
	pattern, err := Compile("needle", true, false)
	must(t, err)
	for before := 200; before < 2*smallWindow; before += 7 {
		text := strings.Repeat("é", before) + "needle" + strings.Repeat("漢", smallWindow)
		line := scanText(t, pattern, text, everything).Hits[0][0]
		if !regexp.MustCompile(`^…é{100,}needle漢{30,}…$`).MatchString(line.Text) {
			t.Fatalf("after %d characters: %q", before, line.Text)
		}
	}
}

func TestScanKeepsWhatItHasWhenCancelled(t *testing.T) {
	pattern, err := Compile("x", true, false)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := newScanner(ctx, pattern, smallSpan)
	must(t, s.start(endless(func() {
		if s.found.Count > 0 {
			cancel()
		}
	})))
	if found, err := s.scan(ctx, everything); !errors.Is(err, context.Canceled) || len(found.Hits) == 0 {
		t.Errorf("%d hits, error %v", len(found.Hits), err)
	}
}

// endless is a text of lines that never ends. It is called at each read.
type endless func()

func (e endless) Read(p []byte) (int, error) {
	e()
	return copy(p, "x\n"), nil
}

func TestLiterals(t *testing.T) {
	for source, want := range map[string]string{
		"foo|far|fab": "fab far foo", `(?i)\bMutex\b`: "mutex", `\w+_suspend\(\d`: "_suspend(", "colou?r": "color colour",
		"(alpha.*|beta)+": "alpha beta", "(?i)мы": "МЫ Мы мЫ мы",
	} {
		pattern, err := Compile(source, false, false)
		if must(t, err); strings.Join(pattern.needs[0], " ") != want {
			t.Errorf("%s needs %q, want %s first", source, pattern.needs, want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for source, want := range map[string]string{
		"f(": "literal=true", "(?=a)": "look-around", "": "empty", `a\nb`: "line break",
		strings.Repeat("a", 20_000): "limit", strings.Repeat("a{1000}", 30): "too complex", strings.Repeat(`[\W]`, 100): "too complex",
	} {
		if _, err := Compile(source, false, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %s", source, err, want)
		}
	}
}

func TestReplacer(t *testing.T) {
	for _, c := range []struct{ pattern, replacement, want string }{
		{`(a)(?P<n>b)`, "$2$1st ${n} $n $& $$1 $", "bast b b ab $1 $\nc bast b b ab $1 $"},
		{`^`, "> ", "> ab\n> c ab"},
		{`b$`, `\1`, "a\\1\nc a\\1"},
		{`(a)`, "$HOME", "no such group"},
		{`(a)`, "$2", "no such group"},
		{`(a)`, "${}", "no such group"},
		{`(a)`, `\1`, "write ${1}"},
		{`.`, strings.Repeat("x", 30), "--max-file-size"},
	} {
		pattern, err := Compile(c.pattern, false, false)
		must(t, err)
		got, err := replaceAll(t, pattern, c.replacement, []byte("ab\nc ab"))
		if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s to %s: got %q, %v; want %q", c.pattern, c.replacement, got, err, c.want)
		}
	}
}

// Each of these matches costs a pass over the rest of the line, and all of them would take many minutes.
func TestReplacerStopsInsideALine(t *testing.T) {
	pattern, err := Compile("a*b|a", false, false)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	replacer, err := NewReplacer(ctx, pattern, "", false)
	must(t, err)
	if _, err := replacer.Splices(bytes.Repeat([]byte("a"), 300_000), 100); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func replaceAll(t *testing.T, pattern *Pattern, replacement string, text []byte) (string, error) {
	replacer, err := NewReplacer(t.Context(), pattern, replacement, false)
	if err != nil {
		return "", err
	}
	splices, err := replacer.Splices(text, max(100, 10*int64(len(text))))
	text = bytes.Clone(text)
	for _, s := range slices.Backward(splices) {
		text = slices.Replace(text, s.Start, s.End, s.New...)
	}
	return string(text), err
}
