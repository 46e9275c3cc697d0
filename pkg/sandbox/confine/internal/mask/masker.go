// Package mask decides which names inside the roots are hidden from commands or kept read-only,
// and keeps a back end's restrictions in step with the files.
//
// A scanner (scanner.go) keeps the set of denied and protected names. Before each command, the [Masker]
// takes in what has changed (masker.go), asks git which denied names it tracks (denied.go, index.go),
// and sends the restrictions that follow (restrictions.go). While commands run it restricts replaced
// files again, and undoes the one change that no mount can prevent (commondir.go).
package mask

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/backend"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/toolchain"
)

const (
	// resendAfter is the age at which restrictions are sent again although the scanner has seen no change.
	// Some restricted paths lie outside the roots, where it would not see one.
	resendAfter = 5 * time.Second
	// batchDelay lets the changes of a busy build gather.
	batchDelay    = 2 * time.Millisecond
	maxNotes      = 10
	maxNotedPaths = 6
)

// A status is what has been decided about a name that the scanner has found.
type status int

const (
	pending      status = iota + 1 // denied and new; git is asked when the next command starts
	tracked                        // denied, but visible because git tracks it; read-only if it is protected too
	commandOwned                   // protected, but writable because a command made it
	enforced                       // masked if it is denied, and read-only if it is protected
)

// Note is the Note of package confine.
type Note struct {
	Text   string
	Masked bool
}

// A Masker starts a jail's commands, each only once the restrictions for the files as they are have been sent.
// [Scan] makes it, [Masker.Attach] readies it, and [Masker.Close] ends it. After Attach it is safe for concurrent use.
type Masker struct {
	box         *sandbox.Sandbox
	roots       []string
	backend     backend.Backend
	spec        spec.Spec
	cache       *toolchain.Cache
	maskedNames maskedNames

	mu           sync.Mutex
	scanner      *scanner
	statuses     map[string]status
	indexes      map[string]indexFile // by the top of the work tree
	gitDirs      []gitDir
	running      []*process.Process // as of the last review
	notes        []Note
	restrictions []spec.Restriction // as last sent
	sentAt       time.Time
	ignored      []string // the masked paths that git has been told to pass over
	needsReview  bool     // the scanner has seen a change since the last review
	needsGit     bool     // some status is pending
	needsSend    bool     // the back end's restrictions are out of date
}

// Scan returns a Masker that reads the roots in the background, while the back end is built.
// It takes no more inotify watches once the process's jails have maxWatches between them.
func Scan(box *sandbox.Sandbox, maxWatches int) *Masker {
	return &Masker{
		box: box, roots: toolchain.RootPaths(box), scanner: startScanner(box, maxWatches),
		statuses: map[string]status{}, indexes: map[string]indexFile{},
	}
}

// Attach gives the Masker the back end to restrict, the cache that holds git's
// settings, and the file in which to remember the names that it has masked.
func (m *Masker) Attach(b backend.Backend, s spec.Spec, cache *toolchain.Cache, maskedNamesFile string) {
	m.backend = b
	m.spec = s
	m.cache = cache
	m.maskedNames = maskedNames(maskedNamesFile)
	go m.followChanges()
}

// Run brings the restrictions up to date and starts a command.
func (m *Masker) Run(c process.Command) (*process.Process, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.scanner.closed.Load() {
		return nil, process.ErrBroken
	}
	<-m.scanner.ready
	m.review()
	if m.scanner.err != nil {
		return nil, fmt.Errorf("cannot search for denied names: %w", m.scanner.err)
	}
	if err := m.decideDenied(); err != nil {
		return nil, err
	}
	m.needsSend = m.needsSend || time.Since(m.sentAt) > resendAfter
	if err := m.sendRestrictions(); err != nil {
		return nil, err
	}
	p, err := m.backend.Run(c)
	if err != nil {
		return nil, err
	}
	m.running = append(m.running, p)
	go func() {
		<-p.Gone
		m.mu.Lock()
		defer m.mu.Unlock()
		if slices.Contains(m.running, p) {
			m.review()
		}
	}()
	return p, nil
}

// followChanges acts on changes as they happen, for the sake of commands that are already running.
func (m *Masker) followChanges() {
	<-m.scanner.ready
	for m.scanner.notifier.wait() {
		m.mu.Lock()
		if !m.scanner.closed.Load() {
			m.scanner.update()
			m.takeChanges()
			if len(m.running) > 0 {
				if err := m.sendRestrictions(); err != nil {
					m.stopAll(err.Error())
				}
			}
		}
		m.mu.Unlock()
		time.Sleep(batchDelay)
	}
}

func (m *Masker) stopAll(cause string) {
	for _, p := range m.running {
		p.Stop(cause)
	}
}

func (m *Masker) takeChanges() {
	if m.scanner.changed {
		m.scanner.changed = false
		m.needsReview = true
		m.needsSend = true
		m.disableNewCommondirs()
	}
}

// review gives each new name a status, by who made it: a command if one was running, else the user.
// The user's protected names become read-only. A command's are reported and left to it, or
// it could not go on to configure or remove a repository that it has made.
func (m *Masker) review() {
	if m.scanner.closed.Load() {
		return
	}
	// This comes before the scan, so that all that a command did is seen before it stops counting as running.
	stillRunning := slices.DeleteFunc(slices.Clone(m.running), (*process.Process).IsGone)
	m.scanner.update()
	m.scanner.poll()
	m.takeChanges()
	byCommand := len(m.running) > 0
	m.running = stillRunning
	if !m.needsReview {
		return
	}
	m.needsReview = false
	m.needsSend = true
	maps.DeleteFunc(m.statuses, func(path string, _ status) bool { return m.scanner.found[path] == nil })
	var protected, denied []string
	for path, refusal := range m.scanner.found {
		switch {
		case m.statuses[path] != 0:
		case refusal.Reason != sandbox.Protected:
			m.statuses[path] = pending
			m.needsGit = true
			denied = append(denied, path)
		case byCommand && !m.inUsersGitDir(path):
			m.statuses[path] = commandOwned
			protected = append(protected, path)
		default:
			m.statuses[path] = enforced
			protected = append(protected, path)
		}
	}
	if byCommand && len(protected) > 0 {
		m.note(false, "Protected names were created: %s. Programs outside the sandbox may run or obey them, so the user should know what they hold.", listSome(protected))
	}
	if byCommand && m.spec.Level == spec.Full {
		denied = slices.DeleteFunc(denied, m.askGit(denied).has)
		if len(denied) > 0 {
			m.note(true, "Denied names were created: %s. Later commands cannot read, add or remove them.", listSome(denied))
		}
	}
}

func listSome(paths []string) string {
	slices.Sort(paths)
	if len(paths) > maxNotedPaths {
		return fmt.Sprintf("%q and %d more", paths[:maxNotedPaths], len(paths)-maxNotedPaths)
	}
	return fmt.Sprintf("%q", paths)
}

func (m *Masker) note(masked bool, format string, args ...any) {
	note := Note{fmt.Sprintf(format, args...), masked}
	if len(m.notes) < maxNotes && !slices.Contains(m.notes, note) {
		m.notes = append(m.notes, note)
	}
}

// TakeNotes returns the notes that have not been taken yet.
func (m *Masker) TakeNotes() []Note {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.running) > 0 {
		m.review()
	}
	notes := m.notes
	m.notes = nil
	return notes
}

// Close takes a last look at what commands have done, so it comes after the back end's. It needs no Attach.
func (m *Masker) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.running) > 0 {
		m.review()
	}
	m.forgetGitDirs()
	m.scanner.close()
}
