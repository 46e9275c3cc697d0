package httpd

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

const (
	ask       = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"ask"}}`
	cancelAsk = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`
	withdrawn = `"method":"notifications/cancelled","params":{"requestId":1}`
)

func TestQuestionIsCancelled(t *testing.T) {
	transports := map[string]func(f *fixture) (stream *bufio.Reader, path, session string){
		"streamable": func(f *fixture) (*bufio.Reader, string, string) {
			session := f.initialize(alice)
			return bufio.NewReader(f.send("POST", "/mcp", alice, ask, sessionID, session).Body), "/mcp", session
		},
		"sse": func(f *fixture) (*bufio.Reader, string, string) {
			stream, path := f.openSSE(alice)
			f.send("POST", path, alice, ask)
			return stream, path, ""
		},
	}
	for name, startAsking := range transports {
		t.Run(name+" with its call", func(t *testing.T) {
			withFakeTime(t, func(t *testing.T, f *fixture) {
				stream, path, session := startAsking(f)
				lineWith(t, stream, `"id":1,"`)
				want(t, f.send("POST", path, alice, cancelAsk, sessionID, session), http.StatusAccepted)
				lineWith(t, stream, withdrawn)
			})
		})
		t.Run(name+" if never answered", func(t *testing.T) {
			withFakeTime(t, func(t *testing.T, f *fixture) {
				f.patience = 2 * wire.QuestionTimeout
				stream, _, _ := startAsking(f)
				lineWith(t, stream, withdrawn)
				lineWith(t, stream, `"id":7,"error"`)
			})
		})
	}
}

func TestQuestionIsCancelledWhenItsClientHangsUp(t *testing.T) {
	withFakeTime(t, func(t *testing.T, f *fixture) {
		session := f.initialize(alice)
		stream := bufio.NewReader(f.send("GET", "/mcp", alice, "", sessionID, session).Body)
		must(t, f.send("POST", "/mcp", alice, ask, sessionID, session).Body.Close())
		lineWith(t, stream, withdrawn)
	})
}

func TestErrorWithNoKnownIDHasNone(t *testing.T) {
	f := start(t, Options{})
	session := f.initialize(alice)
	const nullID = `{"jsonrpc":"2.0","id":null,"method":"ping"}`
	for _, body := range []string{"{", nullID, "[" + nullID + "]", `{"jsonrpc":"2.0","id":{},"method":"ping"}`} {
		line := lineWith(t, bufio.NewReader(f.send("POST", "/mcp", alice, body, sessionID, session).Body), `"error"`)
		if strings.Contains(line, `"id"`) {
			t.Errorf("%s got %s", body, line)
		}
	}
}
