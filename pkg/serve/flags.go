package serve

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/audit"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/httpd"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// The bounds of --max-output. The lower leaves room for a note, and the upper stays within what clients take in one message.
const minOutput, maxOutput = 256, 8 << 20

const httpHeading = "Serving over HTTP"

// sharedFlags are the flags that every server has.
type sharedFlags struct {
	tools        []string
	maxOutput    Size
	redact       bool
	auditLog     string
	auditLogSize Size
	logLevel     string
	idleTimeout  time.Duration
	http         httpd.Options
}

func (f *sharedFlags) declare(flags *pflag.FlagSet) {
	f.maxOutput = tool.DefaultMaxOutput
	flags.StringSliceVar(&f.tools, "tools", nil, "offer only these `names` or groups of tools; the tools command lists them")
	flags.Var(&f.maxOutput, "max-output", "most text in one reply, up to 8 MiB")
	flags.BoolVar(&f.redact, "redact", false, "mask well-known forms of secrets in results")
	GroupFlags(flags, "What the model gets", "tools", "max-output", "redact")

	f.auditLogSize = audit.DefaultLogSize
	flags.StringVar(&f.auditLog, "audit-log", "", "append one JSON line for each call to this `file`; - is stderr")
	flags.Var(&f.auditLogSize, "audit-log-size", "size at which the audit log is rotated")
	flags.StringVar(&f.logLevel, "log-level", "info", "least `level` logged to stderr: debug, info, warn or error")
	GroupFlags(flags, "Logging", "audit-log", "audit-log-size", "log-level")

	flags.StringVar(&f.http.Address, "http", "", "serve /mcp and /sse at this `address` instead of stdio; a bare port binds loopback")
	flags.StringVar(&f.http.PublicURL, "public-url", "", "HTTP: the `URL` by which clients know the server, behind a proxy or in a container")
	flags.StringVar(&f.http.TokenFile, "token-file", "", "HTTP: `file` of clients, one a line: NAME TOKEN [read-only] (default: one generated token)")
	flags.StringVar(&f.http.OAuthIssuer, "oauth-issuer", "", "HTTP: accept the access tokens of the authorization server at this `URL`")
	flags.BoolVar(&f.http.NoAuth, "no-auth", false, "HTTP: ask for no token; on loopback only")
	flags.StringSliceVar(&f.http.AllowOrigins, "allow-origin", nil, "HTTP: let web pages from this `origin` in (repeatable)")
	flags.Float64Var(&f.http.RateLimit, "rate-limit", httpd.DefaultRateLimit, "HTTP: most `requests` a second from one client; 0 for no limit")
	flags.StringVar(&f.http.TLSCert, "tls-cert", "", "HTTP: serve HTTPS with the certificate chain in this PEM `file`")
	flags.StringVar(&f.http.TLSKey, "tls-key", "", "HTTP: PEM `file` of the certificate's private key")
	GroupFlags(flags, httpHeading, "http", "public-url", "token-file", "oauth-issuer", "no-auth", "allow-origin", "rate-limit", "tls-cert", "tls-key")

	flags.DurationVar(&f.idleTimeout, "idle-timeout", 0, "exit after this `time`, such as 30m, with no calls, jobs or subscriptions")
}

// apply refuses a value that means nothing, whether or not the command at hand would use it, and sets the log's level.
func (f *sharedFlags) apply() error {
	var level slog.Level
	switch {
	case f.maxOutput < minOutput || f.maxOutput > maxOutput:
		return fmt.Errorf("--max-output is %d bytes, but must be between %d bytes and 8 MiB", f.maxOutput, minOutput)
	case f.auditLogSize < 1<<10:
		return fmt.Errorf("--audit-log-size is %d bytes, but must be at least 1 KiB", f.auditLogSize)
	case f.idleTimeout < 0:
		return fmt.Errorf("--idle-timeout is %v, but must be a time such as 30m, or 0 for none", f.idleTimeout)
	case f.http.RateLimit < 0 || math.IsNaN(f.http.RateLimit):
		return fmt.Errorf("--rate-limit is %v, but must be a number of requests a second, or 0 for no limit", f.http.RateLimit)
	case level.UnmarshalText([]byte(f.logLevel)) != nil:
		return fmt.Errorf("--log-level is %q, but must be debug, info, warn or error", f.logLevel)
	}
	slog.SetLogLoggerLevel(level)
	return nil
}

// finishFlags reads the environment twins of the flags that were not given, and then checks all the values.
func (p *Program) finishFlags() error {
	var failures []error
	p.Command.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed {
			failures = append(failures, p.setFromEnv(flag))
		}
		if flag.Changed && isBlank(flag.Value) {
			failures = append(failures, fmt.Errorf("--%s has an empty value; give it one, or leave the flag out", flag.Name))
		}
	})
	return errors.Join(append(failures, p.flags.apply())...)
}

func (p *Program) setFromEnv(flag *pflag.Flag) error {
	name := EnvName(p.Definition.Name, flag.Name)
	text := os.Getenv(name)
	// A bundle's host passes the placeholder itself for a setting that was left empty.
	if text == "" || strings.HasPrefix(text, "${user_config.") {
		return nil
	}
	values := p.EnvValues(flag)
	if len(values) == 0 {
		return fmt.Errorf("%s is %q, which lists nothing; give it a value or unset it", name, text)
	}
	for _, value := range values {
		if err := p.Command.PersistentFlags().Set(flag.Name, value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// EnvName returns the name of a flag's environment twin: MCP_FS_READ_ONLY for mcp-fs's --read-only.
func EnvName(server, flag string) string {
	return strings.ToUpper(strings.ReplaceAll(server+"-"+flag, "-", "_"))
}

// EnvValues returns the values that a flag's environment twin holds. That of a repeatable flag is a list with commas.
func (p *Program) EnvValues(flag *pflag.Flag) []string {
	text := os.Getenv(EnvName(p.Definition.Name, flag.Name))
	if flag.Value.Type() == "stringArray" {
		return splitList(text)
	}
	return []string{text}
}

// isBlank reports whether a value is empty, or is a list with no item or an empty one, as an unset variable leaves it.
func isBlank(value pflag.Value) bool {
	items := []string{value.String()}
	if list, ok := value.(pflag.SliceValue); ok {
		items = list.GetSlice()
	}
	return len(items) == 0 || slices.ContainsFunc(items, func(item string) bool { return strings.TrimSpace(item) == "" })
}

// splitList splits at commas, except those inside a glob's braces.
func splitList(list string) []string {
	depth := 0
	items := strings.FieldsFunc(list, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r == ',' && depth <= 0
	})
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}
