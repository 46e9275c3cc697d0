package edit

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLookAlikesAreEdited(t *testing.T) {
	for _, c := range []struct{ name, file, old, new, want, named string }{
		{"no-break space", "net 10\u00a0kg\n", "10 kg", "12 kg", "net 12\u00a0kg\n", "the file has U+00A0 (no-break space)"},
		{"changed around it", "10\u202fkg", "10 kg", "12 lb", "12\u202flb", "U+202F"},
		{"changed itself", "10\u00a0kg", "10 kg", "10-kg", "10-kg", "U+00A0"},
		{"typed, not stored", "10 kg", "10\u00a0kg", "12\u00a0kg", "12 kg", "oldText has U+00A0"},
		{"in another place", "a\u00a0b c", "a b\u00a0c", "a b\u00a0d", "a\u00a0b d", "U+00A0"},
		{"quotes", "say “it’s on”", `"it's on"`, `"it's off"`, "say “it’s off”", "U+2019"},
		{"dash", "pp. 1–5\r\nend\r\n", "1-5\nend", "1-7\nmore\nend", "pp. 1–7\r\nmore\r\nend\r\n", "U+2013"},
		{"zero-width", "\u200bus\u200ber=1\u200b", "user=1", "user=2", "\u200bus\u200ber=2\u200b", "U+200B"},
		{"soft hyphen", "Ver\u00adtrag alt", "Vertrag alt", "Vertrag neu", "Ver\u00adtrag neu", "U+00AD"},
		{"decomposed", "cafe\u0301 open", "caf\u00e9 open", "caf\u00e9s shut", "cafe\u0301s shut", "U+0301"},
		{"composed", "caf\u00e9 open", "cafe\u0301 open", "cafe open", "cafe open", "U+0301"},
		{"ellipsis", "wait… go", "wait... go", "wait... stop", "wait… stop", "U+2026"},
		{"variation selector", "⚠\ufe0f hot", "⚠ hot", "hot", "hot", "U+FE0F"},
		{"an exact match comes first", "10 kg 10\u00a0kg", "10 kg", "x", "x 10\u00a0kg", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			file, err := Open([]byte(c.file), "")
			if err != nil {
				t.Fatal(err)
			}
			note, err := file.Replace(c.old, c.new, false)
			got, _ := file.Result()
			if err != nil || string(got.Content) != c.want || !strings.Contains(note, c.named) {
				t.Errorf("got %+q, %q, %v; want %+q", got.Content, note, err, c.want)
			}
		})
	}
}

func TestRefusalsNameTheLookAlike(t *testing.T) {
	for _, c := range []struct{ name, file, old, new, want string }{
		{"two places", "10\u00a0kg\n10\u2009kg\n", "10 kg", "x", "2 matches, at lines 1, 2. At the first, the file has U+00A0"},
		{"homoglyph", "one\nc\u0430t\n", "cat", "dog", "U+0430 (cyrillic small letter a)"},
		{"homoglyph typed", "Open\n", "\u039fpen", "x", "oldText has U+039F"},
		{"ligature", "the \ufb01le", "the file", "x", "U+FB01"},
		{"full width", "你好\uff0c世界", "你好,世界", "x", "U+FF0C"},
		{"part of an ellipsis", "wait… go", "wait... go", "wait. go", "U+2026"},
		{"indented differently too", "\ta\n\t10\u00a0kg\n", "  a\n  10 kg", "x", "U+00A0"},
		{"another encoding", "net 10\xa0kg\n", "net 10 kg", "x", "Pass encoding"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := apply(c.file, "", replacement{old: c.old, new: c.new})
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v; want %q in the error", err, c.want)
			}
		})
	}
}

func TestReplaceAllSaysWhichLookAlikesItLeft(t *testing.T) {
	file, err := Open([]byte("10 kg\n10\u00a0kg\n"), "")
	if err != nil {
		t.Fatal(err)
	}
	note, err := file.Replace("10 kg", "x", true)
	if err != nil || string(file.Text()) != "x\n10\u00a0kg\n" || !strings.Contains(note, "line 2, where the file has U+00A0") {
		t.Errorf("got %q, %q, %v", file.Text(), note, err)
	}
}

// Whichever characters it keeps, an edit of a look-alike reads as newText does.
func TestRandomLookAlikes(t *testing.T) {
	pairs := [][2]string{{"a", "a"}, {"b", "b\u00ad"}, {" ", "\u00a0"}, {"\u00e9", "e\u0301"}, {"'", "’"}, {"...", "…"}, {"", "\u200b"}, {"\n", "\n"}}
	random := rand.New(rand.NewPCG(3, 4))
	spellings := func() (one, other string) {
		for range random.IntN(8) {
			pair := pairs[random.IntN(len(pairs))]
			one += pair[random.IntN(2)]
			other += pair[random.IntN(2)]
		}
		return "<" + one + ">", "<" + other + ">"
	}
	reading := func(text string) string { return string(fold([]byte(text), foldTypography).text) }
	for range 3000 {
		file, old := spellings()
		newText, _ := spellings()
		got, err := apply(file, "", replacement{old: old, new: newText})
		if err != nil && strings.Contains(file, "…") && strings.Contains(old, "...") {
			continue
		}
		if err != nil || reading(string(got.Content)) != reading(newText) {
			t.Fatalf("%+q with %+q to %+q: got %+q, %v", file, old, newText, got.Content, err)
		}
	}
}

func TestEachHomoglyphHasItsLetter(t *testing.T) {
	if len(homoglyphs) != len(homoglyphsInASCII) {
		t.Errorf("%d homoglyphs for %d letters", len(homoglyphs), len(homoglyphsInASCII))
	}
}

func TestAMatchDoesNotEndBeforeItsAccent(t *testing.T) {
	for _, all := range []bool{false, true} {
		got, err := apply("cafe cafe\u0301", "", replacement{old: "cafe", new: "bar", all: all})
		if err != nil || string(got.Content) != "bar cafe\u0301" {
			t.Errorf("got %+q, %v", got.Content, err)
		}
		for _, file := range []string{"a x\u0301", "a\u00a0x\u0301"} {
			if got, err := apply(file, "", replacement{old: "a x", new: "bar", all: all}); err == nil {
				t.Errorf("%+q became %+q", file, got.Content)
			}
		}
	}
}
