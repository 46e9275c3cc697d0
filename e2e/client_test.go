package e2e

import (
	jsonv1 "encoding/json" //nolint:depguard // only this package defines the options
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sdkJSON is how the official SDK's types are meant to be encoded and decoded.
var sdkJSON = jsonv1.DefaultOptionsV1()

// The last revision of each protocol era.
const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
)

func eachEra(t *testing.T, test func(t *testing.T, era string)) {
	for _, era := range []string{legacy, modern} {
		t.Run(era, func(t *testing.T) { test(t, era) })
	}
}

// A client is the official Go SDK's, which shares no code with the servers.
type client struct {
	*mcp.ClientSession
	t *testing.T
}

func newHost(options *mcp.ClientOptions) *mcp.Client {
	return mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, options)
}

// connect starts a server and connects to it over stdio.
func connect(t *testing.T, era string, server *exec.Cmd) *client {
	t.Helper()
	return connectHost(t, era, newHost(nil), &mcp.CommandTransport{Command: server})
}

func connectHost(t *testing.T, era string, host *mcp.Client, transport mcp.Transport) *client {
	t.Helper()
	session, err := host.Connect(bounded(t), transport, &mcp.ClientSessionOptions{ProtocolVersion: era})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	wantEqual(t, session.InitializeResult().ProtocolVersion, era)
	return &client{session, t}
}

// args are a call's arguments. They are untyped so that tests can send wrong ones.
type args map[string]any

// A reply is a tool's result, with its first text block and its notes picked out.
type reply struct {
	*mcp.CallToolResult
	text, notes string
}

// call may be used from any goroutine.
func (c *client) call(tool string, arguments args) reply {
	c.t.Helper()
	result, err := c.CallTool(bounded(c.t), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.t.Errorf("%s: %v", tool, err)
		return reply{CallToolResult: &mcp.CallToolResult{IsError: true}}
	}
	r := reply{CallToolResult: result}
	for i, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok && i == 0 {
			r.text = block.Text
		} else if ok {
			r.notes += block.Text
		}
	}
	return r
}

// ok is a call that must succeed.
func (c *client) ok(tool string, arguments args) reply {
	c.t.Helper()
	r := c.call(tool, arguments)
	if r.IsError {
		c.t.Errorf("%s failed: %s", tool, r.text)
	}
	return r
}

// fails is a call that must fail, with a message that holds all the parts.
func (c *client) fails(tool string, arguments args, parts ...string) reply {
	c.t.Helper()
	r := c.call(tool, arguments)
	if !r.IsError {
		c.t.Errorf("%s succeeded: %.500s", tool, r.text)
	}
	wantContains(c.t, r.text, parts...)
	return r
}
