package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// Mask stands where a secret was. It is unlike "[REDACTED]", which ordinary files contain.
	Mask = "[REDACTED-SECRET]"
	// shortMask takes its place in a reply that has no room for it.
	shortMask = "⛝"
)

// A detector recognises one kind of secret. Regular expressions are slow to
// compile and to run, so a pattern sees only the lines that hint at a match.
type detector struct {
	hinted  func(text string) bool
	pattern func() *regexp.Regexp // its first group that matches is the secret
	// multiline gives the pattern the whole text instead.
	multiline bool
}

func newDetector(pattern string, hints ...string) detector {
	return detector{
		hinted: func(text string) bool {
			return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(text, hint) })
		},
		pattern: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }),
	}
}

// wellKnown detects what can hardly be anything but a secret, and can therefore be masked in files too.
var wellKnown = []detector{
	newDetector(`(A[KS]IA[0-9A-Z]{16})\b`, "AKIA", "ASIA"),
	newDetector(`(?i)secret_?access_?key\W{1,6}([a-z0-9/+]{40})`, "secret_access_key", "SECRET_ACCESS_KEY", "ecretAccessKey"),
	newDetector(`(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
	newDetector(`(glpat-[\w.-]{20,})`, "glpat-"),
	newDetector(`(?:\b|\\n)(sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,}))`, "sk-"),
	newDetector(`([sr]k_(?:live|test)_[A-Za-z0-9]{16,})`, "k_live_", "k_test_"),
	newDetector(`(xox[abeprs]-[\w-]{10,})`, "xox"),
	newDetector(`hooks\.slack\.com/services/([\w/]{20,})`, "hooks.slack.com"),
	newDetector(`(AIza[\w-]{35})`, "AIza"),
	newDetector(`((?:npm|hf)_[A-Za-z0-9]{34,})`, "npm_", "hf_"),
	newDetector(`(pypi-AgE[\w-]{50,})`, "pypi-AgE"),
	newDetector(`(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})`, ".eyJ"),
	newDetector(`://[^\s/:@"']*:([^\s/"'$%{<][^\s/"']*)@`, "://"), // not a placeholder such as ${PASSWORD}
	newDetector(`[Bb]earer +([\w.~+/-]{20,}=*)`, "earer "),
	privateKeys(), // last, since it takes any long base64 near a key
}

// named detects values whose name says that they are secret. In a file these are mostly code, so only the log masks them.
var named = []detector{
	newDetector(`(?i)(?:authorization|cookie): *(?:(?:bearer|basic|token) +)?([^"'\n]+)`, ":"),
	newDetector(`(?i)`+secretName+`(?:_[a-z_]+)?["']? *[=:] *`+secretValue, "=", ":"),
	newDetector(`(?i)(?:^|\s)--?[\w-]*`+secretName+` +`+secretValue, "-"),
	newDetector(`\s(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)`, "-u"),
	newDetector(`\b(?:(?:mysql|mariadb)\w*\b[^;&|]*? -p|(?:sshpass|docker +login\b[^;&|]*?) +-p *)`+secretValue, " -p"),
}

const (
	secretName  = `(?:pass(?:word|wd|phrase)?|_pwd|secret|token|credentials?|(?:api|access|private|secret)[_-]?key)`
	secretValue = `(?:"([^"]+)"|'([^']+)'|([^\s"';&|]+))`
)

func maskSecrets(text string) string { return mask(text, wellKnown) }

func maskForLog(text string) string { return mask(mask(text, wellKnown), named) }

// mask replaces every secret that the detectors find with [Mask].
func mask(text string, detectors []detector) string {
	for _, d := range detectors {
		if !d.hinted(text) {
			continue
		}
		pieces := strings.Lines(text)
		if d.multiline {
			pieces = slices.Values([]string{text})
		}
		var masked strings.Builder
		masked.Grow(len(text))
		for piece := range pieces {
			d.write(&masked, piece)
		}
		text = masked.String()
	}
	return text
}

// write adds text to masked, without the secrets in it.
func (d detector) write(masked *strings.Builder, text string) {
	done := 0
	if d.hinted(text) {
		for _, match := range d.pattern().FindAllStringSubmatchIndex(text, -1) {
			groups := match[2:]
			for groups[0] < 0 {
				groups = groups[2:]
			}
			masked.WriteString(text[done:groups[0]])
			masked.WriteString(Mask)
			done = groups[1]
		}
	}
	masked.WriteString(text[done:])
}
