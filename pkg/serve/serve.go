package serve

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/audit"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/auth"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/dispatch"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/httpd"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/stdio"
)

// serve is the root command. It returns when the client has gone, a signal has arrived or the server has been idle.
func (p *Program) serve(command *cobra.Command, folders []string) error {
	if p.flags.http.Address != "" {
		return p.serveHTTP(command.Context(), folders)
	}
	command.Flags().Visit(func(flag *pflag.Flag) {
		if groupOf(flag) == httpHeading {
			slog.Warn("--" + flag.Name + " has no effect without --http")
		}
	})
	return p.openAudited(Config{Folders: folders}, nil, func(service *Service, server *dispatch.Server) error {
		ctx := untilIdle(command.Context(), service, server, p.flags.idleTimeout)
		p.announce(service, "stdio")
		return stdio.Serve(ctx, server, schedule.NewQueue(), os.Stdin, os.Stdout)
	})
}

func (p *Program) serveHTTP(ctx context.Context, folders []string) error {
	options := p.flags.http
	if !options.NoAuth && options.TokenFile == "" && options.OAuthIssuer == "" {
		file, err := p.generatedTokenFile()
		if err != nil {
			return fmt.Errorf("cannot keep a generated token: %w; give --token-file", err)
		}
		options.TokenFile = file
	}
	listener, err := httpd.Listen(ctx, options)
	if err != nil {
		return err
	}
	defer listener.Close()

	where := listener.URL + "/mcp and /sse"
	if options.TokenFile != "" {
		where += "; bearer token in " + options.TokenFile
	}
	if options.OAuthIssuer != "" {
		where += "; OAuth tokens from " + options.OAuthIssuer
	}
	if options.NoAuth {
		where += "; no authentication"
	}
	metrics := new(audit.Metrics)
	return p.openAudited(Config{Folders: folders, Shared: true}, metrics, func(service *Service, server *dispatch.Server) error {
		ctx := untilIdle(ctx, service, server, p.flags.idleTimeout)
		p.announce(service, where)
		return listener.Serve(ctx, server, metrics)
	})
}

// generatedTokenFile returns the file in the state folder that holds the server's token, making it the first time.
func (p *Program) generatedTokenFile() (string, error) {
	dir, err := StateDir("tokens")
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, p.Definition.Name)
	return file, auth.GenerateToken(file)
}

// openAudited is [Program.open] for a server whose calls are masked, logged and counted as the flags say. metrics may be nil.
func (p *Program) openAudited(config Config, metrics *audit.Metrics, use useFunc) error {
	f := &p.flags
	observer := &audit.Observer{Server: p.Definition.Name, Metrics: metrics}
	for _, secret := range []string{f.http.TokenFile, f.http.TLSKey} {
		if secret != "" {
			config.Private = append(config.Private, secret)
		}
	}
	if f.auditLog != "" {
		log, err := audit.OpenLog(f.auditLog, int64(f.auditLogSize))
		if err != nil {
			return fmt.Errorf("--audit-log: %w", err)
		}
		defer log.Close()
		observer.Log = log
		config.Private = append(config.Private, log.Files()...)
	}
	return p.open(config, func(service *Service, server *dispatch.Server) error {
		if f.redact {
			audit.Redact(server, int(f.maxOutput))
		}
		if observer.Log != nil || metrics != nil {
			observer.Attach(server.Hooks)
		}
		return use(service, server)
	})
}

// announce tells whoever reads the server's log that it is serving.
func (p *Program) announce(service *Service, where string) {
	line := fmt.Sprintf("%s %s ready on %s; %s", p.Definition.Name, Version(), where, service.Ready)
	fmt.Fprintln(os.Stderr, strings.TrimSuffix(line, "; "))
}
