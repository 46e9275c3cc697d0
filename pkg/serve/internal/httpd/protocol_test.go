package httpd

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

type connector = func(string, *sdk.ClientOptions) *sdk.ClientSession

func wantText(t *testing.T, session *sdk.ClientSession, call *sdk.CallToolParams, text string) {
	t.Helper()
	result, err := session.CallTool(bounded(t), call)
	must(t, err)
	if got := result.Content[0].(*sdk.TextContent).Text; got != text {
		t.Errorf("got %.100q, want %.100q", got, text)
	}
}

func TestCallsWithProgress(t *testing.T) {
	eachTransport(t, func(t *testing.T, _ *fixture, connect connector) {
		progress := make(chan string, 1)
		session := connect(alice, &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
			progress <- r.Params.Message
		}})
		call := &sdk.CallToolParams{Name: "echo", Arguments: map[string]string{"text": "two\nlines"}}
		call.SetProgressToken("p")
		wantText(t, session, call, "alice:two\nlines")
		if got := receive(t, progress); got != "half" {
			t.Errorf("got progress %q", got)
		}
	})
}

func TestCancellation(t *testing.T) {
	eachTransport(t, func(t *testing.T, f *fixture, connect connector) {
		session := connect(alice, nil)
		ctx, cancel := context.WithCancel(bounded(t))
		go func() { _, _ = session.CallTool(ctx, &sdk.CallToolParams{Name: "hold"}) }()
		receive(t, f.held)
		cancel()
		receive(t, f.cancelled)
		wantText(t, session, &sdk.CallToolParams{Name: "echo"}, "alice:")
	})
}

func TestQuestionsReachTheClient(t *testing.T) {
	eachTransport(t, func(t *testing.T, _ *fixture, connect connector) {
		session := connect(alice, &sdk.ClientOptions{ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return &sdk.ElicitResult{Action: "decline"}, nil
		}})
		wantText(t, session, &sdk.CallToolParams{Name: "ask"}, "decline")
	})
}

func TestSubscriptionsAreKeptApartAndEndWithTheClient(t *testing.T) {
	eachTransport(t, func(t *testing.T, f *fixture, connect connector) {
		listen := func(token, uri string) (*sdk.ClientSession, func(string), chan string) {
			heard := make(chan string, 8)
			session := connect(token, &sdk.ClientOptions{ResourceUpdatedHandler: func(_ context.Context, r *sdk.ResourceUpdatedNotificationRequest) {
				heard <- r.Params.URI
			}})
			must(t, session.Subscribe(bounded(t), &sdk.SubscribeParams{URI: uri}))
			return session, receive(t, f.watches), heard
		}
		first, changeA, heardA := listen(alice, "note://a")
		second, changeB, heardB := listen(bob, "note://b")
		changeA("note://a")
		a := receive(t, heardA)
		changeB("note://b")
		if b := receive(t, heardB); a != "note://a" || b != "note://b" {
			t.Errorf("alice heard of %s, and bob of %s", a, b)
		}
		_, _ = first.Close(), second.Close()
		eventually(t, "no subscriptions are left", func() bool { return f.dispatcher.Subscriptions() == 0 })
	})
}

func TestReadOnlyClientLosesTheToolsThatWrite(t *testing.T) {
	eachTransport(t, func(t *testing.T, _ *fixture, connect connector) {
		session := connect(reader, nil)
		list, err := session.ListTools(bounded(t), nil)
		must(t, err)
		if len(list.Tools) != 1 || list.Tools[0].Name != "echo" {
			t.Errorf("got %d tools", len(list.Tools))
		}
		if _, err := session.CallTool(bounded(t), &sdk.CallToolParams{Name: "hold"}); err == nil || !strings.Contains(err.Error(), "token is read-only") {
			t.Errorf("got %v", err)
		}
	})
}

func TestSessionsBelongToOneClient(t *testing.T) {
	f := start(t, Options{})
	session := f.initialize(alice)
	_, messages := f.openSSE(alice)
	for _, verb := range []string{"POST", "GET", "DELETE"} {
		want(t, f.send(verb, "/mcp", bob, ping, sessionID, session), http.StatusNotFound, "no such session")
		want(t, f.send(verb, "/mcp", alice, ping, sessionID, "never-issued"), http.StatusNotFound)
	}
	want(t, f.send("POST", messages, bob, ping), http.StatusNotFound)
	want(t, f.send("POST", "/message?sessionId="+session, alice, ping), http.StatusNotFound)
	want(t, f.send("POST", "/mcp", alice, ping), http.StatusBadRequest, "send initialize first")
	want(t, f.send("GET", "/mcp", alice, ""), http.StatusMethodNotAllowed)

	want(t, f.send("POST", messages, alice, ping), http.StatusAccepted)
	want(t, f.send("POST", "/mcp", alice, ping, sessionID, session), http.StatusOK)
	want(t, f.send("DELETE", "/mcp", alice, "", sessionID, session), http.StatusOK)
	want(t, f.send("POST", "/mcp", alice, ping, sessionID, session), http.StatusNotFound)
}

func TestNoClientCancelsAnothersCall(t *testing.T) {
	f := start(t, Options{})
	answer := f.hold(alice)
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1`
	f.send("POST", "/mcp", bob, cancel+`,`+modernMeta+`}}`, "Mcp-Protocol-Version", modern, "Mcp-Method", "notifications/cancelled")
	f.send("POST", "/mcp", bob, cancel+`,`+modernMeta+`}}`, sessionID, f.initialize(bob))
	f.send("POST", "/mcp", bob, cancel+`}}`, sessionID, f.initialize(bob))
	f.send("POST", "/mcp", bob, cancel+`}}`)
	want(t, f.call(bob, "echo"), http.StatusOK, "bob:") // the same id
	close(f.release)
	want(t, receive(t, answer), http.StatusOK, "released")
}

func TestBatch(t *testing.T) {
	f := start(t, Options{})
	session := f.initialize(alice)
	const initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	batch := "[" + ping + ",\n" + initialized + `,{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"text":"x"}}}]`
	want(t, f.send("POST", "/mcp", alice, batch, sessionID, session), http.StatusOK, `data: {"jsonrpc":"2.0","id":9,"result":{}}`+"\n\n", "alice:x")
	want(t, f.send("POST", "/mcp", alice, "["+initialized+"]", sessionID, session), http.StatusAccepted)
	want(t, f.send("POST", "/mcp", alice, batch, sessionID, session, "Mcp-Protocol-Version", legacy), http.StatusBadRequest, "no batches")

	stream, messages := f.openSSE(alice)
	want(t, f.send("POST", messages, alice, batch), http.StatusAccepted)
	lineWith(t, stream, "alice:x")
}

func TestBadMessages(t *testing.T) {
	f := start(t, Options{})
	session := f.initialize(alice)
	_, messages := f.openSSE(alice)
	for _, path := range []string{"/mcp", messages} {
		for _, body := range []string{"", "{", "[]", "7", ping + "\n" + ping, "[" + strings.Repeat(ping+",", maxBatch) + ping + "]"} {
			want(t, f.send("POST", path, alice, body, sessionID, session), http.StatusBadRequest, "-32700")
		}
		want(t, f.send("POST", path, alice, ping, sessionID, session, "Content-Type", "text/plain"), http.StatusUnsupportedMediaType)
	}
	want(t, f.send("POST", "/mcp", alice, "\ufeff"+ping+"\r\n", sessionID, session), http.StatusOK)
}

func TestPanicCostsOnlyItsRequest(t *testing.T) {
	f := start(t, Options{})
	session := f.initialize(alice)
	read := `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"note://a"}}`
	want(t, f.send("POST", "/mcp", alice, read, sessionID, session), http.StatusInternalServerError, "a bug in the server")
	want(t, f.send("POST", "/mcp", alice, ping, sessionID, session), http.StatusOK)
}

func TestDrainFinishesCallsAndEndsStreams(t *testing.T) {
	f := start(t, Options{})
	streams, answer := f.streams(alice), f.hold(alice)
	busy, messages := f.openSSE(bob)
	want(t, f.send("POST", messages, bob, hold), http.StatusAccepted)
	receive(t, f.held)

	stopped := make(chan error)
	go func() { stopped <- f.stop() }()
	for _, stream := range streams {
		_, err := io.Copy(io.Discard, stream)
		must(t, err)
	}
	close(f.release)
	want(t, receive(t, answer), http.StatusOK, "released")
	lineWith(t, busy, "released")
	must(t, receive(t, stopped))
}

func TestCallsThatOutlastTheDrainAreAnswered(t *testing.T) {
	f := start(t, Options{}, func(l *limits) { l.drain = 1 })
	answers := []<-chan *http.Response{f.hold(alice), f.holdLegacy(alice, hold)}
	stream, messages := f.openSSE(alice)
	want(t, f.send("POST", messages, alice, hold), http.StatusAccepted)
	receive(t, f.held)
	must(t, f.stop())
	for _, answer := range answers {
		want(t, receive(t, answer), http.StatusOK, interrupted)
	}
	lineWith(t, stream, interrupted)
}

func TestLongTextArrivesWhole(t *testing.T) {
	text := strings.Repeat("a \"quoted\" <é>\\\n", 40_000)
	eachTransport(t, func(t *testing.T, _ *fixture, connect func(string, *sdk.ClientOptions) *sdk.ClientSession) {
		session := connect(alice, nil)
		for _, meta := range []sdk.Meta{nil, {"progressToken": "p"}} { // progress makes the answer an event
			result, err := session.CallTool(bounded(t), &sdk.CallToolParams{Meta: meta, Name: "echo", Arguments: map[string]string{"text": text}})
			must(t, err)
			if got := result.Content[0].(*sdk.TextContent).Text; got != "alice:"+text {
				t.Errorf("got %.100q", got)
			}
		}
	})
}

func TestWrongPathNamesTheRightOnes(t *testing.T) {
	f := start(t, Options{})
	want(t, f.send("POST", "/", alice, initialize), http.StatusNotFound, "ends in /mcp")
	want(t, f.send("POST", "/sse", alice, initialize), http.StatusMethodNotAllowed, "ends in /mcp")
}

func FuzzBody(f *testing.F) {
	for _, seed := range []string{ping, initialize, "[" + ping + ",[]]", "[]", `{"method":"tools/call","params":{"arguments":{}}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		b := &body{raw: raw}
		if b.parse() != nil {
			return
		}
		if len(b.messages) == 0 || len(b.messages) > maxBatch {
			t.Errorf("accepted %d messages", len(b.messages))
		}
		for _, message := range b.messages {
			message.DetachArguments(t.Context())
		}
	})
}
