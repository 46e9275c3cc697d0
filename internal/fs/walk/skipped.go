package walk

import (
	"errors"
	"io/fs"
	"syscall"
)

// A Reason is why something was left out. The walk itself gives the first five; visitors give the rest.
type Reason int

const (
	Ignored    Reason = iota // by .gitignore or info/exclude
	Git                      // a repository's own folder
	Hidden                   // by the sandbox's policy; these are never named
	Unreadable               // the system refused
	Failed                   // the system failed, as when it is out of descriptors
	Link
	Special // a pipe, socket or device
	Binary
	NotUTF8 // in an encoding that was not named, on which its matches depend
	reasons
)

// Skipped says what a walk left out, for each [Reason]. The zero value is empty.
type Skipped [reasons]Group

// A Group is what was left out for one reason.
type Group struct {
	Count    int
	Examples []string // the first few paths
}

const maxExamples = 3

// Add counts a path as left out.
func (s *Skipped) Add(reason Reason, path string) {
	group := &s[reason]
	group.Count++
	if len(group.Examples) < maxExamples {
		group.Examples = append(group.Examples, path)
	}
}

// Merge counts what another walk left out, and puts prefix before its paths.
func (s *Skipped) Merge(other *Skipped, prefix string) {
	for reason, group := range other {
		for _, path := range group.Examples {
			s.Add(Reason(reason), prefix+path)
		}
		s[reason].Count += group.Count - len(group.Examples)
	}
}

// AddFailure counts a path that could not be read, unless it has only been deleted since it was listed.
func (s *Skipped) AddFailure(path string, err error) {
	if isFault(err) {
		s.Add(Failed, path)
	} else if !errors.Is(err, fs.ErrNotExist) {
		s.Add(Unreadable, path)
	}
}

// isFault reports whether err is a failure of the system, which may be gone at the next try.
func isFault(err error) bool {
	return errors.As(err, new(syscall.Errno)) && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission)
}
