package httpd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/auth"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// anonymous is every client under --no-auth.
var anonymous = tool.Caller{Name: "anonymous"}

func (s *Server) authenticate(ctx context.Context, header http.Header) (tool.Caller, error) {
	if s.auth == nil {
		return anonymous, nil
	}
	return s.auth.Authenticate(ctx, bearerToken(header))
}

func bearerToken(header http.Header) string {
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// stillAllowed reports whether an open request may go on. Removing a token from the token file ends all of its
// requests. An OAuth token is expected to expire, so its expiry ends only the streams that would
// otherwise last for ever, and only if their session has not been used with a newer token.
func (s *Server) stillAllowed(x *exchange) bool {
	header := x.request.Header
	if auth.IsOAuth(x.caller) {
		if x.request.Method != http.MethodGet && header.Get(mcp.HeaderMethod) != string(mcp.MethodSubscriptionsListen) {
			return true
		}
		s.mu.Lock()
		if x.session != nil {
			header = x.session.header
		}
		s.mu.Unlock()
	}
	current, err := s.authenticate(x.ctx, header)
	return err == nil && current == x.caller
}

// revoked reports whether the token that last used a session has left the token file.
func (s *Server) revoked(used *session) bool {
	return s.auth != nil && !auth.IsOAuth(used.opener) && !s.auth.Tokens.Has(bearerToken(used.header))
}

func (s *Server) unauthorized(w http.ResponseWriter, r *http.Request, cause error) *refusal {
	code := "invalid_token"
	if errors.Is(cause, auth.ErrNoToken) {
		code = ""
	}
	s.challenge(w, r, code)
	return &refusal{status: http.StatusUnauthorized, reason: cause.Error()}
}

// checkScope tells an OAuth client which scope a call needs, so that it can ask its user for that.
func (s *Server) checkScope(x *exchange, posted *body) *refusal {
	if !x.caller.ReadOnly || !auth.IsOAuth(x.caller) {
		return nil
	}
	for _, message := range posted.messages {
		t := s.dispatcher.Tool(message.Name)
		if message.Method == mcp.MethodToolsCall && t != nil && t.Withheld == "" && !t.Hints.ReadOnly {
			s.challenge(x.w, x.request, "insufficient_scope")
			return &refusal{status: http.StatusForbidden, reason: t.Name + " needs a token with the scope " + auth.ScopeWrite}
		}
	}
	return nil
}

// challenge sets the header of RFC 6750, which under OAuth says how to get a token, and with which scopes.
func (s *Server) challenge(w http.ResponseWriter, r *http.Request, code string) {
	challenge := `Bearer realm="mcp"`
	if code != "" {
		challenge += fmt.Sprintf(`, error="%s"`, code)
	}
	if s.auth.Issuer != nil {
		endpoint := mcpPath
		if strings.HasSuffix(r.URL.Path, ssePath) || strings.HasSuffix(r.URL.Path, messagePath) {
			endpoint = ssePath
		}
		metadata := s.site.origin + server.ProtectedResourceMetadataPath(s.site.endpoint(endpoint))
		challenge += fmt.Sprintf(`, resource_metadata="%s", scope="%s %s"`, metadata, auth.ScopeRead, auth.ScopeWrite)
	}
	w.Header().Set("WWW-Authenticate", challenge)
}

// routeMetadata serves the documents of RFC 9728: one for each URL that a client may have been given.
func (s *Server) routeMetadata(mux *http.ServeMux) {
	if s.auth == nil || s.auth.Issuer == nil {
		return
	}
	resources := map[string]string{server.WellKnownProtectedResourcePath: s.site.url}
	for _, resource := range []string{s.site.endpoint(mcpPath), s.site.endpoint(ssePath), s.site.url} {
		resources[server.ProtectedResourceMetadataPath(resource)] = resource
	}
	for path, resource := range resources {
		mux.Handle(path, server.NewProtectedResourceMetadataHandler(server.ProtectedResourceMetadataConfig{
			Resource:               resource,
			AuthorizationServers:   []string{s.auth.Issuer.URL},
			BearerMethodsSupported: []string{"header"},
			ScopesSupported:        []string{auth.ScopeRead, auth.ScopeWrite},
		}))
	}
}
