package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/shell/rules"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// authorize applies the command rules. Where they say to ask, the first call ends
// with the question, and the same call is made again with the answer.
func (s *server) authorize(ctx context.Context, call *tool.Call, args runArgs) error {
	decision := s.rules.CheckOpaque()
	if isPOSIX(candidateShells(s.shell)[0]) {
		decision = s.rules.Check(args.Command, slices.Collect(maps.Keys(args.Env)))
	}
	switch decision.Action {
	case rules.Run:
		return nil
	case rules.Refuse:
		return fmt.Errorf("The command was denied and not run: %s. Only the user can change that rule", decision.Reason)
	}
	_, err := call.Ask(ctx, approvalQuestion(args, decision.Reason))
	switch {
	case errors.Is(err, tool.ErrDenied):
		return fmt.Errorf("The command was not run: %w", err)
	case errors.Is(err, tool.ErrCannotAsk):
		return fmt.Errorf("The command was denied and not run: it needs the user's approval, as %s, and this client cannot ask for that. The user can run it, or change the rules", decision.Reason)
	}
	return err
}

// approvalQuestion asks whether to run a command, and shows all that decides what it will do.
func approvalQuestion(args runArgs, reason string) tool.Question {
	const title = "Run this command?"
	parts := []string{title, tool.CodeBlock("Command", args.Command), tool.CodeBlock("Folder", args.Workdir)}
	for _, name := range slices.Sorted(maps.Keys(args.Env)) {
		parts = append(parts, tool.CodeBlock("Variable", name+"="+args.Env[name]))
	}
	if args.Stdin != "" {
		parts = append(parts, tool.CodeBlock("Input", args.Stdin))
	}
	parts = append(parts, tool.CodeBlock("Why you are asked", reason))
	return tool.Question{Message: strings.Join(parts, "\n\n"), Title: title, Description: "deny: do not run it. once: run it this time."}
}
