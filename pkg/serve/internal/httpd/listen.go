package httpd

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/auth"
)

// Options are the command line's flags for HTTP.
type Options struct {
	Address      string
	PublicURL    string
	AllowOrigins []string
	TokenFile    string
	OAuthIssuer  string
	NoAuth       bool
	RateLimit    float64 // requests a second for each client; 0 for no limit
	TLSCert      string
	TLSKey       string
}

// Listen checks the options and binds the address. [Server.Serve] or [Server.Close] must follow.
func Listen(ctx context.Context, options Options) (*Server, error) {
	switch {
	case options.NoAuth && (options.TokenFile != "" || options.OAuthIssuer != ""):
		return nil, errors.New("--no-auth contradicts --token-file and --oauth-issuer; give one or the other")
	case (options.TLSCert == "") != (options.TLSKey == ""):
		return nil, errors.New("--tls-cert and --tls-key go together; give both")
	}
	address, host, err := resolve(options.Address, options.NoAuth)
	if err != nil {
		return nil, err
	}
	if options.OAuthIssuer != "" && options.PublicURL == "" && !address.IP.IsLoopback() {
		return nil, errors.New("--oauth-issuer needs --public-url, which is the audience that tokens must name")
	}
	s := &Server{limits: defaultLimits(options.RateLimit), clients: map[string]*client{}, refusals: map[int]int{}}
	s.listener, err = net.ListenTCP("tcp", address)
	if err != nil {
		return nil, explainListen(address, err)
	}
	if err := s.configure(ctx, options, host); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func explainListen(address *net.TCPAddr, err error) error {
	const windowsAddressInUse = syscall.Errno(10048)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddressInUse) {
		return fmt.Errorf("%s is already in use, perhaps by another copy of this server; stop that, or give --http another port (0 picks a free one)", address)
	}
	return fmt.Errorf("--http: %w", err)
}

// configure sets up TLS, the site and authentication, which need to know the port that was bound.
func (s *Server) configure(ctx context.Context, options Options, host string) (err error) {
	scheme := "http"
	bound := s.listener.Addr().(*net.TCPAddr)
	if options.TLSCert != "" {
		pair := &keyPair{certFile: options.TLSCert, keyFile: options.TLSKey}
		if _, err := pair.get(nil); err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		scheme = "https"
		s.tls = &tls.Config{GetCertificate: pair.get}
	}
	s.URL = scheme + "://" + net.JoinHostPort(host, strconv.Itoa(bound.Port))
	s.site, err = newSite(cmp.Or(options.PublicURL, s.URL), host, bound.IP.IsLoopback(), options.AllowOrigins)
	if err != nil {
		return err
	}
	if !bound.IP.IsLoopback() && s.tls == nil && !strings.HasPrefix(s.site.origin, "https:") {
		slog.Warn("tokens cross the network unencrypted; unless it is private, use --tls-cert or a proxy with TLS")
	}
	if options.NoAuth {
		return nil
	}
	s.auth = new(auth.Authenticator)
	if options.TokenFile != "" {
		s.auth.Tokens, err = auth.OpenTokenFile(options.TokenFile)
		if err != nil {
			return err
		}
	}
	if options.OAuthIssuer != "" {
		s.auth.Issuer, err = auth.Discover(ctx, options.OAuthIssuer, s.site.audiences())
		if err != nil {
			return fmt.Errorf("--oauth-issuer: %w", err)
		}
	}
	return nil
}

// Close frees the address.
func (s *Server) Close() { _ = s.listener.Close() }

// A keyPair is a certificate that is read again once it is a minute old, so that renewing it needs no restart.
type keyPair struct {
	certFile, keyFile string

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
}

func (k *keyPair) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.readAt) < time.Minute {
		return k.current, nil
	}
	next, err := tls.LoadX509KeyPair(k.certFile, k.keyFile)
	switch {
	case err == nil:
		k.current = &next
	case k.current == nil:
		return nil, err
	default:
		slog.Warn("keeping the old TLS certificate", "cause", err)
	}
	k.readAt = time.Now()
	return k.current, nil
}
