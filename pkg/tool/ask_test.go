package tool

import "testing"

func TestCodeBlock(t *testing.T) {
	for text, want := range map[string]string{
		`echo "[a](b)" <b>\n</b> é`: "Text:\n```\necho \"[a](b)\" <b>\\n</b> é\n```",
		"a\n````\n\t*b*":            "Text, 3 lines:\n`````\na\n````\n\t*b*\n`````",
		"a\r\x1b\u202e\u00a0\u3164": "Text, with invisible characters written as ⟨U+code⟩:\n```\na⟨U+000D⟩⟨U+001B⟩⟨U+202E⟩⟨U+00A0⟩⟨U+3164⟩\n```",
	} {
		if got := CodeBlock("Text", text); got != want {
			t.Errorf("%q is shown as\n%s\nwant\n%s", text, got, want)
		}
	}
}
