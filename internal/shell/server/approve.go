package server

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/internal/shell/rules"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const (
	approvalQuestion = "approval"
	approvalLife     = 15 * time.Minute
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
	subject := fmt.Sprintf("%q %#v", call.Caller.Name, args)
	answer := mcpserver.ElicitationResponse(call.Answers.InputResponses, approvalQuestion)
	if answer != nil && s.approvals.redeem(call.Answers.RequestState, subject) {
		if !isApproval(answer) {
			return errors.New("The command was not run: the user did not approve it, or the client answered without asking them")
		}
		return nil
	}
	if can := tool.ClientCapabilities(ctx).Elicitation; can == nil || can.Form == nil && can.URL != nil {
		return fmt.Errorf("The command was denied and not run: it needs the user's approval, as %s, and this client cannot ask for that. The user can run it, or change the rules", decision.Reason)
	}
	question := approvalRequest(args, decision.Reason)
	return tool.InputNeeded{InputRequestBuilder: mcpserver.NewInputRequestBuilder(s.approvals.issue(subject)).Elicit(approvalQuestion, question)}
}

// approvals signs the state that goes out with a question. A client can attach an
// "accept" to any call, so one counts only with a signature for that very call, once.
type approvals struct {
	mu   sync.Mutex
	key  string
	used map[string]time.Time // until when each could otherwise be replayed
}

// issue returns EXPIRY.NONCE.SIGNATURE.
func (a *approvals) issue(subject string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.key == "" {
		a.key, a.used = rand.Text(), map[string]time.Time{}
	}
	return a.sign(fmt.Sprint(time.Now().Add(approvalLife).Unix(), ".", rand.Text()), subject)
}

func (a *approvals) sign(ticket, subject string) string {
	mac := hmac.New(sha256.New, []byte(a.key))
	fmt.Fprintf(mac, "%q%s", ticket, subject)
	return fmt.Sprintf("%s.%x", ticket, mac.Sum(nil))
}

func (a *approvals) redeem(state, subject string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	ticket := state[:max(0, strings.LastIndexByte(state, '.'))]
	if a.key == "" || !hmac.Equal([]byte(state), []byte(a.sign(ticket, subject))) {
		return false
	}
	unix, _, _ := strings.Cut(ticket, ".")
	expiry, _ := strconv.ParseInt(unix, 10, 64)
	now := time.Now()
	maps.DeleteFunc(a.used, func(_ string, until time.Time) bool { return now.After(until) })
	if _, used := a.used[ticket]; used || now.After(time.Unix(expiry, 0)) {
		return false
	}
	a.used[ticket] = time.Unix(expiry, 0)
	return true
}
