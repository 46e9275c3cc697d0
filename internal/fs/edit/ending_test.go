package edit

import (
	"io"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/internal/fs/text"
)

func section(content string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

func TestLineEndingsOfWrites(t *testing.T) {
	utf16 := func(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }
	long := strings.Repeat("x", 3*text.HeadSize)
	for _, c := range []struct {
		name, old, text       string
		ending                LineEnding
		overwritten, appended string
	}{
		{"CRLF", "a\r\nb\r\n", "a\nc\n", "", "a\r\nc\r\n", "a\r\nc\r\n"},
		{"CRLF, partly typed", "a\r\n", "a\r\nc\n", "", "a\r\nc\r\n", "a\r\nc\r\n"},
		{"CRLF, last line open", "a\r\nb", "\nc", "", "\r\nc", "\r\nc"},
		{"CRLF, lf named", "a\r\n", "a\r\nc\n", LF, "a\nc\n", "a\nc\n"},
		{"new, crlf named", "", "a\r\nc\n", CRLF, "a\r\nc\r\n", "a\r\nc\r\n"},
		{"new", "", "a\r\nc\n", "", "a\r\nc\n", "a\r\nc\n"},
		{"LF, CRLF typed", "a\n", "c\r\n", "", "c\r\n", "c\n"},
		{"mixed", "a\nb\r\n", "c\nd\r\n", "", "c\nd\r\n", "c\nd\r\n"},
		{"mixed far apart", "a\r\n" + long + "\n", "c\n", "", "c\n", "c\n"},
		{"long lines", long + "\r\n" + long, "\n", "", "\r\n", "\r\n"},
		{"CRLF across the edge of the tail", long + "x\r\n" + long[:text.HeadSize-1], "\n", "", "\r\n", "\r\n"},
		{"UTF-16", "\xff\xfe" + utf16(long+"\r\n"), "c\n", "", "\xff\xfe" + utf16("c\r\n"), utf16("c\r\n")},
	} {
		write := Write{Text: c.text, LineEnding: c.ending}
		check := func(operation, want string, got []byte, notes []string, err error) {
			wantNote := c.ending == "" && want != c.text
			if err != nil || string(got) != want || (notes != nil) != wantNote {
				t.Errorf("%s, %s: got %q, %q, %v; want %q", c.name, operation, got, notes, err, want)
			}
		}
		got, notes, err := write.Overwrite([]byte(c.old))
		check("overwrite", c.overwritten, got, notes, err)
		got, notes, err = write.Append(section(c.old), 1<<20)
		check("append", c.appended, got, notes, err)
	}
}

func TestConversionToUTF16KeepsCRLF(t *testing.T) {
	got, _, err := Write{Text: "c\n", Encoding: "utf-16le"}.Overwrite([]byte("a\r\n"))
	if want := "\xff\xfec\x00\r\x00\n\x00"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAppendToAnOpenLineSaysSo(t *testing.T) {
	got, notes, err := Write{Text: "c\n"}.Append(section("a\nb"), 1<<20)
	if err != nil || string(got) != "c\n" || len(notes) != 1 || !strings.Contains(notes[0], "continues that line") {
		t.Errorf("got %q, %q, %v", got, notes, err)
	}
}
