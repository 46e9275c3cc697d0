package mask

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/platform/gitdir"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// decideDenied masks each denied name unless git tracks it. Masking a tracked
// file would hide nothing, since git can show it, and would break git add and checkout.
// It asks about new names, and again about all in a work tree whose index has changed.
func (m *Masker) decideDenied() (failure error) {
	changed := m.takeChangedIndexes()
	// Deciding on a folder can bring the names in it, which take another round.
	for failure == nil && (m.needsGit || len(changed) > 0) {
		m.needsGit = false
		m.needsSend = true
		var paths []string
		for path, refusal := range m.scanner.found {
			if refusal.Reason != sandbox.Protected && (m.statuses[path] <= pending || len(changed) > 0 && changed[gitdir.WorkTreeAbove(path)]) {
				paths = append(paths, path)
			}
		}
		changed = nil
		entries := m.askGit(paths)
		for _, path := range paths {
			if err := m.decide(path, entries); err != nil {
				m.statuses[path] = pending
				m.needsGit = true
				failure = err
			}
		}
	}
	return failure
}

// decide gives one denied name its status.
func (m *Masker) decide(path string, entries index) error {
	refusal := m.scanner.found[path]
	wasVisible := m.statuses[path] == tracked || m.statuses[path] == commandOwned
	info, err := os.Lstat(path)
	// A name is remembered by its root and its last part, since a command can move the folders between.
	root := m.roots[slices.IndexFunc(m.roots, func(root string) bool { return sandbox.Contains(root, path) })]
	line := fmt.Sprintf("%q\n", filepath.Join(root, filepath.Base(refusal.Path)))
	switch {
	case err != nil || !entries.has(path) || refusal.Reason == sandbox.Private:
		m.statuses[path] = enforced
		if wasVisible && m.spec.Level == spec.Full {
			m.note(true, "Git no longer tracks %q, so commands cannot read, add or remove it.", path)
		}
		return m.maskedNames.add(line)
	case wasVisible:
	case m.statuses[path] == enforced:
		// A running command could put another file there between the check and the unmasking.
		if len(m.running) == 0 && holdsObject(path, entries[path]) {
			m.statuses[path] = tracked
			return m.backend.Restrict([]spec.Restriction{{Path: path, Kind: spec.Unmasked}})
		}
	case info.IsDir():
		// Git tracks something in this folder, so its entries are judged one by one.
		m.scanner.entered[path] = true
		m.scanner.scan(path)
		m.statuses[path] = tracked
		m.needsGit = true
	case m.maskedNames.has(line) && !holdsObject(path, entries[path]) && info.Mode().IsRegular():
		m.statuses[path] = enforced
	default:
		m.statuses[path] = tracked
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
