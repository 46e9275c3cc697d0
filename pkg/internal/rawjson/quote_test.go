package rawjson

import (
	"encoding/json/jsontext"
	"math/rand/v2"
	"strings"
	"testing"
)

func agreesWithLibrary(t *testing.T, s string) {
	want, _ := jsontext.AppendQuote([]byte("x"), s)
	if got := AppendString([]byte("x"), s); string(got) != string(want) {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func TestAppendString(t *testing.T) {
	pieces := []string{"a", " ", "!", "#", "]", "plain text", "\n", "\t", "\r", `"`, `\`, "é", "中", "😀", "\x7f", "\u00a2", "\u071c", "\x00", "\x1f", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 5000 {
		var s strings.Builder
		for range random.IntN(300) {
			s.WriteString(pieces[random.IntN(len(pieces)-round%4)]) // most rounds leave out the unusual ones
		}
		agreesWithLibrary(t, s.String())
	}
}

func TestEveryCharacterAtEveryPlaceInABlock(t *testing.T) {
	for r := range rune(0x180) {
		for at := range blockSize + 1 {
			agreesWithLibrary(t, strings.Repeat("a", at)+string(r)+strings.Repeat("a", 3*blockSize))
		}
		agreesWithLibrary(t, strings.Repeat(string(r), 5*blockSize))
	}
}

func FuzzAppendString(f *testing.F) {
	f.Add(strings.Repeat("a \"line\" of é\n", 16))
	f.Fuzz(agreesWithLibrary)
}
