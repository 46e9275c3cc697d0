package server

import (
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// approvalForm has a required field with no default, because some hosts accept
// a form that needs no input without showing it to anyone.
const approvalForm = `{
	"type": "object",
	"properties": {"decision": {
		"type": "string",
		"title": "Run this command?",
		"description": "deny: do not run it. once: run it this time.",
		"enum": ["deny", "once"]
	}},
	"required": ["decision"]
}`

// longText is the size past which a reader may not see all of a text at a glance.
const longText = 200

// approvalRequest asks whether to run a command, and shows all that decides what it will do.
func approvalRequest(args runArgs, reason string) mcp.ElicitationParams {
	parts := []string{"Run this command?", codeBlock("Command", args.Command), codeBlock("Folder", args.Workdir)}
	for _, name := range slices.Sorted(maps.Keys(args.Env)) {
		parts = append(parts, codeBlock("Variable", name+"="+args.Env[name]))
	}
	if args.Stdin != "" {
		parts = append(parts, codeBlock("Input", args.Stdin))
	}
	parts = append(parts, codeBlock("Why you are asked", reason))
	return mcp.ElicitationParams{Message: strings.Join(parts, "\n\n"), RequestedSchema: jsontext.Value(approvalForm)}
}

// isApproval reports whether the user chose to run the command. Accepting the form is not enough.
func isApproval(answer *mcp.ElicitationResult) bool {
	fields, _ := answer.Content.(map[string]any)
	return answer.Action == mcp.ElicitationResponseActionAccept && fields["decision"] == "once"
}

// codeBlock shows text as it was typed, whether or not the host renders Markdown.
// Its fence is longer than any run of backticks in the text, so the text cannot end the block.
func codeBlock(label, text string) string {
	if lines := strings.Count(text, "\n") + 1; lines > 1 {
		label += fmt.Sprintf(", %d lines", lines)
	}
	if len(text) > longText {
		label += fmt.Sprintf(", %d bytes", len(text))
	}
	if len(text) > maxCommand {
		text = tool.Cut(text, maxCommand)
		label += fmt.Sprintf(", of which ONLY THE FIRST %d ARE SHOWN", len(text))
	}
	if strings.ContainsFunc(text, isInvisible) {
		label += ", with invisible characters written as ⟨U+code⟩"
	}
	var shown strings.Builder
	backticks, fenceLength := 0, 3
	for _, r := range text {
		backticks++
		if r != '`' {
			backticks = 0
		}
		fenceLength = max(fenceLength, backticks+1)
		if isInvisible(r) {
			fmt.Fprintf(&shown, "⟨%U⟩", r)
		} else {
			shown.WriteRune(r)
		}
	}
	fence := strings.Repeat("`", fenceLength)
	return label + ":\n" + fence + "\n" + shown.String() + "\n" + fence
}

// isInvisible reports whether a character shows as nothing, passes for a space, or moves the text around it.
func isInvisible(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
