package sandbox

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A secretPath is an entry of the lists in credentials.go.
type secretPath struct {
	names, folded []string
	when          condition
}

// A condition says when a path that matches an entry is hidden.
type condition int

const (
	always condition = iota
	ifFile
	ifAtHomeOrCredential
	ifCredential
)

// A secretFolder is a folder on the way to an entry. It is named by the entry's first depth names.
type secretFolder struct {
	*secretPath
	depth int
}

// A secretIndex finds entries by a folded name, so that their number costs a walk nothing.
type secretIndex struct {
	byLastName map[string][]*secretPath
	byFolder   map[string][]secretFolder
}

var secrets = sync.OnceValue(func() secretIndex {
	index := secretIndex{map[string][]*secretPath{}, map[string][]secretFolder{}}
	lists := [][]string{always: credentialStores, ifFile: credentialFiles, ifAtHomeOrCredential: configFiles, ifCredential: sharedConfigFiles}
	for when, entries := range lists {
		for _, entry := range entries {
			index.add(entry, condition(when))
		}
	}
	return index
})

func (index secretIndex) add(entry string, when condition) {
	if rest, ok := strings.CutPrefix(entry, "{settings}"); ok {
		for _, folder := range settingsFolders {
			index.add(folder+rest, when)
		}
		return
	}
	secret := &secretPath{names: strings.Split(entry, "/"), folded: strings.Split(fold(entry), "/"), when: when}
	last := len(secret.folded) - 1
	index.byLastName[secret.folded[last]] = append(index.byLastName[secret.folded[last]], secret)
	for i, name := range secret.folded[:last] {
		index.byFolder[name] = append(index.byFolder[name], secretFolder{secret, i + 1})
	}
}

// endingIn returns the entries whose last name is a folded name, or the original of which that is a backup.
func (index secretIndex) endingIn(folded, original string) []*secretPath {
	if original == folded {
		return index.byLastName[folded]
	}
	return slices.Concat(index.byLastName[folded], index.byLastName[original])
}

// secretFor returns the default rule that hides a name in the folder, or "" if there is none or [Policy.Allow] lifts it.
func (p *dirPolicy) secretFor(name, folded string, kind fs.FileMode) string {
	rule := p.secret
	if rule == "" {
		rule = p.defaultRule(name, folded, kind)
	}
	if rule == "" || p.box.allow.match(p.path, folded) != "" {
		return ""
	}
	return rule
}

func (p *dirPolicy) defaultRule(name, folded string, kind fs.FileMode) string {
	original := originalName(folded)
	switch {
	case p.envFolder != "" && !slices.Contains(virtualEnvNames, folded) && !isTemplate(folded):
		return p.envFolder
	case !kind.IsDir() && isEnvFile(folded), hasSecretForm(original):
		return name
	}
	for _, secret := range secrets().endingIn(folded, original) {
		if rule := p.box.applyEntry(secret, join(p.path, name), kind); rule != "" {
			return rule
		}
	}
	return p.box.linkTargets().match(p.path, folded)
}

// applyEntry returns the end of the path by which an entry hides it, or "". That is also the glob that would allow it.
func (s *Sandbox) applyEntry(secret *secretPath, path string, kind fs.FileMode) string {
	top, matches := cutNames(path, secret.folded)
	if !matches {
		return ""
	}
	// Allowing .kube allows .kube/config.
	for dir := filepath.Dir(path); dir != top; dir = filepath.Dir(dir) {
		if s.allow.match(filepath.Dir(dir), foldName(filepath.Base(dir))) != "" {
			return ""
		}
	}
	hidden := true
	switch secret.when {
	case ifFile: // kind does not tell what a link leads to, or what a missing name will be
		info, err := os.Stat(path)
		hidden = kind.IsRegular() || err == nil && !info.IsDir()
	case ifAtHomeOrCredential:
		hidden = s.isHome(top) || hasCredential(path)
	case ifCredential:
		hidden = hasCredential(path)
	}
	if !hidden {
		return ""
	}
	return strings.Join(split(path[len(top):]), "/")
}

// JudgesContent reports whether a file's content, and not only its name, decides if it is hidden, as with a project's .npmrc.
// Whoever remembers what [Sandbox.CheckRead] said of such a file must ask again once it may have been written.
func (s *Sandbox) JudgesContent(path string) bool {
	folded := foldName(filepath.Base(path))
	return slices.ContainsFunc(secrets().endingIn(folded, originalName(folded)), func(secret *secretPath) bool {
		_, matches := cutNames(path, secret.folded)
		return matches && secret.when >= ifAtHomeOrCredential
	})
}

// cutNames returns a path without an entry's folded names, and whether it ends in them or in their backups.
func cutNames(path string, names []string) (string, bool) {
	for _, want := range slices.Backward(names) {
		name, parent := foldName(filepath.Base(path)), filepath.Dir(path)
		if parent == path || want != "*" && want != name && want != originalName(name) {
			return "", false
		}
		path = parent
	}
	return path, true
}

// secretBelow returns a rule that needs the folder's name to hide something in it, or "".
// A project's .docker folder is free to move, since no config.json is there.
func (s *Sandbox) secretBelow(dir string) string {
	byFolder := secrets().byFolder
	for _, folder := range slices.Concat(byFolder[originalName(foldName(filepath.Base(dir)))], byFolder["*"]) {
		if _, matches := cutNames(dir, folder.folded[:folder.depth]); !matches {
			continue
		}
		// The name itself is found even in a folder that cannot be listed. Its neighbours may be its backups.
		rest := path.Join(folder.names[folder.depth:]...)
		exact, _ := fs.Glob(os.DirFS(dir), rest)
		neighbours, _ := fs.Glob(os.DirFS(dir), path.Join(path.Dir(rest), "*"))
		for _, found := range slices.Concat(exact, neighbours) {
			below := filepath.Join(dir, found)
			rule := s.applyEntry(folder.secretPath, below, fs.ModeIrregular)
			if rule != "" && s.allow.match(filepath.Dir(below), foldName(path.Base(found))) == "" {
				return rule
			}
		}
	}
	return ""
}

// isHome reports whether a folder is this user's home, or has what only someone's home has.
// Those names are hidden, so they cannot be removed to make the folder pass for a project.
func (s *Sandbox) isHome(dir string) bool {
	if foldPath(dir) == foldPath(s.home) {
		return true
	}
	return slices.ContainsFunc([]string{".ssh/known_hosts", ".bash_history", ".zsh_history", "Library/Keychains", "NTUSER.DAT"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}
