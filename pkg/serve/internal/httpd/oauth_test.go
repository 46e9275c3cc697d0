package httpd

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

type claims map[string]any

func newKey(t *testing.T) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	return key
}

// startIssuer runs an authorization server that has its metadata at one path only.
func startIssuer(t *testing.T, key *ecdsa.PrivateKey, metadataPath string) (url string) {
	mux := http.NewServeMux()
	issuer := httptest.NewServer(mux)
	t.Cleanup(issuer.Close)
	mux.Handle("/keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.ES256}}})
	mux.HandleFunc(metadataPath, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"issuer":"%s/realm","jwks_uri":"%[1]s/keys"}`, issuer.URL)
	})
	return issuer.URL + "/realm"
}

func TestOAuth(t *testing.T) {
	for _, metadataPath := range []string{"/.well-known/oauth-authorization-server/realm", "/realm/.well-known/openid-configuration"} {
		key := newKey(t)
		issuer := startIssuer(t, key, metadataPath)
		f := start(t, Options{OAuthIssuer: issuer, PublicURL: "https://tools.example"})
		sign := func(key *ecdsa.PrivateKey, changes claims) string {
			all := claims{"iss": issuer, "aud": "https://tools.example/mcp", "sub": "alice", "exp": time.Now().Add(time.Hour).Unix()}
			maps.Copy(all, changes)
			maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
			encoded, err := json.Marshal(all)
			must(t, err)
			return oidctest.SignIDToken(key, "k", oidc.ES256, string(encoded))
		}

		challenge := f.call("", "echo").Header.Get("WWW-Authenticate")
		if challenge != `Bearer realm="mcp", resource_metadata="https://tools.example/.well-known/oauth-protected-resource/mcp", scope="mcp:read mcp:write"` {
			t.Errorf("got the challenge %s", challenge)
		}
		for _, path := range []string{"", "/mcp", "/sse"} {
			want(t, f.send("GET", "/.well-known/oauth-protected-resource"+path, "", ""), http.StatusOK,
				`"resource":"https://tools.example`+path+`"`, `"authorization_servers":["`+issuer+`"]`, `"scopes_supported":["mcp:read","mcp:write"]`)
		}

		good := sign(key, nil)
		want(t, f.call(good, "echo"), http.StatusOK, "oauth:alice:")
		want(t, f.call(sign(key, claims{"aud": []string{"x", "https://tools.example"}, "sub": nil, "client_id": "ci"}), "echo"), http.StatusOK, "oauth:ci:")
		want(t, f.send("POST", "/mcp", good, ping, sessionID, f.initialize(alice)), http.StatusNotFound) // the token file's alice is another
		want(t, f.call(sign(key, claims{"aud": "HTTPS://Tools.EXAMPLE/mcp"}), "echo"), http.StatusOK, "oauth:alice:")
		want(t, f.call(sign(key, claims{"aud": "https://tools.example/MCP"}), "echo"), http.StatusUnauthorized, "audience")

		close(f.release)
		for _, scopes := range []claims{nil, {"scope": "openid email"}, {"scope": "mcp:write"}, {"scope": "mcp:read mcp:write"}} {
			want(t, f.call(sign(key, scopes), "hold"), http.StatusOK, "released")
		}
		for _, scopes := range []claims{{"scope": "openid mcp:read"}, {"scp": "mcp:read"}, {"scp": []string{"openid", "mcp:read"}}} {
			token := sign(key, scopes)
			want(t, f.call(token, "echo"), http.StatusOK, "oauth:alice:")
			_, messages := f.openSSE(token)
			batch := f.send("POST", "/mcp", token, "["+ping+","+hold+"]", sessionID, f.initialize(token))
			for _, refused := range []*http.Response{f.call(token, "hold"), batch, f.send("POST", messages, token, hold)} {
				want(t, refused, http.StatusForbidden, "mcp:write")
				challenge := refused.Header.Get("WWW-Authenticate")
				if !strings.Contains(challenge, `error="insufficient_scope", resource_metadata=`) || !strings.Contains(challenge, `scope="mcp:read mcp:write"`) {
					t.Errorf("got the challenge %s", challenge)
				}
			}
		}
		for reason, token := range map[string]string{
			"audience":           sign(key, claims{"aud": "https://other.example"}),
			"different provider": sign(key, claims{"iss": "https://other.example"}),
			"expired":            sign(key, claims{"exp": time.Now().Add(-time.Minute).Unix()}),
			"is expired":         sign(key, claims{"exp": nil}),
			"names no client":    sign(key, claims{"sub": nil}),
			"signature":          sign(newKey(t), nil),
			"malformed":          base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(good, ".")[1] + ".",
		} {
			want(t, f.call(token, "echo"), http.StatusUnauthorized, reason)
		}
	}
}

func TestExpiryEndsStreamsButNotCalls(t *testing.T) {
	key := newKey(t)
	issuer := startIssuer(t, key, "/realm/.well-known/openid-configuration")
	f := start(t, Options{OAuthIssuer: issuer}, func(l *limits) { l.heartbeat = 20 * time.Millisecond })
	sign := func(life time.Duration) string {
		return oidctest.SignIDToken(key, "k", oidc.ES256, fmt.Sprintf(`{"iss":%q,"aud":%q,"sub":"a","exp":%d}`, issuer, f.URL, time.Now().Add(life).Unix()))
	}
	brief := sign(4 * time.Second)
	answer, streams := f.hold(brief), f.streams(brief)
	refreshed, messages := f.openSSE(brief)
	want(t, f.send("POST", messages, sign(time.Hour), ping), http.StatusAccepted)
	for _, stream := range streams {
		_, err := io.Copy(io.Discard, stream)
		must(t, err)
	}
	time.Sleep(5 * f.limits.heartbeat)
	close(f.release)
	want(t, receive(t, answer), http.StatusOK, "released")
	want(t, f.send("POST", messages, sign(time.Hour), hold), http.StatusAccepted)
	lineWith(t, refreshed, "released")
}

func TestUnusableIssuerStopsTheStart(t *testing.T) {
	issuer := startIssuer(t, newKey(t), "/realm/.well-known/openid-configuration")
	for given, message := range map[string]string{issuer + "/": "give exactly that", issuer + "x": "404", "login": "not an https URL"} {
		if _, err := Listen(t.Context(), Options{Address: "0", OAuthIssuer: given}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, want %q", given, err, message)
		}
	}
}
