package serve

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/audit"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/auth"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/httpd"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/service"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/stdio"
)

// serveFlags are the flags that say how a server is reached and observed.
type serveFlags struct {
	http         httpd.Options
	auditLog     string
	auditLogSize Size
	redact       bool
	idleTimeout  time.Duration
}

func (p *Program) declareServing(root *cobra.Command) {
	f, flags := &p.serving, root.PersistentFlags()
	f.auditLogSize = audit.DefaultLogSize
	flags.StringVar(&f.auditLog, "audit-log", "", "append one JSON line for each call to this `file`; - is stderr")
	flags.Var(&f.auditLogSize, "audit-log-size", "size at which the audit log is rotated")
	flags.BoolVar(&f.redact, "redact", false, "mask well-known forms of secrets in results")
	flags.DurationVar(&f.idleTimeout, "idle-timeout", 0, "exit after this `time`, such as 30m, with no calls, jobs or subscriptions")

	flags.StringVar(&f.http.Address, "http", "", "serve /mcp and /sse at this `address` instead of stdio; a bare port binds loopback")
	flags.StringVar(&f.http.PublicURL, "public-url", "", "HTTP: the `URL` by which clients know the server, behind a proxy or in a container")
	flags.StringVar(&f.http.TokenFile, "token-file", "", "HTTP: `file` of clients, one a line: NAME TOKEN [read-only] (default: one generated token)")
	flags.StringVar(&f.http.OAuthIssuer, "oauth-issuer", "", "HTTP: accept the access tokens of the authorization server at this `URL`")
	flags.BoolVar(&f.http.NoAuth, "no-auth", false, "HTTP: ask for no token; on loopback only")
	flags.StringSliceVar(&f.http.AllowOrigins, "allow-origin", nil, "HTTP: let web pages from this `origin` in (repeatable)")
	flags.Float64Var(&f.http.RateLimit, "rate-limit", httpd.DefaultRateLimit, "HTTP: most `requests` a second from one client; 0 for no limit")
	flags.StringVar(&f.http.TLSCert, "tls-cert", "", "HTTP: serve HTTPS with the certificate chain in this PEM `file`")
	flags.StringVar(&f.http.TLSKey, "tls-key", "", "HTTP: PEM `file` of the certificate's private key")
	root.AddCommand(statsCommand())
}

// observe runs use on a server whose calls are masked, logged and counted. metrics may be nil.
func (p *Program) observe(config service.Config, metrics *audit.Metrics, use func(*service.Runtime) error) error {
	f := &p.serving
	observer := &audit.Observer{Server: p.Definition.Name, Metrics: metrics}
	for _, secret := range []string{f.http.TokenFile, f.http.TLSKey} {
		if secret != "" {
			config.Private = append(config.Private, secret)
		}
	}
	if f.auditLog != "" {
		var err error
		if observer.Log, err = audit.OpenLog(f.auditLog, int64(f.auditLogSize)); err != nil {
			return fmt.Errorf("--audit-log: %w", err)
		}
		defer observer.Log.Close()
		config.Private = append(config.Private, observer.Log.Files()...)
	}
	return p.run(config, func(runtime *service.Runtime) error {
		if f.redact {
			audit.Redact(runtime, config.MaxOutput)
		}
		if observer.Log != nil || metrics != nil {
			observer.Attach(runtime.Hooks)
		}
		return use(runtime)
	})
}

func (p *Program) serve(command *cobra.Command, folders []string) error {
	if p.serving.http.Address != "" {
		return p.serveHTTP(command.Context(), folders)
	}
	command.Flags().Visit(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Usage, "HTTP:") {
			slog.Warn("--" + flag.Name + " has no effect without --http")
		}
	})
	return p.observe(p.config(folders), nil, func(runtime *service.Runtime) error {
		ctx := untilIdle(command.Context(), runtime, p.serving.idleTimeout)
		p.announce(runtime, "stdio")
		return stdio.Serve(ctx, runtime, schedule.NewQueue(), os.Stdin, os.Stdout)
	})
}

func (p *Program) serveHTTP(ctx context.Context, folders []string) error {
	options := p.serving.http
	if !options.NoAuth && options.TokenFile == "" && options.OAuthIssuer == "" {
		dir, err := StateDir("tokens")
		if options.TokenFile = filepath.Join(dir, p.Definition.Name); err == nil {
			err = auth.GenerateToken(options.TokenFile)
		}
		if err != nil {
			return fmt.Errorf("cannot keep a generated token: %w; give --token-file", err)
		}
	}
	server, err := httpd.Listen(ctx, options)
	if err != nil {
		return err
	}
	defer server.Close()

	where := server.URL + "/mcp and /sse"
	if options.TokenFile != "" {
		where += "; bearer token in " + options.TokenFile
	}
	if options.OAuthIssuer != "" {
		where += "; OAuth tokens from " + options.OAuthIssuer
	}
	if options.NoAuth {
		where += "; no authentication"
	}
	config, metrics := p.config(folders), new(audit.Metrics)
	config.Shared = true
	return p.observe(config, metrics, func(runtime *service.Runtime) error {
		ctx := untilIdle(ctx, runtime, p.serving.idleTimeout)
		p.announce(runtime, where)
		return server.Serve(ctx, runtime, metrics)
	})
}

func (p *Program) announce(runtime *service.Runtime, where string) {
	ready := fmt.Sprintf("%s %s ready on %s; %s", p.Definition.Name, Version(), where, runtime.Service.Ready)
	fmt.Fprintln(os.Stderr, strings.TrimSuffix(ready, "; "))
}
