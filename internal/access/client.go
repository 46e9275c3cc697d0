package access

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const (
	rootsWait     = 5 * time.Second
	rootsQuestion = "roots"
)

var errNoFolders = errors.New("No folders are allowed: the server was started without any, and the client has given no roots. The user can add folders to the server's arguments")

// ErrRootsUnknown is the error for a request in which a modern client cannot be asked for its roots, before one in which it can.
var ErrRootsUnknown = errors.New("the client's roots are not known yet; call any tool first, or add folders to the server's arguments")

// clientRoots remembers the roots of the one client on stdio.
type clientRoots struct {
	changes atomic.Int64  // how often the client has said that they changed
	asking  chan struct{} // holds a value while a legacy client is being asked

	mu       sync.Mutex
	box      *sandbox.Sandbox
	answered int64 // the value of changes when box was asked for
}

// RootsChanged makes the next request ask the client for its roots again.
func (g *Grants) RootsChanged() { g.client.changes.Add(1) }

func (g *Grants) clientSandbox(ctx context.Context, call *tool.Call) (*sandbox.Sandbox, error) {
	if tool.ClientCapabilities(ctx).Roots == nil {
		return nil, errNoFolders
	}
	known, current := g.client.known()
	if !server.IsModernRequest(ctx) {
		if current {
			return known, nil
		}
		return g.requestRoots(ctx)
	}
	answers, canAsk := serve.Answers(ctx)
	if call != nil {
		answers, canAsk = call.Answers.InputResponses, true
	}
	if answer := server.RootsResponse(answers, rootsQuestion); answer != nil {
		return g.adopt(answer.Roots, g.client.changes.Load())
	}
	// A modern client never says that its roots changed, so each request that can asks.
	// One that is back with the answer to a later question has been asked already.
	if canAsk && (known == nil || len(answers) == 0) {
		return nil, tool.InputNeeded{InputRequestBuilder: server.NewInputRequestBuilder("").Roots(rootsQuestion)}
	}
	if known == nil {
		return nil, ErrRootsUnknown
	}
	return known, nil
}

func (c *clientRoots) known() (box *sandbox.Sandbox, current bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.box, c.box != nil && c.answered == c.changes.Load()
}

// requestRoots asks a legacy client. Calls ask one at a time, so that one answer serves all that are waiting.
func (g *Grants) requestRoots(ctx context.Context) (*sandbox.Sandbox, error) {
	ctx, cancel := context.WithTimeout(ctx, rootsWait)
	defer cancel()
	select {
	case g.client.asking <- struct{}{}:
		defer func() { <-g.client.asking }()
	case <-ctx.Done():
		return nil, errNoFolders
	}
	if known, current := g.client.known(); current {
		return known, nil
	}
	changes := g.client.changes.Load()
	answer, err := server.ServerFromContext(ctx).RequestRoots(ctx, mcp.ListRootsRequest{})
	if err != nil {
		return nil, fmt.Errorf("%w (asking for them failed: %w)", errNoFolders, err)
	}
	return g.adopt(answer.Roots, changes)
}

func (g *Grants) adopt(given []mcp.Root, changes int64) (*sandbox.Sandbox, error) {
	var roots []sandbox.Root
	for _, root := range given {
		roots = append(roots, sandbox.Root{Path: root.URI})
	}
	next, err := (*sandbox.Sandbox)(nil), errNoFolders
	if len(roots) > 0 {
		next, _, err = g.build(roots)
	}

	g.client.mu.Lock()
	old := g.client.box
	if old != nil && next != nil && slices.Equal(old.Roots(), next.Roots()) {
		next = old
	}
	g.client.box, g.client.answered = next, changes
	g.client.mu.Unlock()

	if old != next && g.OnReplace != nil {
		g.OnReplace(old, next)
	}
	return next, err
}
