package grep

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestReplacesInEveryScript(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{`\br\b`, "r = load()  # résumé, für", "<r> = load()  # résumé, für"},
		{`\be\b`, "e e\u0301 \u0301e", "<e> e\u0301 \u0301e"},
		{`cafe`, "cafe cafe\u0301", "<cafe> cafe\u0301"},
		{`[a-z]+`, "cafe\u0301s", "<caf>e\u0301<s>"},
		{"e\u0323", "e\u0323 e\u0323\u0302", "<e\u0323> e\u0323\u0302"},
		{`\Bb\B`, "ébé b", "é<b>é b"},
		{`\w+`, "привет, 世界 हिन्दी", "<привет>, <世界> <हिन्दी>"},
		{`[\w-.]+`, "é-. x", "<é-.> <x>"},
		{`[^\W\d]+`, "é٣x", "<é>٣<x>"},
		{`[]\W]`, "é]—", "é<]><—>"},
		{`[[:digit:]\s]`, "٣3\u00a0", "٣<3><\u00a0>"},
		{`\d\D\S`, "٣éé", "<٣éé>"},
		{`\\w|\Q\d[\E\w`, `\w \d[é`, `<\w> <\d[é>`},
		{`Müller`, "Mu\u0308ller Müller", "<Mu\u0308ller> <Müller>"},
		{"(?i)mu\u0308+", "MÜU\u0308", "<MÜU\u0308>"},
	} {
		pattern, err := Compile(c.pattern, false, false)
		must(t, err)
		if got, err := replaceAll(t, pattern, "<$0>", []byte(c.text)); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.pattern, got, err, c.want)
		}
	}
}

func TestWordBoundaryInALongLine(t *testing.T) {
	pattern, err := Compile(`\br\b`, false, false)
	must(t, err)
	for pad := range 8 {
		line := strings.Repeat("-", pad) + strings.Repeat("ér ré 漢r ", smallWindow)
		if scanText(t, pattern, line, everything).Count != 0 || scanText(t, pattern, line+"—r", everything).Count != 1 {
			t.Errorf("wrong after %d bytes", pad)
		}
	}
}

func TestReplacesWhatRipgrepDoes(t *testing.T) {
	rg := testenv.Program(t, "rg")
	random := rand.New(rand.NewPCG(9, 10))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	var text strings.Builder
	for range 600 {
		text.WriteString(pick("r", "r", "é", "ß", "я", "漢", "7\u0301", "_ि", "٣", "7", "²", "Ⅳ", "Ⓐ", "_", "‿", "\u200d", " ", "\u00a0", "\v", "—", "😀", "\n"))
	}
	text.WriteString("\n")
	for range 40 {
		atom := func() string {
			return pick("r", "я", `\w`, `\W`, `\d`, `\D`, `\s`, `\S`, `[\w—]`, `[^\w\s]`, `[\W7]`, `[^\D]`) + pick("", "", "+", "+?")
		}
		// No pattern starts with a boundary, which ripgrep 13 misjudges right after another match.
		source := "(" + atom() + ")" + pick(`\b`, `\B`, "") + pick("", atom(), "|"+atom())
		peer := exec.Command(rg, "--no-config", "--passthru", "--replace", "<$1|$0>", "--regexp", source)
		peer.Stdin = strings.NewReader(text.String())
		want, err := peer.Output()
		if peer.ProcessState.ExitCode() != 1 { // which means no match
			must(t, err)
		}
		pattern, err := Compile(source, false, false)
		must(t, err)
		got, err := replaceAll(t, pattern, "<$1|$0>", []byte(text.String()))
		must(t, err)
		if diff := cmp.Diff(linesOf(string(want)), linesOf(got)); diff != "" {
			t.Errorf("%s (-ripgrep +ours):\n%s", source, diff)
		}
	}
}

func TestWhenMatchesDependOnTheEncoding(t *testing.T) {
	long := strings.Repeat("é", 2*smallWindow)
	for _, c := range []struct {
		pattern, text string
		depends       bool
	}{
		{`Müller`, "Herr M\xfcller", true},
		{`(?i)müller`, "M\xdcLLER", true},
		{`M.ller`, "M\xa8\xb9ller", true},
		{`\br\b`, "r\xe9sum\xe9", true},
		{`a表b`, "a\x95\x5cb", true},
		{`Müller`, long + "M\xfcller" + long, true},
		{`Müller`, long + "Müller" + long, false},
		{`Müller`, "Keller caf\xe9", false},
		{`\br\b`, "r caf\xe9", false},
		{`TODO.*`, "TODO caf\xe9\n\xe9 TODO", false},
		{`TODO|Müller`, "TODO caf\xe9\nM\xfcller", true},
		{`sum`, "r\xe9sum\xe9", false},
		{`\w+`, "\ufffd", false},
	} {
		pattern, err := Compile(c.pattern, false, false)
		must(t, err)
		s := newScanner(t.Context(), pattern, smallSpan)
		must(t, s.start(strings.NewReader(c.text)))
		s.assumesUTF8 = true
		if _, err := s.scan(t.Context(), everything); errors.Is(err, errNotUTF8) != c.depends {
			t.Errorf("%s in %.30q: got %v", c.pattern, c.text, err)
		}
	}
}
