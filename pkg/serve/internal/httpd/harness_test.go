package httpd

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/audit"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const (
	legacy   = "2025-11-25"
	modern   = "2026-07-28"
	patience = 5 * time.Minute // bounds every wait; it measures nothing

	alice  = "alice-0123456789abcdefghij"
	bob    = "bob-0123456789abcdefghijkl"
	reader = "reader-0123456789abcdefghi"
	tokens = "alice " + alice + "\nbob " + bob + "\nreader " + reader + " read-only\n"
)

// A fixture is a running server with a few tools that tests can steer.
type fixture struct {
	*Server
	t         *testing.T
	http      *http.Client
	tokenFile string
	patience  time.Duration // of each request
	stop      func() error  // drains, and returns what Serve did

	held      chan string // a call of "hold" has started
	release   chan struct{}
	cancelled chan string
	watches   chan func(uri string)
}

func start(t *testing.T, options Options, adjust ...func(*limits)) *fixture {
	t.Helper()
	return startOn(t, options, (*fixture).accept, adjust...)
}

// withFakeTime runs a test in which time passes only when all else waits. Its network is in memory.
func withFakeTime(t *testing.T, test func(t *testing.T, f *fixture), adjust ...func(*limits)) {
	synctest.Test(t, func(t *testing.T) {
		network, ready := httptest.NewTestServer(t, nil), make(chan struct{})
		f := startOn(t, Options{}, func(f *fixture, web *http.Server) error {
			network.Config = web
			f.http = network.Client()
			transport := f.http.Transport.(*http.Transport)
			dial := transport.DialContext
			transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := dial(ctx, network, address)
				if err == nil { // without a limit, the server never waits for a client that does not read
					conn.(interface{ SetReadBufferSize(int) }).SetReadBufferSize(1 << 20)
				}
				return conn, err
			}
			close(ready)
			<-f.stopping.Done()
			return nil
		}, adjust...)
		<-ready
		test(t, f)
	})
}

func startOn(t *testing.T, options Options, accept func(*fixture, *http.Server) error, adjust ...func(*limits)) *fixture {
	t.Helper()
	f := &fixture{
		t: t, http: &http.Client{Transport: &http.Transport{DialContext: new(net.Dialer).DialContext}}, patience: patience,
		held: make(chan string, 16), release: make(chan struct{}), cancelled: make(chan string, 16), watches: make(chan func(string), 16),
	}
	if options.Address = "0"; !options.NoAuth {
		f.tokenFile = filepath.Join(t.TempDir(), "tokens")
		must(t, os.WriteFile(f.tokenFile, []byte(tokens), 0o600))
		options.TokenFile = f.tokenFile
	}
	var err error
	f.Server, err = Listen(t.Context(), options)
	must(t, err)
	for _, change := range adjust {
		change(&f.limits)
	}
	dispatcher, err := dispatch.New(f.offer())
	must(t, err)
	observer := &audit.Observer{Metrics: new(audit.Metrics)}
	observer.Attach(dispatcher.Hooks)

	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() {
		served <- f.serve(ctx, dispatcher, observer.Metrics, func(web *http.Server) error { return accept(f, web) })
	}()
	f.stop = sync.OnceValue(func() error {
		cancel()
		return <-served
	})
	t.Cleanup(func() {
		f.http.CloseIdleConnections()
		must(t, f.stop())
	})
	return f
}

func (f *fixture) offer() dispatch.Options {
	type text struct {
		Text string `json:"text,omitempty"`
	}
	return dispatch.Options{
		Name: "fixture", MaxOutput: 8 << 20,
		Tools: []tool.Tool{
			tool.New(tool.Spec{Name: "echo", Hints: tool.Reads}, func(_ context.Context, call *tool.Call, args text) (tool.Result, error) {
				call.Progress(1, 2, "half")
				return tool.Textf("%s:%s", call.Caller.Name, args.Text), nil
			}),
			tool.New(tool.Spec{Name: "hold"}, func(ctx context.Context, call *tool.Call, _ text) (tool.Result, error) {
				f.held <- call.Caller.Name
				select {
				case <-f.release:
					return tool.Textf("released"), nil
				case <-ctx.Done():
					f.cancelled <- call.Caller.Name
					return tool.Result{}, ctx.Err()
				}
			}),
			tool.New(tool.Spec{Name: "ask"}, func(_ context.Context, call *tool.Call, _ text) (tool.Result, error) {
				if answer := server.ElicitationResponse(call.Answers.InputResponses, "q"); answer != nil {
					return tool.Textf("%s", answer.Action), nil
				}
				question := mcp.ElicitationParams{Message: "May I?", RequestedSchema: map[string]any{"type": "object", "properties": struct{}{}}}
				return tool.Result{}, tool.InputNeeded{InputRequestBuilder: server.NewInputRequestBuilder("").Elicit("q", question)}
			}),
		},
		Templates: []server.ServerResourceTemplate{{
			Template: mcp.NewResourceTemplate("note://{name}", "note"),
			Handler:  func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) { panic("a bug") },
		}},
		Watch: func(_ context.Context, _ string, changed func(string)) (func(), error) {
			f.watches <- changed
			return func() {}, nil
		},
	}
}

// send makes a request whose headers are given as pairs. The response is closed with the test.
func (f *fixture) send(verb, path, token, body string, headers ...string) *http.Response {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), f.patience)
	f.t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, verb, f.URL+path, strings.NewReader(body))
	must(f.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := f.http.Do(request)
	if err != nil {
		f.t.Errorf("%s %s: %v", verb, path, err)
		return &http.Response{Body: http.NoBody}
	}
	f.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + legacy + `","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	ping       = `{"jsonrpc":"2.0","id":9,"method":"ping"}`
	hold       = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"hold"}}`
	subscribe  = `{"jsonrpc":"2.0","id":8,"method":"resources/subscribe","params":{"uri":"note://a"}}`
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + modern + `","io.modelcontextprotocol/clientCapabilities":{}}`
	sessionID  = server.HeaderKeySessionID
)

func (f *fixture) initialize(token string) (session string) {
	f.t.Helper()
	response := f.send("POST", "/mcp", token, initialize)
	want(f.t, response, http.StatusOK, "serverInfo")
	return response.Header.Get(sessionID)
}

// call makes a modern call, always with the id 1.
func (f *fixture) call(token, name string, headers ...string) *http.Response {
	f.t.Helper()
	return f.send("POST", "/mcp", token, fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,%s}}`, name, modernMeta),
		append(headers, mcp.HeaderProtocolVersion, modern, "Mcp-Method", "tools/call", "Mcp-Name", name)...)
}

// hold starts a modern call of "hold", and returns once it runs.
func (f *fixture) hold(token string) <-chan *http.Response {
	return f.untilHeld(func() *http.Response { return f.call(token, "hold") })
}

// holdLegacy does the same with a body that it posts in a new session.
func (f *fixture) holdLegacy(token, body string) <-chan *http.Response {
	session := f.initialize(token)
	return f.untilHeld(func() *http.Response { return f.send("POST", "/mcp", token, body, sessionID, session) })
}

func (f *fixture) untilHeld(send func() *http.Response) <-chan *http.Response {
	answer := make(chan *http.Response, 1)
	go func() { answer <- send() }()
	receive(f.t, f.held)
	return answer
}

func (f *fixture) listen(token string) *bufio.Reader {
	f.t.Helper()
	stream := bufio.NewReader(f.send("POST", "/mcp", token,
		`{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":["note://a"]},`+modernMeta+`}}`,
		mcp.HeaderProtocolVersion, modern, "Mcp-Method", "subscriptions/listen").Body)
	lineWith(f.t, stream, "acknowledged")
	return stream
}

// openSSE returns a stream of /sse, and the path to post to.
func (f *fixture) openSSE(token string) (*bufio.Reader, string) {
	f.t.Helper()
	stream := bufio.NewReader(f.send("GET", "/sse", token, "").Body)
	return stream, strings.TrimPrefix(lineWith(f.t, stream, "data: "), "data: ")
}

// streams opens each kind of stream that lasts.
func (f *fixture) streams(token string) []*bufio.Reader {
	sse, _ := f.openSSE(token)
	return []*bufio.Reader{sse, f.listen(token), bufio.NewReader(f.send("GET", "/mcp", token, "", sessionID, f.initialize(token)).Body)}
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(request)
}

// eachTransport runs a test with a way to connect the official client.
func eachTransport(t *testing.T, test func(t *testing.T, f *fixture, connect func(token string, options *sdk.ClientOptions) *sdk.ClientSession)) {
	for _, way := range []struct{ name, era string }{{"modern", modern}, {"legacy", legacy}, {"sse", legacy}} {
		t.Run(way.name, func(t *testing.T) {
			f := start(t, Options{})
			test(t, f, func(token string, options *sdk.ClientOptions) *sdk.ClientSession {
				client := &http.Client{Transport: bearer{token, f.http.Transport}}
				var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: f.URL + "/mcp", HTTPClient: client}
				if way.name == "sse" {
					transport = &sdk.SSEClientTransport{Endpoint: f.URL + "/sse", HTTPClient: client}
				}
				session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(bounded(t), transport, &sdk.ClientSessionOptions{ProtocolVersion: way.era})
				must(t, err)
				t.Cleanup(func() { _ = session.Close() })
				return session
			})
		})
	}
}

func want(t *testing.T, response *http.Response, status int, parts ...string) string {
	t.Helper()
	if response.StatusCode != status && response.Header.Get("Content-Type") == eventStream {
		t.Fatalf("got a stream, want status %d", status)
	}
	body, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != status {
		t.Errorf("got status %d, want %d: %.300s", response.StatusCode, status, body)
	}
	for _, part := range parts {
		if !strings.Contains(string(body), part) {
			t.Errorf("no %q in %.2000s", part, body)
		}
	}
	return string(body)
}

func lineWith(t *testing.T, stream *bufio.Reader, part string) string {
	t.Helper()
	for {
		line, err := stream.ReadString('\n')
		if strings.Contains(line, part) {
			return strings.TrimSpace(line)
		} else if err != nil {
			t.Fatalf("the stream ended without %q: %v", part, err)
		}
	}
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("never true: %s", what)
		}
	}
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return ctx
}

var must = testenv.Must
