package httpd

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

func TestRateLimitIsPerClient(t *testing.T) {
	f := start(t, Options{RateLimit: 0.001})
	for range 5 {
		want(t, f.call(alice, "echo"), http.StatusOK)
	}
	refused := f.call(alice, "echo")
	want(t, refused, http.StatusTooManyRequests, "--rate-limit")
	if wait := refused.Header.Get("Retry-After"); len(wait) < len("900") {
		t.Errorf("Retry-After is %q, with a request every 1,000 s", wait)
	}
	session := f.initialize(bob)
	want(t, f.send("POST", "/mcp", bob, "["+strings.Repeat(ping+",", 3)+ping+"]", sessionID, session), http.StatusOK)
	want(t, f.call(bob, "echo"), http.StatusTooManyRequests)
}

func TestConcurrencyIsPerClient(t *testing.T) {
	f := start(t, Options{}, func(l *limits) { l.calls, l.requests = 1, 3 })
	answer := f.hold(alice)
	want(t, f.call(alice, "echo"), http.StatusOK, "1 calls running", `"isError":true`)
	stream, messages := f.openSSE(alice)
	want(t, f.send("POST", messages, alice, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo"}}`), http.StatusAccepted)
	lineWith(t, stream, "1 calls running")
	f.openSSE(alice)
	want(t, f.call(alice, "echo"), http.StatusTooManyRequests, "3 requests and streams")
	want(t, f.call(bob, "echo"), http.StatusOK, "bob:")
	close(f.release)
	want(t, receive(t, answer), http.StatusOK)
	want(t, f.call(alice, "echo"), http.StatusOK, "alice:")
}

func TestSessionLimitEndsTheIdlestOrRefuses(t *testing.T) {
	f := start(t, Options{}, func(l *limits) { l.sessions = 2 })
	others, oldest := f.initialize(bob), f.initialize(alice)
	want(t, f.send("POST", "/mcp", alice, subscribe, sessionID, oldest), http.StatusOK, `"result"`)
	f.openSSE(alice)
	f.openSSE(alice)
	want(t, f.send("POST", "/mcp", alice, ping, sessionID, oldest), http.StatusNotFound)
	eventually(t, "its subscription has ended", func() bool { return f.dispatcher.Subscriptions() == 0 })
	want(t, f.send("POST", "/mcp", alice, initialize), http.StatusTooManyRequests, "2 sessions in use")
	want(t, f.send("POST", "/mcp", bob, ping, sessionID, others), http.StatusOK)
}

func TestAbandonedSessionsExpire(t *testing.T) {
	withFakeTime(t, func(t *testing.T, f *fixture) {
		abandoned, listening := f.initialize(bob), f.initialize(alice)
		want(t, f.send("POST", "/mcp", bob, subscribe, sessionID, abandoned), http.StatusOK, `"result"`)
		f.patience = 2 * f.limits.idleSession
		f.send("GET", "/mcp", alice, "", sessionID, listening)
		synctest.Sleep(f.limits.idleSession - time.Minute)
		if f.dispatcher.Subscriptions() != 1 {
			t.Error("the session ended early")
		}
		synctest.Sleep(3 * time.Minute)
		if len(f.clients) != 1 || f.dispatcher.Subscriptions() != 0 {
			t.Errorf("%d clients and %d subscriptions are remembered", len(f.clients), f.dispatcher.Subscriptions())
		}
		want(t, f.send("POST", "/mcp", bob, ping, sessionID, abandoned), http.StatusNotFound)
		want(t, f.send("POST", "/mcp", alice, ping, sessionID, listening), http.StatusOK)
	})
}

func TestBodySize(t *testing.T) {
	f := start(t, Options{})
	session := f.initialize(alice)
	text := strings.Repeat("x", 5<<20) // over mcp-go's own limit
	echo := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":"` + text + `"}}}`
	want(t, f.send("POST", "/mcp", alice, echo, sessionID, session), http.StatusOK, "alice:"+text)

	head := "POST /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/json\r\nAuthorization: Bearer " + alice + "\r\n"
	const over = wire.MaxMessage + 1
	for _, rest := range []string{
		fmt.Sprintf("Content-Length: %d\r\n\r\n", over),
		fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", over, strings.Repeat(" ", over)),
	} {
		if answer, _ := io.ReadAll(f.dial(head + rest)); !strings.Contains(string(answer), "413") || !strings.Contains(string(answer), "32 MiB") {
			t.Errorf("got %q", answer)
		}
	}
	if !f.clients["alice"].bodies.TryAcquire(maxBuffered) {
		t.Error("some of the client's allowance was not given back")
	}
}

func (f *fixture) dial(send string) net.Conn {
	dial := f.http.Transport.(*http.Transport).DialContext
	conn, err := dial(f.t.Context(), "tcp", f.listener.Addr().String())
	must(f.t, err)
	f.t.Cleanup(func() { _ = conn.Close() })
	must(f.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = io.WriteString(conn, send)
	must(f.t, err)
	return conn
}

func TestSlowHeadersAreCutOff(t *testing.T) {
	withFakeTime(t, func(t *testing.T, f *fixture) {
		_, err := io.ReadAll(f.dial("POST /mcp HTTP/1.1\r\nHost: local"))
		must(t, err)
	})
}

func TestClientThatDoesNotReadIsDropped(t *testing.T) {
	withFakeTime(t, func(t *testing.T, f *fixture) {
		f.listen(alice)
		changed, padding := receive(t, f.watches), strings.Repeat("x", 256<<10)
		for range 20 {
			changed("note://a/" + padding)
			synctest.Wait()
		}
		if f.dispatcher.Subscriptions() != 1 {
			t.Error("the stream was closed early")
		}
		synctest.Sleep(f.limits.write)
		if f.dispatcher.Subscriptions() != 0 {
			t.Error("the stream is still open")
		}
	}, func(l *limits) { l.heartbeat = time.Hour /* it would wait for a mutex, which stops fake time */ })
}

func TestStreamsHaveHeartbeatsAndEndWithTheirToken(t *testing.T) {
	withFakeTime(t, func(t *testing.T, f *fixture) {
		revoked, demoted := f.streams(alice), f.streams(bob)
		for _, stream := range revoked {
			for range f.limits.body/f.limits.heartbeat + 1 { // a stream outlasts the time that a body may take
				lineWith(t, stream, ": heartbeat")
			}
		}
		must(t, os.WriteFile(f.tokenFile, []byte("bob "+bob+" read-only"), 0o600))
		for _, stream := range append(revoked, demoted...) {
			_, err := io.Copy(io.Discard, stream)
			must(t, err)
		}
	})
}

func TestCallsAndSessionsEndWithTheirToken(t *testing.T) {
	withFakeTime(t, func(t *testing.T, f *fixture) {
		want(t, f.send("POST", "/mcp", alice, subscribe, sessionID, f.initialize(alice)), http.StatusOK, `"result"`)
		calls := []<-chan *http.Response{f.hold(alice), f.holdLegacy(alice, hold)}
		batch := f.holdLegacy(alice, "["+hold+","+hold+"]")
		others, othersSession := f.hold(bob), f.initialize(bob)

		next := f.tokenFile + ".new" // renamed, so that bob's token is never missing
		must(t, os.WriteFile(next, []byte("bob "+bob), 0o600))
		must(t, os.Rename(next, f.tokenFile))
		for _, call := range calls {
			want(t, receive(t, call), http.StatusUnauthorized, "withdrawn")
		}
		if want(t, receive(t, batch), http.StatusOK); len(f.held) > 0 {
			t.Error("the batch went on to its second call")
		}
		synctest.Sleep(time.Minute)
		if f.dispatcher.Subscriptions() != 0 {
			t.Error("the subscription has outlasted its token")
		}
		close(f.release)
		want(t, receive(t, others), http.StatusOK, "released")
		want(t, f.send("POST", "/mcp", bob, ping, sessionID, othersSession), http.StatusOK)
	})
}

func TestRequestsWaitForAClientThatLeavesAnswersUnread(t *testing.T) {
	withFakeTime(t, func(t *testing.T, f *fixture) {
		session := f.initialize(alice)
		f.mu.Lock()
		unsent := f.clients["alice"].unsent
		f.mu.Unlock()
		const size = 8<<20 - 100 // more than the sockets hold
		echo := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":"` + strings.Repeat("x", size) + `"}}}`
		unread := f.send("POST", "/mcp", alice, echo, sessionID, session)
		if unsent.TryAcquire(maxBuffered) {
			t.Fatal("the unread answer is not counted")
		}
		for part := int64(maxBuffered); part > 0; part /= 2 { // as if there were many more
			unsent.TryAcquire(part)
		}

		answer := make(chan *http.Response, 1)
		go func() { answer <- f.call(alice, "hold") }()
		want(t, f.call(bob, "echo"), http.StatusOK)
		synctest.Wait()
		if len(f.held) > 0 {
			t.Error("the call did not wait")
		}
		close(f.release)
		want(t, unread, http.StatusOK)
		want(t, receive(t, answer), http.StatusOK, "released")
	})
}

func TestStreamOfAWriterRefusesAReadOnlyToken(t *testing.T) {
	f := start(t, Options{})
	_, messages := f.openSSE(alice)
	must(t, os.WriteFile(f.tokenFile, []byte("alice "+alice+" read-only"), 0o600))
	want(t, f.send("POST", messages, alice, ping), http.StatusNotFound)
}

func TestMetrics(t *testing.T) {
	f := start(t, Options{})
	want(t, f.call(alice, "echo"), http.StatusOK)
	want(t, f.call(alice, "no-such-tool"), http.StatusBadRequest)
	want(t, f.call("", "echo"), http.StatusUnauthorized)
	f.streams(alice)
	text := want(t, f.send("GET", "/metrics", bob, ""), http.StatusOK,
		`mcp_calls_total{tool="echo",outcome="ok"} 1`+"\n", `mcp_calls_total{tool="unknown",outcome="refused"} 1`+"\n",
		`mcp_result_bytes_total{tool="echo"} 6`+"\n", `mcp_call_duration_seconds_bucket{tool="echo",le="60"} 1`+"\n",
		`mcp_http_refusals_total{status="401"} 1`+"\n", "\nmcp_sessions 2\n", "\nmcp_subscriptions 1\n", "\nmcp_http_open_requests 4\n")
	if strings.Contains(text, "alice") {
		t.Error("one client can see another's name")
	}
}
