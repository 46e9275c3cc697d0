package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// DefaultMaxFileSize bounds whole-file work when a [Policy] sets no limit.
const DefaultMaxFileSize = 64 << 20

// A Root is a folder that may be used, with everything below it.
type Root struct {
	Path     string
	ReadOnly bool
}

// A Policy says what may be read and changed.
//
// Deny, Protect and Allow hold doublestar globs, compared without regard to
// case or [LookAlike] characters. A glob that starts with / or ~/ names one place, and in Deny also that
// place below each root; any other matches at every depth.
// A glob that matches a folder covers all that is in it.
type Policy struct {
	// Roots are the allowed folders. Relative paths start at the first.
	// Where roots are nested, the innermost decides whether a path is read-only.
	Roots []Root
	// Deny hides names, on top of the well-known secrets that are hidden by default.
	Deny []string
	// Protect makes names read-only, on top of the default: files that other programs later run.
	Protect []string
	// Allow lifts a default or a Protect rule. It never lifts Deny or Private.
	Allow []string
	// Private lists the paths of the program's own files, which are always hidden.
	Private []string
	// Types, if not empty, lists the only extensions or whole names that files may have.
	Types []string
	// MaxFileSize bounds whole-file work, in bytes.
	MaxFileSize int64
	// Advice, if set, returns a sentence that ends a refusal's message, such as the setting that lifts it.
	Advice func(*Refusal) string
}

// Validate reports a malformed glob, type or size, for a program that learns its roots later. [New] does so too.
func (p Policy) Validate() error {
	if p.MaxFileSize < 0 {
		return fmt.Errorf("the limit on a file's size is %d, but must not be negative", p.MaxFileSize)
	}
	for _, text := range p.Types {
		if folded := foldType(text); folded == "" || strings.ContainsAny(folded, `/\*`) {
			return fmt.Errorf("%q is not a type of file; write an extension or a whole name, such as md or Makefile", text)
		}
	}
	_, err := parseRules(slices.Concat(p.Deny, p.Allow, p.Protect))
	return err
}

// foldType reduces "*.MD", ".md" and "md" to one form.
func foldType(text string) string { return fold(strings.TrimLeft(strings.TrimSpace(text), "*.")) }

var errNoRoots = errors.New("no folders are allowed")

// A Sandbox enforces a [Policy]. Make one with [New]; the zero value allows nothing. It never changes, is safe
// for concurrent use, and holds nothing open, so it needs no closing.
type Sandbox struct {
	policy               Policy
	roots                []*root
	nested               bool // some root lies inside another
	deny, allow, private rules
	protected            func() rules // built on the first write, since it follows links in the home folder
	linkTargets          func() rules // what links with hidden names lead to, found on first use
	home                 string       // real; empty if there is none
}

// New returns a sandbox for the policy. Every root must be an existing folder.
func New(policy Policy) (*Sandbox, error) {
	if len(policy.Roots) == 0 {
		return nil, errNoRoots
	}
	if err := policy.Validate(); err != nil {
		return nil, err
	}
	policy.MaxFileSize = cmp.Or(policy.MaxFileSize, DefaultMaxFileSize)
	policy.Types = mapped(policy.Types, foldType)
	policy.Private = mapped(policy.Private, realPath)

	deny, _ := parseRules(policy.Deny) // Validate has checked all three
	allow, _ := parseRules(policy.Allow)
	protect, _ := parseRules(policy.Protect)
	s := &Sandbox{policy: policy, deny: deny, allow: allow, private: mapped(policy.Private, literalRule)}
	if home, err := os.UserHomeDir(); err == nil {
		s.home = realPath(home)
	}
	s.protected = sync.OnceValue(func() rules { return append(protect, defaultProtected(s.home)...) })
	s.linkTargets = sync.OnceValue(s.findLinkTargets)
	for _, given := range policy.Roots {
		if err := s.addRoot(given); err != nil {
			return nil, err
		}
	}
	// In a .gitignore, /secrets starts at the top of the project. Whoever writes that here must not be left exposed.
	for _, text := range policy.Deny {
		for _, r := range s.roots {
			if strings.HasPrefix(text, "/") {
				s.deny = append(s.deny, newRule(text, strings.TrimSuffix(QuoteGlob(r.Path), "/")+trimGlob(text)))
			}
		}
	}
	return s, nil
}

// Policy returns a copy of the sandbox's policy, from which to build a wider or narrower one.
func (s *Sandbox) Policy() Policy {
	p := s.policy
	p.Roots = s.Roots()
	for _, list := range []*[]string{&p.Deny, &p.Protect, &p.Allow, &p.Private, &p.Types} {
		*list = slices.Clone(*list)
	}
	return p
}

// Roots returns the allowed folders, by their real paths, in the policy's order.
func (s *Sandbox) Roots() []Root {
	return mapped(s.roots, func(r *root) Root { return r.Root })
}

// Private returns the real paths of [Policy.Private].
func (s *Sandbox) Private() []string { return slices.Clone(s.policy.Private) }

// MaxFileSize returns the bound on whole-file work.
func (s *Sandbox) MaxFileSize() int64 { return s.policy.MaxFileSize }

// CheckSize refuses a size that is past the bound on whole-file work.
func (s *Sandbox) CheckSize(path string, size int64) error {
	if size > s.policy.MaxFileSize {
		return s.refuse(TooLarge, path, fmt.Sprintf("%d bytes, and the limit is %d", size, s.policy.MaxFileSize))
	}
	return nil
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
