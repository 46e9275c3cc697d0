package server

import (
	"strings"
	"testing"
)

func TestCodeBlock(t *testing.T) {
	for text, want := range map[string]string{
		`echo "[a](b)" <b>\n</b> é`: "Text:\n```\necho \"[a](b)\" <b>\\n</b> é\n```",
		"a\n````\n\t*b*":            "Text, 3 lines:\n`````\na\n````\n\t*b*\n`````",
		"a\r\x1b\u202e\u00a0\u3164": "Text, with invisible characters written as ⟨U+code⟩:\n```\na⟨U+000D⟩⟨U+001B⟩⟨U+202E⟩⟨U+00A0⟩⟨U+3164⟩\n```",
	} {
		if got := codeBlock("Text", text); got != want {
			t.Errorf("%q is shown as\n%s\nwant\n%s", text, got, want)
		}
	}
}

func TestQuestionPutsAllOfTheModelsTextInBlocks(t *testing.T) {
	const link = "[a](b)"
	args := runArgs{Command: link + strings.Repeat(" ", maxCommand-10) + "last", Workdir: link, Stdin: link, Env: map[string]string{link: link}}
	message := approvalRequest(args, link).Message
	for i, part := range strings.Split(message, "```") {
		if inBlock := i%2 == 1; strings.Contains(part, link) != inBlock {
			t.Errorf("part %d is %.100q", i, part)
		}
	}
	if strings.Count(message, link) != 6 || !strings.Contains(message, args.Command) {
		t.Error("the question leaves something out")
	}

	args.Stdin = strings.Repeat("x", maxCommand+1)
	if !strings.Contains(approvalRequest(args, "").Message, "ONLY THE FIRST") {
		t.Error("the question does not say that the input is cut")
	}
}
