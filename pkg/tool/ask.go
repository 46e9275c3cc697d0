package tool

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// These are the errors of [Call.Ask] that a tool may want to put in its own words.
var (
	ErrDenied    = errors.New("the user did not approve it, or the client answered without asking them")
	ErrCannotAsk = errors.New("it needs the user's approval, and this client cannot ask for that")
)

// A Question asks the person behind a client for a decision.
type Question struct {
	// Message says all that the decision depends on. Put any text of the model's in it through [CodeBlock].
	Message string
	// Title labels the choices, and Description says what each means.
	Title, Description string
	// Choices are the ways to agree. The choice "deny" always comes before them. The default is "once".
	Choices []string
}

const questionID = "approval"

// Ask puts a question to the person, and returns which of its choices they picked.
//
// The tool must return any error from Ask, and must change nothing before it. The first time, that error is an
// [InputNeeded], which ends the call with the question. The tool is then called again, and the same Ask returns the decision.
//
// A decision counts once, within 15 minutes, and only for the same client, tool, arguments and question.
// The model can therefore neither make one up nor use one again.
//
// Asking needs a client with elicitation. Any other gets [ErrCannotAsk], and so does the call command.
func (c *Call) Ask(ctx context.Context, question Question) (choice string, err error) {
	if len(question.Choices) == 0 {
		question.Choices = []string{"once"}
	}
	// A client may write the same arguments in another order when it repeats the call.
	arguments, _ := jsontext.AppendFormat(nil, c.arguments, jsontext.ReorderRawObjects(true))
	subject := fmt.Sprintf("%q %q %q %q", c.Caller.Name, c.Tool, arguments, question)
	answer := server.ElicitationResponse(c.Answers.InputResponses, questionID)
	if answer != nil && tickets.redeem(c.Answers.RequestState, subject) {
		fields, _ := answer.Content.(map[string]any)
		choice, _ := fields["decision"].(string)
		if answer.Action != mcp.ElicitationResponseActionAccept || !slices.Contains(question.Choices, choice) {
			return "", ErrDenied
		}
		return choice, nil
	}
	elicitation := ClientCapabilities(ctx).Elicitation
	if elicitation == nil || elicitation.Form == nil && elicitation.URL != nil {
		return "", ErrCannotAsk
	}
	request := mcp.ElicitationParams{Message: question.Message, RequestedSchema: question.form()}
	return "", InputNeeded{server.NewInputRequestBuilder(tickets.issue(subject)).Elicit(questionID, request)}
}

// form has a required field with no default, because some hosts accept a form that needs no input without showing it to anyone.
func (q Question) form() any {
	type field struct {
		Type        string   `json:"type"`
		Title       string   `json:"title,omitempty"`
		Description string   `json:"description,omitempty"`
		Enum        []string `json:"enum"`
	}
	decision := field{"string", q.Title, q.Description, append([]string{"deny"}, q.Choices...)}
	return struct {
		Type       string           `json:"type"`
		Properties map[string]field `json:"properties"`
		Required   []string         `json:"required"`
	}{"object", map[string]field{"decision": decision}, []string{"decision"}}
}

// CodeBlock returns a part of a question's message that shows text as it was typed, whether or not the host renders Markdown.
// The text cannot end the block or hide in it: the label gives its length if it is long, and invisible characters are spelled out.
func CodeBlock(label, text string) string {
	const (
		atAGlance = 200
		maxShown  = 127 << 10
	)
	if lines := strings.Count(text, "\n") + 1; lines > 1 {
		label += fmt.Sprintf(", %d lines", lines)
	}
	if len(text) > atAGlance {
		label += fmt.Sprintf(", %d bytes", len(text))
	}
	if len(text) > maxShown {
		text = Cut(text, maxShown)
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

// InputNeeded is the error by which a handler asks the client for something other than a decision, such as its roots.
// The request is then repeated with [Call.Answers] set: by a client of revision 2026-07-28 itself, and by mcp-go for
// an older one. Check [ClientCapabilities] first.
type InputNeeded struct{ *server.InputRequestBuilder }

// Error is seen only if a handler reports the question as a failure.
func (InputNeeded) Error() string { return "the client must answer a question first" }

// ClientCapabilities returns what the client behind a request has declared, in any revision of the protocol.
func ClientCapabilities(ctx context.Context) mcp.ClientCapabilities {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		return *info.ClientCapabilities
	}
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		return session.GetClientCapabilities()
	}
	return mcp.ClientCapabilities{}
}
