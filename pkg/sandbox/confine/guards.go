package confine

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// guard sends the helper its guards, if they may have changed or come loose.
func (w *warden) guard() error {
	if !w.stale {
		return nil
	}
	if len(w.running) == 0 {
		w.forgetRepositories()
	}
	guards := secretGuards(w.jail.layout)
	for _, root := range w.git.roots {
		guards = w.appendPins(guards, root)
	}
	var denied []string
	for path, v := range w.verdicts {
		refusal := w.survey.found[path]
		switch {
		case v == commands || refusal == nil:
			continue
		case v == guarded && refusal.Reason != sandbox.Protected:
			guards, denied = append(guards, guard{path, masked}), append(denied, path)
		case w.protection(path) != nil:
			guards = w.appendProtected(guards, path)
		default:
			continue
		}
		guards = w.appendPins(guards, path)
	}
	slices.SortFunc(guards, func(a, b guard) int { return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind)) })
	w.guards = slices.Compact(guards)
	if slices.Sort(denied); w.guardedAt.IsZero() || !slices.Equal(denied, w.excluded) {
		if err := w.git.exclude(denied); err != nil {
			return err
		}
		w.excluded = denied
	}
	if err := w.jail.launcher.guard(w.guards); err != nil {
		return err
	}
	w.guardedAt, w.stale = time.Now(), false
	return nil
}

// protection returns the rule that keeps a found name read-only while it is visible, or nil.
func (w *warden) protection(path string) *sandbox.Refusal {
	refusal := w.survey.found[path]
	if refusal != nil && refusal.Reason != sandbox.Protected {
		refusal, _ = errors.AsType[*sandbox.Refusal](w.jail.box.CheckProtected(path))
	}
	if refusal == nil || refusal.Reason != sandbox.Protected {
		return nil
	}
	return refusal
}

func (w *warden) appendProtected(guards []guard, path string) []guard {
	guards = append(guards, guard{path, readOnly})
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path && withinAny(target, w.git.roots) {
		guards = append(guards, guard{target, readOnly})
	}
	commondir := filepath.Join(filepath.Dir(path), "commondir")
	if filepath.Base(path) == "config" && w.survey.found[commondir] == nil && w.survey.judge(commondir, 0) != nil {
		guards = append(guards, guard{commondir, absent})
		w.addRepository(path)
	}
	return guards
}

// appendPins holds in place each folder above path whose name a rule depends on, such as .git.
// A mount moves with its folder, but macOS guards paths, so there every folder above is held.
func (w *warden) appendPins(guards []guard, path string) []guard {
	for dir := filepath.Dir(path); dir != path && withinAny(dir, w.git.roots); path, dir = dir, filepath.Dir(dir) {
		refusal, ok := errors.AsType[*sandbox.Refusal](w.jail.box.CheckMove(dir, fs.ModeDir))
		if ok && refusal.Reason == sandbox.Anchored || !Full.HasNamespaces() {
			guards = append(guards, guard{dir, pinned})
		}
	}
	return guards
}

// explain returns the rule behind the guard that covers a path, or that keeps a folder from being removed.
func (w *warden) explain(path string, write bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.survey == nil || w.jail.layout.Level != Full {
		return nil
	}
	for _, g := range w.guards {
		refusal := w.survey.found[g.Path]
		if g.Kind == readOnly {
			refusal = cmp.Or(w.protection(g.Path), refusal)
		}
		switch {
		case refusal != nil && sandbox.Contains(g.Path, path) && (write || g.Kind == masked):
			return refusal
		case g.Kind == pinned && g.Path == path && write:
			return w.jail.box.CheckMove(path, fs.ModeDir)
		}
	}
	return nil
}
