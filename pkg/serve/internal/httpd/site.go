package httpd

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/auth"
)

// resolve reads --http. A port without a host means loopback, even when it is written :8080.
func resolve(address string, noAuth bool) (resolved *net.TCPAddr, host string, err error) {
	if _, err := strconv.Atoi(address); err == nil {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	_, portErr := strconv.ParseUint(port, 10, 16)
	if err != nil || portErr != nil {
		return nil, "", fmt.Errorf("--http is %q, but must be a port such as 8080, or HOST:PORT such as 0.0.0.0:8080", strings.TrimPrefix(address, ":"))
	}
	if host == "" {
		host = "127.0.0.1"
	}
	resolved, err = net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, "", fmt.Errorf("--http: %w", err)
	}
	if noAuth && !resolved.IP.IsLoopback() {
		return nil, "", fmt.Errorf("--no-auth is accepted only on loopback, and other machines can reach %s; drop the flag, or give only a port", address)
	}
	return resolved, host, nil
}

// A site holds the names by which the server may be reached, and the origins of the web pages that may reach it.
// It does not change once it is made.
type site struct {
	url     string   // as the operator wrote it, or else the listener's
	origin  string   // of url
	prefix  string   // url's path, without an endpoint's name or a final slash
	hosts   []string // besides loopback
	anyIP   bool     // the listener is on a network, where it may have any address
	origins []string
}

func newSite(address string, listenHost string, onLoopback bool, allowOrigins []string) (*site, error) {
	parsed, origin, ok := parseOrigin(address)
	if !ok || parsed.Scheme != "http" && parsed.Scheme != "https" || strings.ContainsAny(parsed.Path, "{} \t") || parsed.RawPath != "" {
		return nil, fmt.Errorf("--public-url is %q, but must be a URL such as https://mcp.example.com", address)
	}
	prefix := path.Clean("/" + parsed.Path)
	for _, suffix := range []string{"/", mcpPath, ssePath} {
		prefix = strings.TrimSuffix(prefix, suffix)
	}
	s := &site{
		url: address, origin: origin, prefix: prefix, anyIP: !onLoopback, origins: []string{origin},
		hosts: []string{strings.ToLower(parsed.Hostname()), strings.ToLower(listenHost)},
	}
	for _, text := range allowOrigins {
		parsed, origin, ok := parseOrigin(strings.TrimSpace(text))
		if !ok || strings.Trim(parsed.Path, "/") != "" {
			return nil, fmt.Errorf("--allow-origin is %q, but must be one origin such as http://localhost:6274, with no path or wildcard", text)
		}
		s.origins = append(s.origins, origin)
	}
	return s, nil
}

// parseOrigin parses a URL, and returns it with its origin as a browser writes that.
func parseOrigin(text string) (parsed *url.URL, origin string, ok bool) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme == "" || parsed.Hostname() == "" || strings.ContainsAny(text, `*@?#"\`) {
		return nil, "", false
	}
	host := strings.ToLower(parsed.Host)
	switch parsed.Scheme {
	case "http":
		host = strings.TrimSuffix(host, ":80")
	case "https":
		host = strings.TrimSuffix(host, ":443")
	}
	return parsed, parsed.Scheme + "://" + host, true
}

// endpoint returns the URL by which clients know one of the server's paths.
func (s *site) endpoint(path string) string { return s.origin + s.prefix + path }

// audiences are the spellings of this server that a client may have asked its issuer for.
func (s *site) audiences() []string {
	return []string{s.url, s.endpoint(""), s.endpoint("/"), s.endpoint(mcpPath), s.endpoint(ssePath)}
}

// check keeps web pages out. The Origin header shows a page of another origin, and so does Sec-Fetch-Site when the page
// loads a URL as an image or a frame. The Host header shows a page that has pointed its own name at this machine (DNS rebinding).
func (s *site) check(r *http.Request) error {
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	ip, _ := netip.ParseAddr(host)
	known := auth.IsLoopback(host) || slices.Contains(s.hosts, host) || s.anyIP && ip.IsValid()
	if !known {
		return fmt.Errorf("this server does not answer to the name %.200q; if it should, start it with --public-url", host)
	}
	own := "http://" + r.Host
	if r.TLS != nil {
		own = "https://" + r.Host
	}
	switch origin := r.Header.Get("Origin"); {
	case origin == "" && strings.HasSuffix(r.Header.Get("Sec-Fetch-Site"), "-site"): // same-site or cross-site
		return fmt.Errorf("pages from other origins may not load %.200q", r.URL.Path)
	case origin != "" && origin != own && !slices.Contains(s.origins, origin):
		return fmt.Errorf("pages from %.200q may not use this server; if they should, start it with --allow-origin", origin)
	}
	return nil
}

// answerCORS lets a page that has passed check read its answer. It reports whether the request was only a preflight.
func answerCORS(w http.ResponseWriter, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false
	}
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, Retry-After, WWW-Authenticate")
	header.Set("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return false
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	header.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return true
}
