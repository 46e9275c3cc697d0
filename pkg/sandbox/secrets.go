package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// A secretPath is an entry of credentialStores or configFiles.
type secretPath struct {
	text     string
	names    []string // folded
	isConfig bool
}

// secretPaths indexes the entries by their last name, so that their number costs a walk nothing.
var secretPaths = sync.OnceValue(func() map[string][]secretPath {
	byName := map[string][]secretPath{}
	for i, text := range slices.Concat(credentialStores, configFiles) {
		names := strings.Split(fold(text), "/")
		last := names[len(names)-1]
		byName[last] = append(byName[last], secretPath{text: text, names: names, isConfig: i >= len(credentialStores)})
	}
	return byName
})

// secretFor returns the default rule that hides a name in the folder, or "".
func (p *place) secretFor(name, folded string, kind fs.FileMode) string {
	rule := p.secret
	if rule == "" {
		rule = p.defaultRule(name, folded, kind)
	}
	if rule == "" || p.box.allow.match(p.path, folded) != "" {
		return ""
	}
	return rule
}

func (p *place) defaultRule(name, folded string, kind fs.FileMode) string {
	switch {
	case p.envFolder != "" && !slices.Contains(virtualEnvNames, folded) && !isTemplate(folded):
		return p.envFolder
	case !kind.IsDir() && isEnvFile(folded), hasSecretForm(folded):
		return name
	}
	for _, secret := range secretPaths()[folded] {
		if p.hidesAs(secret, name) {
			return secret.text
		}
	}
	return p.box.linkTargets().match(p.path, folded)
}

// hidesAs reports whether an entry hides the name in the folder, which is the entry's last name.
func (p *place) hidesAs(secret secretPath, name string) bool {
	top, ok := cutNames(p.path, secret.names[:len(secret.names)-1])
	if !ok {
		return false
	}
	// Allowing .kube allows .kube/config.
	for dir := p.path; dir != top; dir = filepath.Dir(dir) {
		if p.box.allow.match(filepath.Dir(dir), foldName(filepath.Base(dir))) != "" {
			return false
		}
	}
	return !secret.isConfig || p.box.isHome(top) || hasCredential(join(p.path, name))
}

// JudgesContent reports whether a file's content, and not only its name, decides if it is hidden, as with a project's .npmrc.
// Whoever remembers what [Sandbox.CheckRead] said of such a file must ask again once it may have been written.
func (s *Sandbox) JudgesContent(path string) bool {
	return slices.ContainsFunc(secretPaths()[foldName(filepath.Base(path))], func(secret secretPath) bool {
		_, matches := cutNames(path, secret.names)
		return secret.isConfig && matches
	})
}

// cutNames returns dir without the folded names, and whether it ends in them.
func cutNames(dir string, names []string) (string, bool) {
	for _, name := range slices.Backward(names) {
		if foldName(filepath.Base(dir)) != name {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
	return dir, true
}

// secretBelow returns an entry that needs the folder's name to hide something in it, or "".
// A project's .docker folder is free to move, since no config.json is there.
func (s *Sandbox) secretBelow(dir string) string {
	for _, secret := range secretFolders()[foldName(filepath.Base(dir))] {
		if _, ok := cutNames(dir, secret.names); !ok {
			continue
		}
		below := filepath.Join(dir, secret.rest)
		info, err := os.Lstat(below)
		if err != nil {
			continue
		}
		name, parent := filepath.Base(below), place{box: s, path: filepath.Dir(below)}
		if rule := parent.secretFor(name, foldName(name), info.Mode().Type()); rule != "" {
			return rule
		}
	}
	return ""
}

// A secretFolder is a folder on the way to an entry of credentialStores or configFiles.
type secretFolder struct {
	names []string // the entry's folded names, as far as the folder
	rest  string
}

// secretFolders indexes the folders by their own name.
var secretFolders = sync.OnceValue(func() map[string][]secretFolder {
	byName := map[string][]secretFolder{}
	for _, text := range slices.Concat(credentialStores, configFiles) {
		names, folded := strings.Split(text, "/"), strings.Split(fold(text), "/")
		for i, name := range folded[:len(folded)-1] {
			byName[name] = append(byName[name], secretFolder{names: folded[:i+1], rest: filepath.Join(names[i+1:]...)})
		}
	}
	return byName
})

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

// credentialSyntax matches a setting that has a credential's name and a literal value. The group that matches is the value.
var credentialSyntax = sync.OnceValue(func() *regexp.Regexp {
	const (
		name   = `(?:token|[\w-]key|secret|password|passwd|pass\b|_pat|_auth|authident|credentials?)`
		value  = `([^\s"'<>,]{6,})`
		assign = name + `["']?(?:[ \t]*[:=]|>| value=|[ \t]+")[ \t]*["']?`
		flag   = `-[\w-]*` + name + `",\s*"`
		header = `\b(?:bearer|authorization["']?:[ \t]*["']?\w+) `
		login  = `(?:://|\bBUNDLE_\w+__\w+: "|\buser[ \t]*=[ \t]*"?)[^\s/:@"]*:([^\s/@"]+)(?:@|"?\r?$)`
	)
	return regexp.MustCompile(`(?im)(?:` + assign + `|` + flag + `|` + header + `)` + value + `|` + login)
})

// standInSyntax matches what stands for a credential without being one: a variable, a blank to fill in, or a port.
var standInSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:[$%{\[]|your|x+$|\d{1,5}$)`)
})

// hasCredential reports whether a configuration file holds a credential. One that cannot be checked is taken to.
func hasCredential(path string) bool {
	const maxSize = 1 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Size() > maxSize {
		return true
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe may have taken its place
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	content := make([]byte, info.Size())
	if _, err := file.ReadAt(content, 0); err != nil {
		return true
	}
	for _, match := range credentialSyntax().FindAllStringSubmatch(string(content), -1) {
		if !standInSyntax().MatchString(match[1] + match[2]) {
			return true
		}
	}
	return false
}

// hasSecretForm reports whether a folded name is that of a private key, a password database,
// a shell's history, or Claude Code's settings or a dated backup of them.
func hasSecretForm(name string) bool {
	extension := path.Ext(name)
	switch extension {
	case ".kdbx", ".keychain", ".keychain-db", ".opvault", ".agilekeychain", ".1pux", ".psafe3", ".keyring", ".binarycookies":
		return true
	}
	if strings.HasPrefix(name, "id_") {
		isKey := slices.ContainsFunc([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, func(key string) bool { return strings.HasPrefix(name, key) })
		return isKey && slices.Contains([]string{"", ".pem", ".key", ".ppk", ".bak", ".old"}, extension)
	}
	isHostKey := strings.HasPrefix(name, "ssh_host_") && strings.HasSuffix(name, "_key")
	isHistory := strings.HasPrefix(name, ".") && strings.HasSuffix(name, "_history")
	return isHostKey || isHistory || strings.HasPrefix(name, ".claude.json")
}
