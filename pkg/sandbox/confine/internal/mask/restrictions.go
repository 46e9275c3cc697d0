package mask

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// sendRestrictions turns the statuses into restrictions and sends them to the back end, if they may be out of date.
func (m *Masker) sendRestrictions() error {
	if !m.needsSend {
		return nil
	}
	if len(m.running) == 0 {
		m.forgetGitDirs() // addReadOnly remembers those that are still there.
	}
	m.restrictions = m.spec.MaskSecrets()
	for _, root := range m.roots {
		m.addPins(root)
	}
	var masked []string
	for path, refusal := range m.scanner.found {
		switch status := m.statuses[path]; {
		case status == enforced && refusal.Reason != sandbox.Protected:
			m.add(path, spec.Masked)
			m.addPins(path)
			masked = append(masked, path)
		case status != 0 && status != commandOwned && m.protection(path) != nil:
			m.addReadOnly(path)
			m.addPins(path)
		}
	}
	// A folder is restricted before what is in it.
	slices.SortFunc(m.restrictions, func(a, b spec.Restriction) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind))
	})
	m.restrictions = slices.Compact(m.restrictions)
	slices.Sort(masked)
	if m.sentAt.IsZero() || !slices.Equal(masked, m.ignored) {
		if err := m.cache.WriteGitIgnore(masked); err != nil {
			return err
		}
		m.ignored = masked
	}
	if err := m.backend.Restrict(m.restrictions); err != nil {
		return err
	}
	m.sentAt = time.Now()
	m.needsSend = false
	return nil
}

// protection returns the rule that keeps a found name read-only while it is visible, or nil.
func (m *Masker) protection(path string) *sandbox.Refusal {
	refusal := m.scanner.found[path]
	if refusal != nil && refusal.Reason != sandbox.Protected {
		refusal, _ = errors.AsType[*sandbox.Refusal](m.box.CheckProtected(path))
	}
	if refusal == nil || refusal.Reason != sandbox.Protected {
		return nil
	}
	return refusal
}

func (m *Masker) add(path string, kind spec.Kind) {
	m.restrictions = append(m.restrictions, spec.Restriction{Path: path, Kind: kind})
}

// addReadOnly protects a path, and its target if it is a link. A git folder's config also must get no commondir beside it.
func (m *Masker) addReadOnly(path string) {
	m.add(path, spec.ReadOnly)
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path && spec.WithinAny(target, m.roots) {
		m.add(target, spec.ReadOnly)
	}
	commondir := filepath.Join(filepath.Dir(path), "commondir")
	if filepath.Base(path) == "config" && m.scanner.found[commondir] == nil && m.scanner.refusalFor(commondir, 0) != nil {
		m.add(commondir, spec.Absent)
		m.rememberGitDir(path)
	}
}

// addPins holds in place each folder above path whose name a rule depends on, such as .git.
// A mount moves with its folder, but macOS restricts paths, so there every folder above is held.
func (m *Masker) addPins(path string) {
	dir := filepath.Dir(path)
	if dir == path || !spec.WithinAny(dir, m.roots) {
		return
	}
	refusal, ok := errors.AsType[*sandbox.Refusal](m.box.CheckMove(dir, fs.ModeDir))
	if ok && refusal.Reason == sandbox.Anchored || !spec.Full.HasNamespaces() {
		m.add(dir, spec.Pinned)
	}
	m.addPins(dir)
}

// Explain returns the refusal behind the restriction that stops a read or a write of path, or nil if none does.
func (m *Masker) Explain(path string, write bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.scanner.closed.Load() || m.spec.Level != spec.Full {
		return nil
	}
	for _, r := range m.restrictions {
		refusal := m.scanner.found[r.Path]
		covers := refusal != nil && sandbox.Contains(r.Path, path)
		switch {
		case covers && r.Kind == spec.Masked:
			return refusal
		case covers && write:
			return cmp.Or(m.protection(r.Path), refusal)
		case r.Kind == spec.Pinned && r.Path == path && write:
			return m.box.CheckMove(path, fs.ModeDir)
		}
	}
	return nil
}
