package httpd

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var endpoints = [][2]string{{"POST", "/mcp"}, {"GET", "/mcp"}, {"DELETE", "/mcp"}, {"GET", "/sse"}, {"POST", "/message"}, {"GET", "/metrics"}}

func TestEveryEndpointButHealthNeedsAToken(t *testing.T) {
	f := start(t, Options{})
	for _, e := range endpoints {
		for token, challenge := range map[string]string{"": `Bearer realm="mcp"`, alice + "x": `Bearer realm="mcp", error="invalid_token"`} {
			response := f.send(e[0], e[1]+"?access_token="+alice, token, initialize)
			want(t, response, http.StatusUnauthorized)
			if got := response.Header.Get("WWW-Authenticate"); got != challenge {
				t.Errorf("%s: got the challenge %s", e, got)
			}
		}
	}
	want(t, f.call("", "echo", "Authorization", "Basic "+alice), http.StatusUnauthorized)
	want(t, f.call("", "echo", "Authorization", "bearer  "+alice), http.StatusOK)
	want(t, f.send("GET", "/healthz", "", ""), http.StatusOK, "ok")
}

func TestWebPagesAreKeptOutOfEveryEndpoint(t *testing.T) {
	f := start(t, Options{NoAuth: true})
	for _, e := range append(endpoints, [2]string{"GET", "/healthz"}, [2]string{"OPTIONS", "/mcp"}, [2]string{"GET", "/other"}) {
		for _, header := range [][]string{
			{"Origin", "https://other.example"},
			{"Origin", "http://localhost:1"},
			{"Origin", "null"},
			{"Sec-Fetch-Site", "same-site"},
			{"Sec-Fetch-Site", "cross-site"},
			{"Host", "other.example"},
			{"Host", "localhost.other.example:80"},
			{"Host", "192.0.2.1"},
			{"Host", "other.example", "Origin", "http://other.example"},
		} {
			response := f.send(e[0], e[1], "", initialize, header...)
			if want(t, response, http.StatusForbidden); response.Header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %s may be read", e, header)
			}
		}
	}
	for _, header := range [][]string{nil, {"Origin", f.URL}, {"Host", "LOCALHOST:1"}, {"Host", "[::1]:1"}, {"Sec-Fetch-Site", "none"}} {
		want(t, f.call("", "echo", header...), http.StatusOK, "anonymous:")
	}
}

func TestAllowedOrigin(t *testing.T) {
	f := start(t, Options{AllowOrigins: []string{"HTTPS://App.example:443/"}})
	const origin = "https://app.example"
	preflight := f.send("OPTIONS", "/mcp", "", "", "Origin", origin, "Access-Control-Request-Headers", "authorization")
	want(t, preflight, http.StatusNoContent)
	call := f.call(alice, "echo", "Origin", origin, "Sec-Fetch-Site", "cross-site")
	want(t, call, http.StatusOK)
	if preflight.Header.Get("Access-Control-Allow-Headers") != "authorization" || call.Header.Get("Access-Control-Allow-Origin") != origin {
		t.Errorf("got %v, then %v", preflight.Header, call.Header)
	}
	want(t, f.call("", "echo", "Origin", origin), http.StatusUnauthorized)
	want(t, f.call(alice, "echo", "Origin", "http://app.example"), http.StatusForbidden, "--allow-origin")
}

func TestPublicURL(t *testing.T) {
	for _, public := range []string{"https://Tools.example/files", "https://tools.example/files/mcp/"} {
		f := start(t, Options{PublicURL: public})
		for _, path := range []string{"/mcp", "/mcp/", "/files/mcp"} {
			want(t, f.send("POST", path, alice, initialize, "Host", "tools.example", "Origin", "https://tools.example"), http.StatusOK)
		}
		want(t, f.call(alice, "echo", "Host", "other.example"), http.StatusForbidden, "--public-url")
		if _, messages := f.openSSE(alice); !strings.HasPrefix(messages, "/files/message?") {
			t.Errorf("messages go to %s", messages)
		}
	}
}

func TestListenerOnANetworkAnswersToAddressesButNotToOtherNames(t *testing.T) {
	s, err := newSite("http://0.0.0.0:8080", "0.0.0.0", false, nil)
	must(t, err)
	for host, allowed := range map[string]bool{"192.0.2.1:8080": true, "[2001:db8::1]": true, "localhost": true, "other.example": false, "": false} {
		if err := s.check(&http.Request{Host: host}); (err == nil) != allowed {
			t.Errorf("%q: got %v", host, err)
		}
	}
}

func TestResolve(t *testing.T) {
	for address, want := range map[string]string{
		"8080": "127.0.0.1:8080", ":8080": "127.0.0.1:8080", "[::1]:80": "[::1]:80",
		"0.0.0.0:80": "only on loopback", "[::]:80": "only on loopback", "192.0.2.1:80": "only on loopback",
		"localhost": "must be a port", "70000": "must be a port", "-1": "must be a port", "http://localhost:80": "must be a port",
	} {
		resolved, _, err := resolve(address, true)
		if err == nil && resolved.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v and %v, want %s", address, resolved, err, want)
		}
	}
}

func TestBadOptions(t *testing.T) {
	taken := start(t, Options{})
	for message, options := range map[string]Options{
		"already in use":      {Address: taken.listener.Addr().String()},
		"contradicts":         {NoAuth: true, TokenFile: "tokens"},
		"give both":           {TLSCert: "cert.pem"},
		"--tls-key: open":     {TLSCert: "missing.pem", TLSKey: "missing.pem"},
		"token file missing":  {TokenFile: "missing"},
		"--public-url is":     {PublicURL: "tools.example"},
		"no path or wildcard": {AllowOrigins: []string{"*"}},
		`is "null"`:           {AllowOrigins: []string{"null"}},
	} {
		if options.Address == "" {
			options.Address = "0"
		}
		if _, err := Listen(t.Context(), options); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestTLS(t *testing.T) {
	source := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	source.Close()
	key, err := x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey)
	must(t, err)
	file := filepath.Join(t.TempDir(), "pair.pem")
	must(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: source.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	f := start(t, Options{TLSCert: file, TLSKey: file})
	trusted := x509.NewCertPool()
	trusted.AddCert(source.Certificate())
	f.http.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true}
	response := f.call(alice, "echo", "Origin", f.URL)
	if want(t, response, http.StatusOK, "alice:"); response.TLS == nil || response.ProtoMajor != 2 {
		t.Errorf("got %s from %s", response.Proto, f.URL)
	}
	f.streams(alice)

	pair := &keyPair{certFile: file, keyFile: file}
	later := func() *tls.Certificate {
		pair.readAt = time.Time{}
		certificate, err := pair.get(nil)
		must(t, err)
		return certificate
	}
	first, renewed := later(), later()
	must(t, os.WriteFile(file, []byte("half written"), 0o600))
	if renewed == first || later() != renewed {
		t.Error("the certificate is not read again, or a broken one replaces it")
	}
}
