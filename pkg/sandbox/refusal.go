package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// A Reason is the part of the policy that refused an operation.
type Reason int

const (
	Outside   Reason = iota + 1 // not below any root
	ReadOnly                    // below a read-only root
	Secret                      // hidden by default; Policy.Allow lifts it
	Denied                      // hidden by Policy.Deny
	Private                     // hidden by Policy.Private
	Protected                   // read-only by name; Policy.Allow lifts it
	WrongType                   // not among Policy.Types
	TooLarge                    // past Policy.MaxFileSize
	Anchored                    // a root, or a folder whose name a rule depends on, cannot be moved or removed
)

// A Refusal is the error for an operation that the policy forbids.
// It matches [fs.ErrPermission].
type Refusal struct {
	Reason Reason
	Path   string
	// Rule is the glob, root, list of types or limit that refused.
	Rule   string
	advice func(*Refusal) string
}

var refusalFormats = [...]string{
	Outside:   "Access denied - path outside allowed directories: %s not in %s.",
	ReadOnly:  "Access denied - %s is in the read-only folder %s.",
	Secret:    "Access denied - %s is hidden because %s usually holds secrets.",
	Denied:    "Access denied - %s is hidden by the rule %s.",
	Private:   "Access denied - %s is one of the server's own files (%s).",
	Protected: "Access denied - %s is read-only because other programs run or obey %s.",
	WrongType: "Access denied - %s is not of an allowed type (%s).",
	TooLarge:  "%s is too large to handle whole: %s.",
	Anchored:  "Access denied - %s cannot be moved or removed because the policy depends on where %s is.",
}

// Error says which rule refused which path, and ends with what [Policy.Advice] gives.
func (r *Refusal) Error() string {
	message := fmt.Sprintf(refusalFormats[r.Reason], r.Path, r.Rule)
	if r.advice != nil {
		message = strings.TrimSpace(message + " " + r.advice(r))
	}
	return message
}

// Unwrap returns [fs.ErrPermission].
func (r *Refusal) Unwrap() error { return fs.ErrPermission }

func (s *Sandbox) refuse(reason Reason, path, rule string) error {
	return &Refusal{Reason: reason, Path: path, Rule: rule, advice: s.policy.Advice}
}

func (s *Sandbox) refuseOutside(path string) error {
	return s.refuse(Outside, path, strings.Join(mapped(s.roots, func(r *root) string { return r.Path }), ", "))
}

// These errors come wrapped in an [fs.PathError].
var (
	ErrIsDir      = errors.New("is a folder")
	ErrNotDir     = errors.New("is not a folder")
	ErrNotRegular = errors.New("is a pipe, socket, device or link, not a regular file")
)

// pathError wraps an error in an [fs.PathError], in place of any that it has.
func pathError(op, path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}
