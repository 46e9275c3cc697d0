package text

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { minBookmark = 1 } // so that short texts get bookmarks

// drawSource returns a text, stored in some encoding, and the lines that it should read as.
func drawSource(t *rapid.T) (*Source, []string) {
	pieces := []string{"a", "\n", "\r\n", "日本", "word\n", strings.Repeat("x", 3000), strings.Repeat("line\n", 900)}
	mark, name := "", rapid.SampledFrom([]string{"", "utf-16le", "gbk"}).Draw(t, "encoding")
	switch name {
	case "":
		pieces, mark = append(pieces, "\xe9", "😀"), rapid.SampledFrom([]string{"", "\xef\xbb\xbf"}).Draw(t, "mark")
	case "utf-16le":
		pieces, mark = append(pieces, "\u0a0a", "😀"), "\xff\xfe"
	}
	plain := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 16).Draw(t, "pieces"), "")
	encoding, _ := EncodingOf(nil, name)
	stored, err := encoding.Encode([]byte(plain))
	if err != nil {
		t.Fatal(err)
	}
	stored = append([]byte(mark), stored...)
	source, err := NewSource(stored[:min(len(stored), HeadSize)], bytes.NewReader(stored), int64(len(stored)), name)
	if err != nil {
		t.Fatal(err)
	}
	return source, slices.Collect(strings.Lines(string([]rune(plain))))
}

func drawWindow(t *rapid.T, lines []string) Window {
	w := Window{From: Start, Budget: rapid.IntRange(200, 20_000).Draw(t, "budget"), Numbered: rapid.Bool().Draw(t, "numbered")}
	for i := 0; w.Numbered && i < len(lines); i++ {
		lines[i] = fmt.Sprintf("%d\t%s", i+1, lines[i])
	}
	return w
}

// readOn joins a page with all that follow it.
func readOn(t *rapid.T, source *Source, page Page, w Window) string {
	joined, bookmarks := page.Text, rapid.Bool().Draw(t, "bookmarks")
	for {
		if len(page.Text) > w.Budget || page.More && page.Text == "" {
			t.Fatalf("a page has %d bytes, with a budget of %d", len(page.Text), w.Budget)
		}
		if !page.More {
			return joined
		} else if page.Bookmark.Position != page.Next {
			t.Fatalf("the bookmark is %v, want one at %v", page.Bookmark, page.Next)
		}
		if w.From, w.Lines = (Position{Line: page.Next.Line, Byte: page.Next.Byte}), 0; bookmarks {
			w.Bookmark = page.Bookmark
		}
		var err error
		if page, err = source.Read(t.Context(), w); err != nil {
			t.Fatal(err)
		}
		joined += page.Text
	}
}

func TestPagesJoinUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source, lines := drawSource(t)
		w := drawWindow(t, lines)
		w.From.Line, w.Lines = rapid.IntRange(1, max(len(lines), 1)).Draw(t, "first"), rapid.IntRange(0, 2000).Draw(t, "lines")
		page, err := source.Read(t.Context(), w)
		if err != nil {
			t.Fatal(err)
		}
		rest := lines[w.From.Line-1:]
		if window := strings.Join(rest[:min(w.Lines, len(rest))], ""); w.Lines > 0 && len(window) <= w.Budget && page.Text != window {
			t.Fatalf("the window is %.200q, want %.200q", page.Text, window)
		}
		if got, want := readOn(t, source, page, w), strings.Join(rest, ""); got != want {
			t.Fatalf("got %d bytes %.200q, want %d bytes %.200q", len(got), got, len(want), want)
		}
	})
}

func TestTailAccountsForEveryLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source, lines := drawSource(t)
		w := drawWindow(t, lines)
		w.Lines = rapid.IntRange(1, 5000).Draw(t, "lines")
		page, skipped, err := source.Tail(t.Context(), w)
		if err != nil {
			t.Fatal(err)
		}
		first := max(len(lines)-w.Lines, 0) + skipped
		if got, want := readOn(t, source, page, w), strings.Join(lines[first:], ""); got != want {
			t.Fatalf("got %d bytes %.200q, want %d bytes %.200q", len(got), got, len(want), want)
		}
		if skipped > 0 && (page.From.Line != first+1 || !w.Numbered && len(strings.Join(lines[first-1:], "")) <= w.Budget) {
			t.Fatalf("skipped %d lines and started at %d, of %d", skipped, page.From.Line, len(lines))
		}
	})
}
