package sandbox

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// A place is a folder as the policy sees it. It decides by paths and
// needs no handle, so the same decisions serve handles and bare paths.
type place struct {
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

// hides says why a name in the folder is hidden; the reason is 0 if it is not.
func (p *place) hides(name string, kind fs.FileMode) (Reason, string) {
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
	if secret := p.secretFor(name, folded, kind); secret != "" && (!kind.IsDir() || box.allow.through(join(p.path, name)) == "") {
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

func (p *place) checkRead(name string, kind fs.FileMode) error {
	if name == "." {
		return nil
	}
	if err := p.checkName(name); err != nil {
		return err
	}
	if reason, rule := p.hides(name, kind); reason != 0 {
		return p.box.refuse(reason, join(p.path, name), rule)
	}
	return nil
}

// checkName refuses anything but a single name, so that a Dir's caller cannot get past the walk that Resolve does.
func (p *place) checkName(name string) error {
	if name == "" || name == ".." || strings.ContainsAny(name, forbiddenInName) {
		return pathError("use", join(p.path, name), fs.ErrInvalid)
	}
	return nil
}

func (p *place) checkWrite(name string, kind fs.FileMode) error {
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
func (p *place) checkMove(name string, kind fs.FileMode) error {
	if err := p.checkRemove(name, kind); err != nil || kind.IsRegular() || p.whole {
		return err
	}
	box, path := p.box, join(p.path, name)
	inner := p.enter(name)
	rule := cmp.Or(box.private.through(path), box.deny.through(path), inner.secret, inner.envFolder, box.secretBelow(path), box.linkTargets().through(path))
	if rule == "" && box.allow.match(p.path, foldName(name)) == "" {
		rule = cmp.Or(box.allow.through(path), box.protected().through(path))
	}
	if rule != "" {
		return box.refuse(Anchored, path, rule)
	}
	return nil
}

// checkRemove is checkWrite for a name that must not be, or hold, a root.
func (p *place) checkRemove(name string, kind fs.FileMode) error {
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

// enter returns the place of a subfolder that has passed checkRead.
func (p *place) enter(name string) place {
	inner := *p
	if name == "." {
		return inner
	}
	folded := foldName(name)
	inner.path, inner.secret, inner.envFolder = join(p.path, name), p.secretFor(name, folded, fs.ModeDir), ""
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
	return s.check(path, kind, (*place).checkRead)
}

// CheckWrite is [Sandbox.CheckRead] for changing the path.
func (s *Sandbox) CheckWrite(path string, kind fs.FileMode) error {
	return s.check(path, kind, (*place).checkWrite)
}

func (s *Sandbox) check(path string, kind fs.FileMode, checkLast func(*place, string, fs.FileMode) error) error {
	root, names := s.rootOf(filepath.Clean(path))
	if root == nil {
		return s.refuseOutside(path)
	}
	return place{box: s, root: root, path: root.Path}.checkBelow(names, kind, checkLast)
}

func (p place) checkBelow(names []string, kind fs.FileMode, checkLast func(*place, string, fs.FileMode) error) error {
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
