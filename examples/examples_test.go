// Package examples tests the example servers from outside, with the official Go SDK as their client.
package examples

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connect builds an example and starts it. Its context bounds the test, so that a hang fails.
func connect(t *testing.T, options *mcp.ClientOptions, example string, arguments ...string) (context.Context, *mcp.ClientSession) {
	t.Helper()
	program := filepath.Join(t.TempDir(), example+".exe")
	if output, err := exec.Command("go", "build", "-o", program, "./"+example).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
	// In this revision a subscription is in force once its request has been answered.
	revision := &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"}
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: exec.Command(program, arguments...)}, revision)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return ctx, session
}

func wantAnswer(ctx context.Context, t *testing.T, session *mcp.ClientSession, tool string, arguments map[string]string, want string) {
	t.Helper()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	must(t, err)
	if got := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(got, want) {
		t.Errorf("%s: got %q, want %q", tool, got, want)
	}
}

func TestGreet(t *testing.T) {
	ctx, session := connect(t, nil, "greet")
	wantAnswer(ctx, t, session, "greet", nil, "Hello, world.")
	wantAnswer(ctx, t, session, "greet", map[string]string{"names": "you"}, "Did you mean 'name'?")
}

func TestNotes(t *testing.T) {
	const uri = "note:///to%20do"
	dir := t.TempDir()
	updates := make(chan string, 100)
	ctx, session := connect(t, &mcp.ClientOptions{
		ResourceUpdatedHandler: func(_ context.Context, update *mcp.ResourceUpdatedNotificationRequest) { updates <- update.Params.URI },
	}, "notes", dir)

	wantAnswer(ctx, t, session, "write_note", map[string]string{"name": "to do", "text": "Buy milk"}, "Saved "+uri)
	wantAnswer(ctx, t, session, "write_note", map[string]string{"name": "../out", "text": "x"}, "outside allowed directories")
	wantAnswer(ctx, t, session, "list_notes", nil, "to do")

	must(t, session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri}))
	must(t, os.WriteFile(filepath.Join(dir, "to do.md"), []byte("Buy tea"), 0o644))
	select {
	case updated := <-updates:
		note, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: updated})
		must(t, err)
		if text := note.Contents[0].Text; text != "Buy tea" {
			t.Errorf("%s holds %q", updated, text)
		}
	case <-ctx.Done():
		t.Error("the subscriber heard of no change")
	}
}

func TestTutorialQuotesTheExamples(t *testing.T) {
	read := func(path string) string {
		content, err := os.ReadFile(path)
		must(t, err)
		return strings.ReplaceAll(string(content), "\t", "")
	}
	source := read("greet/main.go") + read("notes/main.go")
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("../docs/tutorial.md"), -1)
	if len(blocks) == 0 {
		t.Error("the tutorial has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(source, block[1]) {
			t.Errorf("no example has this code:\n%s", block[1])
		}
	}
}
