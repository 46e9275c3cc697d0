package access

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const (
	rootsTimeout   = 5 * time.Second
	rootsRequestID = "roots"
)

var errNoFolders = errors.New("No folders are allowed: the server was started without any, and the client has given no roots. The user can add folders to the server's arguments")

// ErrRootsUnknown means that a modern client has not given its roots yet, and that the
// protocol allows no question in this kind of request.
var ErrRootsUnknown = errors.New("the client's roots are not known yet; call any tool first, or add folders to the server's arguments")

// clientRoots remembers the roots of the one client on stdio.
type clientRoots struct {
	asking chan struct{} // holds a value while a legacy client is being asked

	mu      sync.Mutex
	box     *sandbox.Sandbox
	current bool          // the client has announced no change since it was asked for the roots of box
	changed chan struct{} // is closed and replaced by notify
}

// RootsChanged makes the next request ask the client for its roots again.
func (g *Grants) RootsChanged() {
	g.client.mu.Lock()
	defer g.client.mu.Unlock()
	g.client.current = false
	g.client.notify()
}

// Changed returns a channel that is closed when [Grants.Sandbox] may next give another sandbox.
// Take the channel before calling Sandbox, so that no change falls between the two.
func (g *Grants) Changed() <-chan struct{} {
	g.client.mu.Lock()
	defer g.client.mu.Unlock()
	return g.client.changed
}

// notify wakes whoever waits on [Grants.Changed]. The caller holds mu.
func (c *clientRoots) notify() {
	close(c.changed)
	c.changed = make(chan struct{})
}

// Sandbox returns the sandbox for a request. The same roots give the same pointer. Without
// folders on the command line, it asks for the client's roots as the client's protocol era requires.
// call is nil outside a tool call.
// A tool, prompt or resource returns the error as it is, since it may be a [tool.InputNeeded].
func (g *Grants) Sandbox(ctx context.Context, call *tool.Call) (*sandbox.Sandbox, error) {
	if g.fixed != nil {
		return g.fixed, nil
	}
	if tool.ClientCapabilities(ctx).Roots == nil {
		return nil, errNoFolders
	}
	if !server.IsModernRequest(ctx) {
		return g.requestRoots(ctx)
	}
	known, _ := g.client.known()
	answers, canAsk := serve.Answers(ctx)
	if call != nil {
		answers, canAsk = call.Answers.InputResponses, true
	}
	if answer := server.RootsResponse(answers, rootsRequestID); answer != nil {
		return g.setRoots(answer.Roots, g.Changed())
	}
	// A modern client never says that its roots changed, so each request that can asks.
	// One that is back with the answer to a later question has been asked already.
	if canAsk && (known == nil || len(answers) == 0) {
		return nil, tool.InputNeeded{InputRequestBuilder: server.NewInputRequestBuilder("").Roots(rootsRequestID)}
	}
	if known == nil {
		return nil, ErrRootsUnknown
	}
	return known, nil
}

// known returns the latest sandbox, and whether the client has announced no change since.
func (c *clientRoots) known() (box *sandbox.Sandbox, current bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.box, c.current
}

// requestRoots asks a legacy client, unless its last answer still holds.
// Calls ask one at a time, so that one answer serves all that are waiting.
func (g *Grants) requestRoots(ctx context.Context) (*sandbox.Sandbox, error) {
	if known, current := g.client.known(); current {
		return known, nil
	}
	ctx, cancel := context.WithTimeout(ctx, rootsTimeout)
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
	changed := g.Changed()
	answer, err := server.ServerFromContext(ctx).RequestRoots(ctx, mcp.ListRootsRequest{})
	if err != nil {
		return nil, fmt.Errorf("%w (asking for them failed: %w)", errNoFolders, err)
	}
	return g.setRoots(answer.Roots, changed)
}

// setRoots takes the client's answer. changed is what [Grants.Changed] gave before it was asked;
// if that has been replaced since, the answer may be out of date, and the next request asks again.
func (g *Grants) setRoots(given []mcp.Root, changed <-chan struct{}) (*sandbox.Sandbox, error) {
	var roots []sandbox.Root
	for _, root := range given {
		roots = append(roots, sandbox.Root{Path: root.URI})
	}
	next, _, err := g.build(roots)

	g.client.mu.Lock()
	old := g.client.box
	if old != nil && next != nil && slices.Equal(old.Roots(), next.Roots()) {
		next = old
	}
	g.client.box = next
	g.client.current = next != nil && changed == g.client.changed
	if old != next {
		g.client.notify()
	}
	g.client.mu.Unlock()

	if old != next && g.OnReplace != nil {
		g.OnReplace(old, next)
	}
	return next, err
}
