package confine

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

const (
	// guardLife is how long guards are trusted with no word of a change. Some lie outside the survey.
	guardLife = 5 * time.Second
	// batching gathers the changes of a busy build.
	batching = 2 * time.Millisecond
	maxNews  = 10
)

// verdict is what becomes of a name that the survey has found.
type verdict int

const (
	announced verdict = iota + 1 // denied and new; git is asked when the next command starts
	open                         // denied, but tracked by git
	commands                     // protected, but made by a command
	guarded
)

// warden decides what to guard, and keeps the helper's guards in step with the files.
type warden struct {
	jail   *Jail
	git    *hostGit
	masked maskedNames

	mu           sync.Mutex
	survey       *survey // nil once closed
	verdicts     map[string]verdict
	guards       []guard
	unreviewed   bool // the survey has changed since the last review
	undecided    bool // some verdict is announced
	stale        bool // the helper's guards are out of date
	guardedAt    time.Time
	excluded     []string
	repositories []repository
	running      []*Process
	news         []Note
}

func newWarden(j *Jail, s *survey, maskedFile string) *warden {
	w := &warden{
		jail: j, survey: s, masked: maskedNames(maskedFile), verdicts: map[string]verdict{},
		git: &hostGit{cache: j.cache, indexes: map[string]*indexFile{}},
	}
	for _, root := range j.box.Roots() {
		w.git.roots = append(w.git.roots, root.Path)
	}
	go w.follow(s)
	return w
}

func (w *warden) run(c Command) (*Process, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.survey == nil {
		return nil, ErrBroken
	}
	<-w.survey.ready
	w.review()
	if err := w.survey.err; err != nil {
		return nil, fmt.Errorf("cannot search for denied names: %w", err)
	}
	if err := w.decideDenied(); err != nil {
		return nil, err
	}
	w.stale = w.stale || time.Since(w.guardedAt) > guardLife
	if err := w.guard(); err != nil {
		return nil, err
	}
	p, err := w.jail.launcher.run(c)
	if err != nil {
		return nil, err
	}
	w.running = append(w.running, p)
	go func() {
		<-p.Gone()
		w.mu.Lock()
		defer w.mu.Unlock()
		if slices.Contains(w.running, p) {
			w.review()
		}
	}()
	return p, nil
}

// follow acts on changes as they happen, for the sake of commands that are already running.
func (w *warden) follow(s *survey) {
	for <-s.ready; s.notifier.wait(); time.Sleep(batching) {
		w.mu.Lock()
		if w.survey != nil {
			w.survey.update()
			w.noteChanges()
			if len(w.running) > 0 {
				if err := w.guard(); err != nil {
					w.stopAll(err.Error())
				}
			}
		}
		w.mu.Unlock()
	}
}

func (w *warden) stopAll(cause string) {
	for _, p := range w.running {
		p.stop(cause)
	}
}

func (w *warden) noteChanges() {
	if w.survey.changed {
		w.survey.changed, w.unreviewed, w.stale = false, true, true
		w.undoRedirects()
	}
}

// review settles who made each new name: a command if one was running, else the user.
// The user's protected names are guarded. A command's are reported and left to it, or
// it could not go on to configure or remove a repository that it has made.
func (w *warden) review() {
	if w.survey == nil {
		return
	}
	still := slices.DeleteFunc(slices.Clone(w.running), (*Process).isGone)
	w.survey.update()
	w.survey.poll()
	w.noteChanges()
	byCommand := len(w.running) > 0
	w.running = still
	if !w.unreviewed {
		return
	}
	w.unreviewed, w.stale = false, true
	maps.DeleteFunc(w.verdicts, func(path string, _ verdict) bool { return w.survey.found[path] == nil })
	var created, denied []string
	for path, refusal := range w.survey.found {
		switch {
		case w.verdicts[path] != 0:
		case refusal.Reason != sandbox.Protected:
			w.verdicts[path], w.undecided, denied = announced, true, append(denied, path)
		case byCommand:
			if w.verdicts[path], created = commands, append(created, path); w.inRepository(path) {
				w.verdicts[path] = guarded
			}
		default:
			w.verdicts[path] = guarded
		}
	}
	if len(created) > 0 {
		w.tell(false, "Protected names were created: %s. Programs outside the sandbox may run or obey them, so the user should know what they hold.", sample(created))
	}
	if !byCommand || w.jail.layout.Level != Full {
		return
	}
	tracked := w.git.tracked(denied)
	if denied = slices.DeleteFunc(denied, tracked.has); len(denied) > 0 {
		w.tell(true, "Denied names were created: %s. Later commands cannot read, add or remove them.", sample(denied))
	}
}

func sample(paths []string) string {
	slices.Sort(paths)
	const most = 6
	if len(paths) > most {
		return fmt.Sprintf("%q and %d more", paths[:most], len(paths)-most)
	}
	return fmt.Sprintf("%q", paths)
}

func (w *warden) tell(masked bool, format string, args ...any) {
	if text := (Note{fmt.Sprintf(format, args...), masked}); len(w.news) < maxNews && !slices.Contains(w.news, text) {
		w.news = append(w.news, text)
	}
}

func (w *warden) takeNews() (news []Note) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.running) > 0 {
		w.review()
	}
	news, w.news = w.news, nil
	return news
}

func (w *warden) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.running) > 0 {
		w.review()
	}
	w.forgetRepositories()
	w.survey.close()
	w.survey = nil
}
