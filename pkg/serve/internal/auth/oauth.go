package auth

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

const (
	// oauthPrefix keeps an issuer's subjects apart from the names in a token file.
	oauthPrefix   = "oauth:"
	issuerTimeout = 10 * time.Second
)

// A token with ScopeRead and without ScopeWrite is read-only. Any other may use every tool.
const (
	ScopeRead  = "mcp:read"
	ScopeWrite = "mcp:write"
)

// IsOAuth reports whether a caller's token came from an issuer.
func IsOAuth(caller tool.Caller) bool { return strings.HasPrefix(caller.Name, oauthPrefix) }

// An Issuer checks the JWT access tokens of one OAuth authorization server. [Discover] makes it. It fetches the
// issuer's keys when a token needs them, is safe for concurrent use, and needs no closing.
type Issuer struct {
	URL string

	audiences []string
	verifier  *oidc.IDTokenVerifier
}

// Discover finds an issuer's keys. Its tokens must name one of the audiences.
func Discover(ctx context.Context, issuer string, audiences []string) (*Issuer, error) {
	address, err := trustedURL(issuer)
	if err != nil {
		return nil, err
	}
	origin := address.Scheme + "://" + address.Host
	path := strings.TrimSuffix(address.EscapedPath(), "/")
	locations := []string{ // in the order that the MCP specification gives
		origin + "/.well-known/oauth-authorization-server" + path,
		origin + "/.well-known/openid-configuration" + path,
		origin + path + "/.well-known/openid-configuration",
	}
	var failures error
	for _, location := range slices.Compact(locations) {
		keys, err := keysURL(ctx, location, issuer)
		if err == nil {
			return &Issuer{URL: issuer, audiences: audiences, verifier: newVerifier(ctx, issuer, keys)}, nil
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", location, err))
	}
	return nil, fmt.Errorf("found no usable metadata for %s:\n%w", issuer, failures)
}

func newVerifier(ctx context.Context, issuer, keysURL string) *oidc.IDTokenVerifier {
	client := &http.Client{Timeout: issuerTimeout, Transport: limitedTransport{rate.NewLimiter(1, 5)}}
	keys := oidc.NewRemoteKeySet(oidc.ClientContext(ctx, client), keysURL)
	return oidc.NewVerifier(issuer, keys, &oidc.Config{
		SkipClientIDCheck: true, // That check takes a single audience, so verify does its own.
		SupportedSigningAlgs: []string{
			oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
		},
	})
}

// keysURL returns the address of the issuer's keys from one metadata document.
// go-oidc's discovery knows only OpenID's location, not RFC 8414's.
func keysURL(ctx context.Context, location, issuer string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Client{Timeout: issuerTimeout}).Do(request)
	if err != nil {
		return "", errors.Unwrap(err) // The caller names the URL.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", errors.New(response.Status)
	}
	var metadata oidc.ProviderConfig
	if err := json.UnmarshalRead(io.LimitReader(response.Body, 1<<20), &metadata); err != nil {
		return "", err
	}
	if metadata.IssuerURL != issuer {
		return "", fmt.Errorf("the issuer calls itself %q; give exactly that", metadata.IssuerURL)
	}
	if _, err := trustedURL(metadata.JWKSURL); err != nil {
		return "", fmt.Errorf("jwks_uri: %w", err)
	}
	return metadata.JWKSURL, nil
}

// trustedURL parses a URL, and refuses one from which keys would come unencrypted over a network.
func trustedURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http" && IsLoopback(address.Hostname())) {
		return address, nil
	}
	return nil, fmt.Errorf("%q is not an https URL; http is accepted only on loopback", text)
}

// IsLoopback reports whether a host, without a port, can only be this machine.
func IsLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// A limitedTransport protects the issuer, since go-oidc fetches the keys again for each token with a bad signature.
type limitedTransport struct{ limiter *rate.Limiter }

func (t limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.limiter.Wait(request.Context()); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (i *Issuer) verify(ctx context.Context, token string) (tool.Caller, error) {
	verified, err := i.verifier.Verify(ctx, token) // It checks the signature, the issuer and the expiry.
	if err != nil {
		return tool.Caller{}, err
	}
	if !slices.ContainsFunc(verified.Audience, i.isAudience) {
		return tool.Caller{}, fmt.Errorf("the token's audience is %q, not this server, %s", verified.Audience, i.audiences[0])
	}
	var claims struct {
		ClientID string `json:"client_id"`
		Scope    any    `json:"scope"`
		Scp      any    `json:"scp"` // Microsoft's and Okta's name for it
	}
	_ = verified.Claims(&claims) // A client_id that is not a string counts as absent.
	name := cmp.Or(verified.Subject, claims.ClientID)
	if name == "" {
		return tool.Caller{}, errors.New("the token has neither sub nor client_id, so it names no client")
	}
	scopes := append(scopesIn(claims.Scope), scopesIn(claims.Scp)...)
	readOnly := slices.Contains(scopes, ScopeRead) && !slices.Contains(scopes, ScopeWrite)
	return tool.Caller{Name: oauthPrefix + name, ReadOnly: readOnly}, nil
}

// isAudience ignores the case of the scheme and the host, but not of the path.
func (i *Issuer) isAudience(audience string) bool {
	address, err := url.Parse(audience) // This puts the scheme in lower case.
	if err != nil {
		return false
	}
	address.Host = strings.ToLower(address.Host)
	return slices.Contains(i.audiences, audience) || slices.Contains(i.audiences, address.String())
}

// scopesIn reads a claim that is a list, or a string with spaces between the scopes.
func scopesIn(claim any) (scopes []string) {
	switch claim := claim.(type) {
	case string:
		return strings.Fields(claim)
	case []any:
		for _, item := range claim {
			scopes = append(scopes, scopesIn(item)...)
		}
	}
	return scopes
}
