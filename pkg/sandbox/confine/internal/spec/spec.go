// Package spec describes one jail in plain data: what its commands are granted, and what is taken back.
// The other packages fill a [Spec] in, send it to the helper process and enforce it.
package spec

import (
	"errors"
	"runtime"
	"slices"
	"syscall"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Level is the Level of package confine, which documents it.
type Level int

const (
	None Level = iota + 1
	Reduced
	Full
)

// HasNamespaces reports whether the level is built from Linux namespaces.
func (l Level) HasNamespaces() bool { return l == Full && runtime.GOOS == "linux" }

// A Spec is all that a back end knows of the policy. It does not change once the back end has started.
type Spec struct {
	Level        Level
	Network      bool
	Grants       []Grant // sorted by At, so outer ones come first
	Links        []Link
	Secrets      []string // paths inside grants that stay unreadable
	Home         string
	Temp         string // stands in for /tmp where there is no private one
	MaxProcesses int
	LandlockCap  int // if not 0, no later Landlock ABI is used, as on an older kernel
}

// A Grant is a file or folder that commands may use.
type Grant struct {
	Path  string // has no symlink in it
	At    string // where commands see it; differs from Path only with a mount namespace
	Write bool
	Own   bool // made for this jail, rather than part of the policy
}

// A Link is another spelling of a granted path, such as /bin for /usr/bin.
type Link struct{ Path, Target string }

// A Restriction takes something back from a grant. Unlike grants, restrictions change as files come and go.
type Restriction struct {
	Path string
	Kind Kind
}

// Kind is what a [Restriction] forbids. Each of the first three includes those before it.
type Kind int

const (
	Pinned   Kind = iota + 1 // the path cannot be moved or removed
	ReadOnly                 // nor changed
	Masked                   // nor read
	Absent                   // the path does not exist, and must not be created
	Unmasked                 // the path was masked, and is no longer
)

// GrantFor returns the innermost grant through which commands see path.
func (s *Spec) GrantFor(path string) (found Grant, ok bool) {
	for _, grant := range s.Grants {
		if sandbox.Contains(grant.At, path) && len(grant.At) > len(found.At) {
			found, ok = grant, true
		}
	}
	return found, ok
}

// Shows reports whether some grant covers path.
func (s *Spec) Shows(path string) bool {
	_, ok := s.GrantFor(path)
	return ok
}

// GrantOwn grants a folder made for the jail, and returns where commands see it.
// With namespaces that is /run/name, since the folder's own place is hidden.
func (s *Spec) GrantOwn(path, name string) string {
	at := path
	if s.Level.HasNamespaces() {
		at = "/run/" + name
	}
	s.Grants = append(s.Grants, Grant{Path: path, At: at, Write: true, Own: true})
	return at
}

// MaskSecrets returns a mask for each of the secrets, and of the other paths, that a grant shows.
func (s *Spec) MaskSecrets(others ...string) (masks []Restriction) {
	for _, path := range slices.Concat(s.Secrets, others) {
		if s.Shows(path) {
			masks = append(masks, Restriction{path, Masked})
		}
	}
	return masks
}

// WithinAny reports whether path is one of the folders, or lies below one.
func WithinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return sandbox.Contains(dir, path) })
}

// IsShortage reports whether the system ran out of memory, processes or descriptors.
// Such a failure says nothing of what the machine can enforce, or of what a folder holds.
func IsShortage(err error) bool {
	return IsErrno(err, syscall.ENOMEM, syscall.EAGAIN, syscall.EMFILE, syscall.ENFILE)
}

// IsErrno reports whether err wraps one of the system's error numbers.
func IsErrno(err error, numbers ...syscall.Errno) bool {
	return slices.ContainsFunc(numbers, func(number syscall.Errno) bool { return errors.Is(err, number) })
}
