package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// decideDenied masks each denied name unless git tracks it. Masking a tracked
// file would hide nothing, since git can show it, and would break git add and checkout.
func (w *warden) decideDenied() error {
	for outdated := w.git.outdated(); w.undecided || len(outdated) > 0; outdated = nil {
		w.undecided, w.stale = false, true
		var paths []string
		for path, refusal := range w.survey.found {
			if refusal.Reason != sandbox.Protected && (w.verdicts[path] <= announced || len(outdated) > 0 && outdated[repositoryOf(path)]) {
				paths = append(paths, path)
			}
		}
		tracked := w.git.tracked(paths)
		var failed error
		for _, path := range paths {
			if err := w.decide(path, tracked); err != nil {
				w.verdicts[path], w.undecided, failed = announced, true, err
			}
		}
		if failed != nil {
			return failed
		}
	}
	return nil
}

func (w *warden) decide(path string, tracked index) error {
	refusal, before := w.survey.found[path], w.verdicts[path]
	info, err := os.Lstat(path)
	// By root and last name, since a command can move the folders between.
	root := w.git.roots[slices.IndexFunc(w.git.roots, func(root string) bool { return sandbox.Contains(root, path) })]
	key := fmt.Sprintf("%q\n", filepath.Join(root, filepath.Base(refusal.Path)))
	switch {
	case err != nil || !tracked.has(path) || refusal.Reason == sandbox.Private:
		if w.verdicts[path] = guarded; (before == open || before == commands) && w.jail.layout.Level == Full {
			w.tell(true, "Git no longer tracks %q, so commands cannot read, add or remove it.", path)
		}
		return w.masked.add(key)
	case before == open || before == commands:
	case before == guarded:
		// A running command could put another file there between the check and the lifting.
		if len(w.running) == 0 && holdsObject(path, tracked[path]) {
			w.verdicts[path] = open
			return w.jail.launcher.guard([]guard{{path, lifted}})
		}
	case info.IsDir():
		w.survey.enter(path)
		w.verdicts[path], w.undecided = open, true
	case w.masked.has(key) && !holdsObject(path, tracked[path]) && info.Mode().IsRegular():
		w.verdicts[path] = guarded
	default:
		w.verdicts[path] = open
	}
	return nil
}

// maskedNames is a file of the names that have ever been masked, one quoted a line.
// A command can put any path in git's index. So a file with one of these names counts
// as tracked only if the index has its content, which a command that cannot read it cannot arrange.
type maskedNames string

func (m maskedNames) has(line string) bool {
	content, _ := os.ReadFile(string(m))
	return strings.Contains("\n"+string(content), "\n"+line)
}

func (m maskedNames) add(line string) error {
	if m.has(line) {
		return nil
	}
	file, err := os.OpenFile(string(m), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(line)
	return err
}
