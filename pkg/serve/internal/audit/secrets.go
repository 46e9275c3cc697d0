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

// A form is one way to recognise a secret. Regular expressions are slow to
// compile and to run, so a pattern sees only the lines that hint at a match.
type form struct {
	hinted  func(text string) bool
	pattern func() *regexp.Regexp // its first group that matches is the secret
	// multiline gives the pattern the whole text instead.
	multiline bool
}

func newForm(pattern string, hints ...string) form {
	return form{
		hinted: func(text string) bool {
			return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(text, hint) })
		},
		pattern: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }),
	}
}

// wellKnown are the forms that can hardly be anything but a secret, so that they can be masked in files.
var wellKnown = []form{
	newForm(`(A[KS]IA[0-9A-Z]{16})\b`, "AKIA", "ASIA"),
	newForm(`(?i)secret_?access_?key\W{1,6}([a-z0-9/+]{40})`, "secret_access_key", "SECRET_ACCESS_KEY", "ecretAccessKey"),
	newForm(`(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
	newForm(`(glpat-[\w.-]{20,})`, "glpat-"),
	newForm(`(?:\b|\\n)(sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,}))`, "sk-"),
	newForm(`([sr]k_(?:live|test)_[A-Za-z0-9]{16,})`, "k_live_", "k_test_"),
	newForm(`(xox[abeprs]-[\w-]{10,})`, "xox"),
	newForm(`hooks\.slack\.com/services/([\w/]{20,})`, "hooks.slack.com"),
	newForm(`(AIza[\w-]{35})`, "AIza"),
	newForm(`((?:npm|hf)_[A-Za-z0-9]{34,})`, "npm_", "hf_"),
	newForm(`(pypi-AgE[\w-]{50,})`, "pypi-AgE"),
	newForm(`(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})`, ".eyJ"),
	newForm(`://[^\s/:@"']*:([^\s/"'$%{<][^\s/"']*)@`, "://"), // not a placeholder such as ${PASSWORD}
	newForm(`[Bb]earer +([\w.~+/-]{20,}=*)`, "earer "),
	privateKeys(), // last, since it takes any long base64 near a key
}

// named are values whose name gives them away. In a file they are mostly code, so only the log masks them.
var named = []form{
	newForm(`(?i)(?:authorization|cookie): *(?:(?:bearer|basic|token) +)?([^"'\n]+)`, ":"),
	newForm(`(?i)`+secretName+`(?:_[a-z_]+)?["']? *[=:] *`+secretValue, "=", ":"),
	newForm(`(?i)(?:^|\s)--?[\w-]*`+secretName+` +`+secretValue, "-"),
	newForm(`\s(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)`, "-u"),
	newForm(`\b(?:(?:mysql|mariadb)\w*\b[^;&|]*? -p|(?:sshpass|docker +login\b[^;&|]*?) +-p *)`+secretValue, " -p"),
}

const (
	secretName  = `(?:pass(?:word|wd|phrase)?|_pwd|secret|token|credentials?|(?:api|access|private|secret)[_-]?key)`
	secretValue = `(?:"([^"]+)"|'([^']+)'|([^\s"';&|]+))`
)

func maskSecrets(text string) string { return mask(text, wellKnown) }

func maskForLog(text string) string { return mask(mask(text, wellKnown), named) }

func mask(text string, forms []form) string {
	for i := range forms {
		f := &forms[i]
		if !f.hinted(text) {
			continue
		}
		var masked strings.Builder
		if f.multiline {
			f.write(&masked, text)
		} else {
			masked.Grow(len(text))
			for line := range strings.Lines(text) {
				f.write(&masked, line)
			}
		}
		text = masked.String()
	}
	return text
}

func (f *form) write(masked *strings.Builder, text string) {
	done := 0
	if f.hinted(text) {
		for _, match := range f.pattern().FindAllStringSubmatchIndex(text, -1) {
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
