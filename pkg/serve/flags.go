package serve

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

type sharedFlags struct {
	tools     []string
	maxOutput Size
	logLevel  string
}

func (f *sharedFlags) declare(flags *pflag.FlagSet) {
	f.maxOutput = tool.DefaultMaxOutput
	flags.StringSliceVar(&f.tools, "tools", nil, "offer only these `names` or groups of tools; the tools command lists them")
	flags.Var(&f.maxOutput, "max-output", "most text in one reply, up to 8 MiB")
	flags.StringVar(&f.logLevel, "log-level", "info", "least `level` logged to stderr: debug, info, warn or error")
}

// EnvName returns a flag's environment twin: MCP_FS_READ_ONLY for mcp-fs's --read-only.
func EnvName(server, flag string) string {
	return strings.ToUpper(strings.ReplaceAll(server+"-"+flag, "-", "_"))
}

// EnvValues returns the values that a flag's environment twin holds. That of a repeatable flag is a list with commas.
func (p *Program) EnvValues(flag *pflag.Flag) []string {
	value := os.Getenv(EnvName(p.Definition.Name, flag.Name))
	if flag.Value.Type() == "stringArray" {
		return splitList(value)
	}
	return []string{value}
}

// finishFlags reads the environment twins of the flags that were not given, then checks and applies the shared ones.
func (p *Program) finishFlags(flags *pflag.FlagSet) error {
	var failures []error
	flags.VisitAll(func(flag *pflag.Flag) {
		name := EnvName(p.Definition.Name, flag.Name)
		value := os.Getenv(name)
		// A bundle's host passes the placeholder itself for a setting that was left empty.
		if flag.Changed || value == "" || strings.HasPrefix(value, "${user_config.") {
			return
		}
		values := p.EnvValues(flag)
		if len(values) == 0 {
			failures = append(failures, fmt.Errorf("%s is %q, which lists nothing; give it a value or unset it", name, value))
		}
		for _, value := range values {
			if err := flags.Set(flag.Name, value); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", name, err))
			}
		}
	})
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && isBlank(flag.Value) {
			failures = append(failures, fmt.Errorf("--%s has an empty value; give it one, or leave the flag out", flag.Name))
		}
	})
	if size := p.shared.maxOutput; size < tool.LeastMaxOutput || size > tool.MostMaxOutput {
		failures = append(failures, fmt.Errorf("--max-output is %d bytes, but must be between %d bytes and 8 MiB", size, tool.LeastMaxOutput))
	}
	failures = append(failures, p.serving.check())
	var level slog.Level
	if level.UnmarshalText([]byte(p.shared.logLevel)) != nil {
		failures = append(failures, fmt.Errorf("--log-level is %q, but must be debug, info, warn or error", p.shared.logLevel))
	}
	slog.SetLogLoggerLevel(level)
	return errors.Join(failures...)
}

// check refuses a number that means nothing, whether or not the command at hand would use it.
func (f *serveFlags) check() error {
	switch {
	case f.auditLogSize < 1<<10:
		return fmt.Errorf("--audit-log-size is %d bytes, but must be at least 1 KiB", f.auditLogSize)
	case f.idleTimeout < 0:
		return fmt.Errorf("--idle-timeout is %v, but must be a time such as 30m, or 0 for none", f.idleTimeout)
	case f.http.RateLimit < 0 || math.IsNaN(f.http.RateLimit):
		return fmt.Errorf("--rate-limit is %v, but must be a number of requests a second, or 0 for no limit", f.http.RateLimit)
	}
	return nil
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
