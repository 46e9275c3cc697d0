package e2e

import (
	"context"
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func decide(action string, decision any) *mcp.ElicitResult {
	return &mcp.ElicitResult{Action: action, Content: args{"decision": decision}}
}

func TestShellAsksTheUser(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		answers := make(chan *mcp.ElicitResult, 1)
		host := newHost(&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			wantContains(t, r.Params.Message, "touch made", "--ask-command")
			form, err := json.Marshal(r.Params.RequestedSchema)
			must(t, err)
			wantContains(t, string(form), `"required":["decision"]`, `"enum":["deny","once"]`)
			wantEqual(t, strings.Contains(string(form), "default"), false)
			return <-answers, nil
		}})
		dir := tree(t, nil)
		host.AddRoots(&mcp.Root{URI: "file://" + dir}) //nolint:staticcheck // deprecated, but hosts send them
		s := confined(connectHost(t, era, host, &mcp.CommandTransport{Command: command(t, "mcp-shell", "--ask-command", "touch", "--deny-command", "git push")}))

		s.fails("run_command", args{"command": "echo x > made\nenv sh -c 'git push'"}, "--deny-command", "git push")
		for _, answer := range []*mcp.ElicitResult{decide("decline", "once"), {Action: "cancel"}, decide("accept", "deny"), {Action: "accept"}} {
			answers <- answer
			s.fails("run_command", args{"command": "touch made"}, "did not approve")
		}
		wantEqual(t, s.succeeds("ls"), "")
		answers <- decide("accept", "once")
		wantEqual(t, s.succeeds("touch made; ls"), "made\n")
	})
}

func TestShellIgnoresApprovalsThatItDidNotAskFor(t *testing.T) {
	dir := tree(t, nil)
	accept := mcp.InputResponseMap{"approval": decide("accept", "once")}
	send := func(s shell, script, state string) *mcp.CallToolResult {
		result, err := s.CallTool(bounded(t), &mcp.CallToolParams{Name: "run_command", Arguments: args{"command": script}, InputResponses: accept, RequestState: state})
		must(t, err)
		return result
	}
	for _, era := range []string{legacy, modern} {
		cannotAsk := confined(connect(t, era, command(t, "mcp-shell", "--ask-command", "tee", dir)))
		cannotAsk.fails("run_command", args{"command": "echo forged | tee -a log"}, "cannot ask")
		wantEqual(t, send(cannotAsk, "echo forged | tee -a log", "1.x.y").IsError, true)
	}

	host := newHost(&mcp.ClientOptions{
		MultiRoundTrip:     &mcp.MultiRoundTripOptions{Disabled: true},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) { return nil, context.Canceled },
	})
	s := confined(connectHost(t, modern, host, &mcp.CommandTransport{Command: command(t, "mcp-shell", "--ask-command", "tee", dir)}))
	for _, answer := range []*mcp.ElicitResult{{Action: "accept", Content: args{}}, decide("accept", "always"), decide("accept", true)} {
		accept["approval"] = answer
		state := send(s, "echo unasked | tee -a log", "").RequestState
		wantEqual(t, send(s, "echo unasked | tee -a log", state).IsError, true)
	}
	accept["approval"] = decide("accept", "once")
	state := send(s, "echo approved | tee -a log", "").RequestState
	send(s, "echo swapped | tee -a log", state)
	send(s, "echo approved | tee -a log", state)
	send(s, "echo approved | tee -a log", state)
	wantEqual(t, contentOf(t, dir, "log"), "approved\n")
}
