package server

import (
	"strings"
	"testing"
)

func TestQuestionPutsAllOfTheModelsTextInBlocks(t *testing.T) {
	const link = "[a](b)"
	args := runArgs{Command: link + strings.Repeat(" ", maxCommand-10) + "last", Workdir: link, Stdin: link, Env: map[string]string{link: link}}
	message := approvalQuestion(args, link).Message
	for i, part := range strings.Split(message, "```") {
		if inBlock := i%2 == 1; strings.Contains(part, link) != inBlock {
			t.Errorf("part %d is %.100q", i, part)
		}
	}
	if strings.Count(message, link) != 6 || !strings.Contains(message, args.Command) {
		t.Error("the question leaves something out")
	}

	args.Stdin = strings.Repeat("x", maxCommand+1)
	if !strings.Contains(approvalQuestion(args, "").Message, "ONLY THE FIRST") {
		t.Error("the question does not say that the input is cut")
	}
}
