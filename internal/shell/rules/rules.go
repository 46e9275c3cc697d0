// Package rules decides whether a shell command may run, must be approved, or is refused.
//
// It parses a script and checks every command in it, including those that are nested in substitutions
// or passed to programs such as env and xargs. What cannot be known before it runs must be approved.
//
// Rules are not a security boundary; the kernel's confinement is. They see the commands
// that a script spells out, and not what those programs go on to do.
package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Action is what to do with a command. A greater one overrides a lesser.
type Action int

const (
	Run Action = iota
	Ask
	Refuse
)

// Decision is an Action and, unless it is Run, the reason.
type Decision struct {
	Action Action
	Reason string
}

// A Set holds a user's rules. Each is a command prefix, such as "git push".
// [New] makes it and it never changes, so it is safe for concurrent use.
type Set struct{ allow, ask, deny []prefix }

type prefix []string

// New parses rules. With any allow rule, a command that matches no rule is refused.
func New(allow, ask, deny []string) (*Set, error) {
	allowRules, allowErr := parsePrefixes(allow)
	askRules, askErr := parsePrefixes(ask)
	denyRules, denyErr := parsePrefixes(deny)
	if err := cmp.Or(allowErr, askErr, denyErr); err != nil {
		return nil, err
	}
	return &Set{allowRules, askRules, denyRules}, nil
}

// empty reports whether every command may run.
func (s *Set) empty() bool { return len(s.allow)+len(s.ask)+len(s.deny) == 0 }

// Check decides on a script, and on the names of the variables that it is given.
func (s *Set) Check(script string, variables []string) (worst Decision) {
	if s.empty() {
		return worst
	}
	var f finder
	f.script(script)
	for _, name := range variables {
		f.assignment(name)
	}
	for _, c := range f.found {
		if d := s.decide(c); d.Action > worst.Action {
			worst = d
		}
	}
	return worst
}

// CheckOpaque decides on a script in a language that this package cannot read.
func (s *Set) CheckOpaque() Decision {
	if s.empty() {
		return Decision{}
	}
	return s.decide(command{unknown: "it is not written for a POSIX shell"})
}

func (s *Set) decide(c command) Decision {
	if c.unknown != "" {
		return Decision{Ask, "the command rules cannot be checked, because " + c.unknown}
	}
	denied, denyRule := bestMatch(s.deny, c)
	asked, askRule := bestMatch(s.ask, c)
	allowed := slices.ContainsFunc(s.allow, func(p prefix) bool { return p.starts(c) })
	switch {
	case denied == yes:
		return Decision{Refuse, fmt.Sprintf("%.200q matches --deny-command %q", c, denyRule)}
	case asked == yes:
		return Decision{Ask, fmt.Sprintf("%.200q matches --ask-command %q", c, askRule)}
	case len(s.allow) > 0 && !allowed && !slices.Contains(harmless, c.words[0].text):
		return Decision{Refuse, fmt.Sprintf("%.200q matches no --allow-command", c)}
	case denied == maybe:
		return Decision{Ask, fmt.Sprintf("%.200q may turn out to match --deny-command %q", c, denyRule)}
	case asked == maybe:
		return Decision{Ask, fmt.Sprintf("%.200q may turn out to match --ask-command %q", c, askRule)}
	}
	return Decision{}
}

// harmless lists the parts of the shell's language that need no allow rule.
var harmless = []string{":", "[", "cd", "echo", "exit", "false", "pwd", "true"}

// starts reports whether a command begins with the prefix, word for word. Allow rules use this strict match.
func (p prefix) starts(c command) bool {
	return len(c.words) >= len(p) && slices.EqualFunc(p, c.words[:len(p)], func(want string, w word) bool {
		return !w.dynamic && w.text == want
	})
}

// A match says whether a command matches a rule. It is maybe if that depends on a dynamic word.
type match int

const (
	no match = iota
	maybe
	yes
)

func bestMatch(rules []prefix, c command) (best match, rule string) {
	for _, p := range rules {
		if program(p[0]) != program(c.words[0].text) {
			continue
		}
		if m := p[1:].matches(c.words[1:]); m > best {
			best, rule = m, strings.Join(p, " ")
		}
	}
	return best, rule
}

// program returns the name by which rules know a program. It ignores the folder, and also case, as some file systems do.
func program(name string) string { return strings.ToLower(path.Base(name)) }

// matches is the loose match that deny and ask rules use. The rule's options may stand
// anywhere, and the command's other options are passed over, so "git push --force"
// matches "git -C sub push origin --force".
func (p prefix) matches(args []word) match {
	result := yes
	var plain prefix
	for _, want := range p {
		switch {
		case !isOption(want):
			plain = append(plain, want)
		case hasOption(args, want):
		case slices.ContainsFunc(args, isDynamic):
			result = maybe
		default:
			return no
		}
	}
	afterOption := false
	for _, w := range args {
		switch {
		case len(plain) == 0:
		case w.dynamic:
			return maybe
		case w.text == plain[0]:
			plain = plain[1:]
		case !isOption(w.text) && !afterOption: // after an option, it may be that option's value
			return no
		}
		afterOption = isOption(w.text)
	}
	if len(plain) > 0 {
		return no
	}
	return result
}

func isOption(text string) bool { return len(text) > 1 && text[0] == '-' }

// hasOption reports whether the arguments include an option. It finds --force in --force=x, and -rf in -fr or in -r -f.
func hasOption(args []word, want string) bool {
	var letters strings.Builder
	for _, w := range args {
		name, _, _ := strings.Cut(w.text, "=")
		if name == want || w.text == want {
			return true
		}
		if isOption(w.text) && w.text[1] != '-' {
			letters.WriteString(w.text[1:])
		}
	}
	return strings.Trim(want[1:], letters.String()) == ""
}
