package confine

import (
	"cmp"
	"fmt"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// Level is how much the operating system confines a command. A greater level confines more.
// The zero value is no level, so that nothing runs unconfined because a field was left out.
type Level int

const (
	// None filters the environment and ends descendants, and nothing more.
	None = Level(spec.None)
	// Reduced is Landlock and seccomp, for Linux hosts that refuse user namespaces.
	Reduced = Level(spec.Reduced)
	// Full adds namespaces on Linux, and is sandbox-exec on macOS.
	Full = Level(spec.Full)
)

var levelNames = map[Level]string{None: "none", Reduced: "reduced", Full: "full"}

// String returns "none", "reduced" or "full".
func (l Level) String() string { return cmp.Or(levelNames[l], fmt.Sprintf("Level(%d)", int(l))) }

// ParseLevel is the inverse of [Level.String].
func ParseLevel(name string) (Level, error) {
	for level, known := range levelNames {
		if name == known {
			return level, nil
		}
	}
	return 0, fmt.Errorf("unknown confinement level %q: use full, reduced or none", name)
}

// HasNamespaces reports whether commands get their own loopback, /tmp and process list.
func (l Level) HasNamespaces() bool { return spec.Level(l).HasNamespaces() }

// Report says how well this machine can confine commands.
type Report struct {
	Level Level    // the best level that was built and passed its canary
	Cause error    // why no better level was; nil for Full
	Gaps  []string // what Level leaves open here, beyond what Full does everywhere
}

// LevelError is returned when the best level that can be built is less than was asked for.
type LevelError struct{ Report }

func (e *LevelError) Error() string {
	return fmt.Sprintf("the best confinement here is %q: %v", e.Level, e.Cause)
}

// A PolicyError says that a level cannot enforce a part of a policy.
type PolicyError struct {
	Level Level
	// Reason is the kind of rule that cannot be enforced: [sandbox.WrongType] for Policy.Types, [sandbox.Denied]
	// for Policy.Deny, [sandbox.ReadOnly] for a read-only root, or [sandbox.Private] for Policy.Private.
	Reason sandbox.Reason
	what   string
}

func (e *PolicyError) Error() string {
	return fmt.Sprintf("confinement level %q cannot %s", e.Level, e.what)
}

// CheckPolicy returns a [*PolicyError] if the policy asks for something that the level cannot enforce.
// The default denied and protected names are not counted: [Report.Gaps] covers those.
func (l Level) CheckPolicy(policy sandbox.Policy) error {
	cannot := func(reason sandbox.Reason, format string, args ...any) error {
		return &PolicyError{l, reason, fmt.Sprintf(format, args...)}
	}
	if len(policy.Types) > 0 {
		return cannot(sandbox.WrongType, "limit commands to file types")
	}
	if l == Full {
		return nil
	}
	if len(policy.Deny) > 0 {
		return cannot(sandbox.Denied, "hide %q from commands", policy.Deny[0])
	}
	for _, root := range policy.Roots {
		if l == None && root.ReadOnly {
			return cannot(sandbox.ReadOnly, "keep %s read-only", root.Path)
		}
		if l == None || root.ReadOnly {
			continue
		}
		for _, inner := range policy.Roots {
			if inner.ReadOnly && sandbox.Contains(root.Path, inner.Path) {
				return cannot(sandbox.ReadOnly, "keep %s read-only inside the writable %s; leave out one of the two", inner.Path, root.Path)
			}
		}
		for _, private := range policy.Private {
			if sandbox.Contains(root.Path, private) {
				return cannot(sandbox.Private, "hide the server's own %s inside the writable %s; allow a narrower folder, or keep that path elsewhere", private, root.Path)
			}
		}
	}
	return nil
}
