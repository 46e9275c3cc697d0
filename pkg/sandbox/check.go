package sandbox

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// A dirPolicy applies the policy to the names in one folder. It decides by paths
// and needs no handle, so the same checks serve a [Dir] and a bare path.
type dirPolicy struct {
	box  *Sandbox
	root *root
	path string
	// secret is the hidden name that this folder has or lies below. Such a
	// folder is entered only on the way to something that Policy.Allow names.
	secret string
	// envFolder is this folder's name if that is one such as .env. Only a virtual environment's files show in it.
	envFolder string
	// whole is set inside a tree that is being made or removed as one piece.
	whole bool
}

func (s *Sandbox) policyAt(r *root) dirPolicy { return dirPolicy{box: s, root: r, path: r.Path} }

// whyHidden says why a name in the folder is hidden; the reason is 0 if it is not.
func (p *dirPolicy) whyHidden(name string, kind fs.FileMode) (Reason, string) {
	if IsTemp(name) { // no path leads to one, and a rule such as *.tmp must not stop all writing
		return 0, ""
	}
	box, folded := p.box, foldName(name)
	if rule := box.private.match(p.path, folded); rule != "" {
		return Private, rule
	}
	if rule := box.deny.match(p.path, folded); rule != "" {
		return Denied, rule
	}
	// A hidden folder shows if it is on the way to something that is allowed.
	if secret := p.secretFor(name, folded, kind); secret != "" && (!kind.IsDir() || box.allow.leadingThrough(join(p.path, name)) == "") {
		return Secret, secret
	}
	if types := box.policy.Types; len(types) > 0 && kind.IsRegular() && !hasType(folded, types) {
		return WrongType, strings.Join(types, ", ")
	}
	return 0, ""
}

func hasType(name string, types []string) bool {
	return slices.ContainsFunc(types, func(t string) bool {
		stem, ok := strings.CutSuffix(name, t)
		return ok && (stem == "" || stem[len(stem)-1] == '.')
	})
}

// checkRead refuses a name that is hidden.
func (p *dirPolicy) checkRead(name string, kind fs.FileMode) error {
	if name == "." {
		return nil
	}
	if err := p.checkName(name); err != nil {
		return err
	}
	if reason, rule := p.whyHidden(name, kind); reason != 0 {
		return p.box.refuse(reason, join(p.path, name), rule)
	}
	return nil
}

// checkName refuses anything but a single name, so that a Dir's caller cannot get past the walk that Resolve does.
func (p *dirPolicy) checkName(name string) error {
	if name == "" || name == ".." || strings.ContainsAny(name, forbiddenInName) {
		return pathError("use", join(p.path, name), fs.ErrInvalid)
	}
	return nil
}

// checkWrite also refuses a name that is read-only. Of the rules on its path, the innermost decides.
func (p *dirPolicy) checkWrite(name string, kind fs.FileMode) error {
	if err := p.checkRead(name, kind); err != nil {
		return err
	}
	path := join(p.path, name)
	if p.root.ReadOnly {
		return p.box.refuse(ReadOnly, path, p.root.Path)
	}
	if p.whole || IsTemp(name) { // the rename that gives a temporary file its real name is what is checked
		return nil
	}
	for rest := path; len(rest) > len(p.root.Path); rest = filepath.Dir(rest) {
		dir, folded := filepath.Dir(rest), foldName(filepath.Base(rest))
		if p.box.allow.match(dir, folded) != "" {
			return nil
		}
		if rule := p.box.protected().match(dir, folded); rule != "" {
			return p.box.refuse(Protected, path, rule)
		}
	}
	return nil
}

// checkMove is checkWrite for a name that is about to be given up or taken with all that is below it.
func (p *dirPolicy) checkMove(name string, kind fs.FileMode) error {
	if err := p.checkRemove(name, kind); err != nil || kind.IsRegular() || p.whole {
		return err
	}
	box, path := p.box, join(p.path, name)
	inner := p.enter(name)
	rule := cmp.Or(box.private.leadingThrough(path), box.deny.leadingThrough(path), inner.secret, inner.envFolder, box.secretBelow(path), box.linkTargets().leadingThrough(path))
	if rule == "" && box.allow.match(p.path, foldName(name)) == "" {
		rule = cmp.Or(box.allow.leadingThrough(path), box.protected().leadingThrough(path))
	}
	if rule != "" {
		return box.refuse(Anchored, path, rule)
	}
	return nil
}

// checkRemove is checkWrite for a name that must not be, or hold, a root.
func (p *dirPolicy) checkRemove(name string, kind fs.FileMode) error {
	if err := p.checkWrite(name, kind); err != nil || kind.IsRegular() {
		return err
	}
	path := join(p.path, name)
	for _, r := range p.box.roots {
		if strings.HasPrefix(foldPath(r.Path)+"/", strings.TrimSuffix(foldPath(path), "/")+"/") {
			return p.box.refuse(Anchored, path, "the allowed folder "+r.Path)
		}
	}
	return nil
}

// enter returns the dirPolicy of a subfolder that has passed checkRead.
func (p *dirPolicy) enter(name string) dirPolicy {
	inner := *p
	if name == "." {
		return inner
	}
	folded := foldName(name)
	inner.path = join(p.path, name)
	inner.secret = p.secretFor(name, folded, fs.ModeDir)
	inner.envFolder = ""
	if isEnvFile(folded) && p.box.allow.match(p.path, folded) == "" {
		inner.envFolder = name
	}
	return inner
}

// CheckRead returns the [Refusal] that reading a real, absolute path would
// meet, or nil. kind is the file's type, as [fs.FileMode.Type] gives it.
//
// It judges the path as written and resolves no link or short name, which suits paths that this
// package or the kernel reported. To use a file, call [Sandbox.Resolve].
func (s *Sandbox) CheckRead(path string, kind fs.FileMode) error {
	return s.check(path, kind, (*dirPolicy).checkRead)
}

// CheckWrite is [Sandbox.CheckRead] for changing the path.
func (s *Sandbox) CheckWrite(path string, kind fs.FileMode) error {
	return s.check(path, kind, (*dirPolicy).checkWrite)
}

// CheckMove is [Sandbox.CheckRead] for renaming the path.
func (s *Sandbox) CheckMove(path string, kind fs.FileMode) error {
	return s.check(path, kind, (*dirPolicy).checkMove)
}

// A checkFunc is checkRead, checkWrite or checkMove.
type checkFunc func(p *dirPolicy, name string, kind fs.FileMode) error

func (s *Sandbox) check(path string, kind fs.FileMode, checkLast checkFunc) error {
	root, names := s.rootOf(filepath.Clean(path))
	if root == nil {
		return s.refuseOutside(path)
	}
	return s.policyAt(root).checkBelow(names, kind, checkLast)
}

// checkBelow checks a path below the folder: that each folder on it may be read, and its last name with checkLast.
func (p dirPolicy) checkBelow(names []string, kind fs.FileMode, checkLast checkFunc) error {
	if len(names) == 0 {
		return checkLast(&p, ".", fs.ModeDir)
	}
	for _, name := range names[:len(names)-1] {
		if err := p.checkRead(name, fs.ModeDir); err != nil {
			return err
		}
		p = p.enter(name)
	}
	return checkLast(&p, names[len(names)-1], kind)
}
