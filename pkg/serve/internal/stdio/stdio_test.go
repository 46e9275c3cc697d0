package stdio

import (
	"bufio"
	"context"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A peer is the client's end of a pair of pipes to a small server.
type peer struct {
	*testing.T
	in, outPipe      *os.File
	out              *bufio.Reader
	served           chan error
	started, stopped chan struct{} // of the tool "block"
	release          chan struct{}
}

type textArgs struct {
	Text string `json:"text,omitempty"`
}

func start(t *testing.T) *peer {
	p := &peer{T: t, served: make(chan error, 1), started: make(chan struct{}, 1000), stopped: make(chan struct{}, 1000), release: make(chan struct{})}
	dispatcher, err := dispatch.New(p.options())
	serverIn, in, errIn := os.Pipe()
	out, serverOut, errOut := os.Pipe()
	if err != nil || errIn != nil || errOut != nil {
		t.Fatal(err, errIn, errOut)
	}
	p.in, p.outPipe, p.out = in, out, bufio.NewReader(out)
	go func() {
		defer serverOut.Close()
		p.served <- Serve(t.Context(), dispatcher, schedule.NewQueue(), serverIn, serverOut)
	}()
	hang := time.AfterFunc(time.Minute, func() { panic(t.Name() + " hangs") })
	t.Cleanup(func() { _, _, _ = hang.Stop(), in.Close(), out.Close() })
	return p
}

func (p *peer) options() dispatch.Options {
	return dispatch.Options{
		Name: "test", MaxOutput: tool.DefaultMaxOutput,
		Tools: []tool.Tool{
			tool.New(tool.Spec{Name: "echo"}, func(_ context.Context, call *tool.Call, args textArgs) (tool.Result, error) {
				call.Progress(1, 1, "")
				return tool.Result{Text: args.Text}, nil
			}),
			tool.New(tool.Spec{Name: "block"}, func(ctx context.Context, _ *tool.Call, _ struct{}) (tool.Result, error) {
				p.started <- struct{}{}
				select {
				case <-p.release:
				case <-ctx.Done():
					p.stopped <- struct{}{}
				}
				return tool.Textf("released"), ctx.Err()
			}),
		},
		Prompts: []server.ServerPrompt{{Prompt: mcp.NewPrompt("broken"), Handler: func(context.Context, mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			panic("private detail")
		}}},
	}
}

const modernMeta = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}`

func callLine(id int, name, text, meta string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{%s},"_meta":{%s}}}`, id, name, text, meta)
}

func cancelLine(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

func (p *peer) send(lines ...string) {
	if _, err := io.WriteString(p.in, strings.Join(lines, "\n")+"\n"); err != nil {
		p.Error(err)
	}
}

func (p *peer) want(parts ...string) string {
	p.Helper()
	line, err := p.out.ReadString('\n')
	if err != nil || !jsontext.Value(line).IsValid() {
		p.Fatalf("got %.300q, %v", line, err)
	}
	for _, part := range parts {
		if !strings.Contains(line, part) {
			p.Errorf("no %s in %.300s", part, line)
		}
	}
	return line
}

func (p *peer) wantEnd() {
	p.Helper()
	_ = p.in.Close()
	if rest, _ := io.ReadAll(p.out); len(rest) > 0 {
		p.Errorf("unexpected output: %.300s", rest)
	}
	if err := <-p.served; err != nil {
		p.Error(err)
	}
}

func TestPipelinedCallsAreAllAnswered(t *testing.T) {
	for _, meta := range []string{"", modernMeta} {
		p := start(t)
		var lines []string
		for id := range 5000 {
			lines = append(lines, callLine(id, "echo", fmt.Sprintf(`"text":"%d"`, id), meta))
		}
		go p.send(lines...)
		seen := map[int]bool{}
		for range lines {
			var id, text int
			if _, err := fmt.Sscanf(p.want(), `{"jsonrpc":"2.0","id":%d,"result":{"content":[{"type":"text","text":"%d"`, &id, &text); err != nil || id != text || seen[id] {
				t.Fatal(id, text, err)
			}
			seen[id] = true
		}
		p.wantEnd()
	}
}

func TestProgressComesBeforeItsResult(t *testing.T) {
	p := start(t)
	for id := range 200 {
		p.send(callLine(id, "echo", "", `"progressToken":"t"`))
		p.want("notifications/progress")
		p.want(`"result"`)
	}
}

func TestSlowCallsHoldUpNothingAndCanBeCancelled(t *testing.T) {
	const calls = 3 * maxRunning // most of them are still waiting for their turn
	p := start(t)
	p.send(callLine(0, "block", "", ""))
	<-p.started
	p.send(callLine(-1, "echo", "", ""))
	p.want(`"id":-1`)
	p.send(callLine(0, "echo", "", ""))
	p.want(`"2.0","error"`, "already in use")
	for id := 1; id < calls; id++ {
		p.send(callLine(id, "block", "", ""))
	}
	p.send(`{"jsonrpc":"2.0","id":"p","method":"ping"}`)
	p.want(`"id":"p"`)
	for id := range calls {
		p.send(cancelLine(id))
	}
	<-p.stopped
	p.wantEnd()
}

func TestCallInFlightIsAnsweredAtEndOfInput(t *testing.T) {
	p := start(t)
	_, _ = io.WriteString(p.in, callLine(1, "block", "", "")) // with no final newline
	_ = p.in.Close()
	<-p.started
	close(p.release)
	p.want("released")
	p.wantEnd()
}

func TestClientThatLeavesEndsItsCalls(t *testing.T) {
	p := start(t)
	p.send(callLine(1, "block", "", ""))
	<-p.started
	_ = p.outPipe.Close()
	p.send(callLine(2, "echo", "", ""))
	<-p.stopped
	if err := <-p.served; err == nil {
		t.Error("no error")
	}
}

func TestBadInputGetsAnErrorAndTheServerLivesOn(t *testing.T) {
	p := start(t)
	huge := strings.Repeat("x", wire.MaxMessage)
	for _, c := range [][]string{
		{`{"jsonrpc":`, `"2.0","error"`, "-32700"},
		{`hello`, "-32700"},
		{`{} {}`, "-32700"},
		{`[]`, "-32600"},
		{`{"jsonrpc":"2.0","id":1,"method":"nothing"}`, "-32601"},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, `"2.0","error"`, "-32600"},
		{`[{"jsonrpc":"2.0","id":null,"method":"ping"}]`, `[{"jsonrpc":"2.0","error"`},
		{callLine(1, "echo", "", strings.Replace(modernMeta, "2026-07-28", "1900-01-01", 1)), `"id":1`, "-32022", `"supported":["2026-07-28"`, `"requested":"1900-01-01"`},
		{callLine(1, "nothing", "", ""), "-32602"},
		{callLine(1, "echo", `"txet":""`, modernMeta), `"isError":true`, "Did you mean 'text'", `"resultType":"complete"`},
		{`{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"broken"}}`, `"id":1`, "-32603", "a bug in the server"},
		{callLine(7, "echo", `"id":8,"text":"`+huge+`"`, ""), `"id":7`, "over the limit of 32 MiB"},
		{`{"method":"tools/call","params":{"id":8,"text":"` + huge + `"},"jsonrpc":"2.0","id":"last"}`, `"id":"last"`, "over the limit"},
		{"\n\ufeff" + callLine(1, "echo", `"text":"alive"`, "") + "\r", "alive"},
	} {
		p.send(c[0])
		p.want(c[1:]...)
	}
	p.wantEnd()
}

func TestLargestMessageIsServed(t *testing.T) {
	p := start(t)
	p.send(callLine(1, "echo", `"text":"`+strings.Repeat("x", wire.MaxMessage-len(callLine(1, "echo", `"text":""`, "")))+`"`, ""))
	p.want(`"result"`)
}

func TestBatch(t *testing.T) {
	p := start(t)
	p.send("[" + callLine(1, "echo", `"text":"one"`, "") + "," + cancelLine(9) + "," + callLine(2, "echo", `"text":"two"`, "") + "]")
	if line := p.want("one", "two"); line[0] != '[' {
		t.Errorf("got %s", line)
	}
}
