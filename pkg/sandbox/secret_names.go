package sandbox

import (
	"path"
	"slices"
	"strings"
)

// virtualEnvNames are what Python's tools put at the top of a virtual environment, which is often called .env.
var virtualEnvNames = []string{
	"pyvenv.cfg", "bin", "scripts", "lib", "lib64", "include", "share", "etc", "man", "conda-meta", ".gitignore", ".lock", "cachedir.tag",
}

// isEnvFile reports whether a folded name is that of a file of environment variables, or of a backup of one.
func isEnvFile(name string) bool {
	if !strings.Contains(name, "env") && !strings.HasPrefix(name, ".dev.vars") {
		return false
	}
	name = originalName(name)
	if isTemplate(name) || strings.HasSuffix(name, ".d.ts") {
		return false
	}
	for _, stem := range []string{".env", ".envrc", ".flaskenv", ".dev.vars"} {
		rest, ok := strings.CutPrefix(name, stem)
		if ok && (rest == "" || strings.IndexByte(".-_ 0123456789", rest[0]) >= 0) {
			return true
		}
	}
	stem, rest, ok := strings.CutLast(name, ".env")
	isToolchain := stem == "go" || stem == ".xcode" // Go and React Native ship these, and need them
	return ok && !isToolchain && slices.Contains([]string{"", ".local", ".txt"}, rest)
}

// isTemplate reports whether a folded name is one such as .env.example or example.env.
func isTemplate(name string) bool {
	name = strings.TrimSuffix(name, ".env")
	lastWord := name[strings.LastIndexAny(name, ".-_")+1:]
	return slices.Contains([]string{"example", "sample", "template", "tmpl", "tpl", "dist", "schema"}, lastWord)
}

// hasSecretForm reports whether a folded name is that of a private key, a password database,
// a shell's history, or Claude Code's settings.
func hasSecretForm(name string) bool {
	extension := path.Ext(name)
	switch extension {
	case ".kdbx", ".keychain-db", ".opvault", ".agilekeychain", ".1pux", ".psafe3", ".binarycookies":
		return true
	}
	if strings.HasPrefix(name, "id_") {
		isKey := slices.ContainsFunc([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, func(key string) bool { return strings.HasPrefix(name, key) })
		return isKey && slices.Contains([]string{"", ".pem", ".key", ".ppk"}, extension)
	}
	isHostKey := strings.HasPrefix(name, "ssh_host_") && strings.HasSuffix(name, "_key")
	isHistory := strings.HasPrefix(name, ".") && strings.HasSuffix(name, "_history")
	return isHostKey || isHistory || strings.HasPrefix(name, ".claude.json") && !isTemplate(name)
}

// originalName returns the name of which a folded name is a backup, or else the name itself.
// It knows what people, editors and file managers add: .npmrc.bak, .netrc~, config.2024-01-31, "auth copy.json".
func originalName(name string) string {
	name = trimBackupWords(strings.Trim(name, "#"))
	extension := path.Ext(name)
	stem := name[:len(name)-len(extension)]
	if trimmed := trimBackupWords(stem); trimmed != stem {
		return trimmed + extension
	}
	return name
}

// trimBackupWords drops the last words of a name for as long as they mark a backup.
// A search asks this about every name, so it makes one pass and allocates nothing.
func trimBackupWords(name string) string {
	for i := len(name) - 1; i >= 0; i-- {
		switch name[i] {
		case '.', '-', '_', ' ', '~':
			if !isBackupWord(name[i+1:]) {
				return name
			}
			name = name[:i]
		}
	}
	return name
}

// isBackupWord reports whether a folded word is one such as bak, bak2, 2024 or (1).
func isBackupWord(word string) bool {
	for word != "" && word[len(word)-1] < 'a' {
		word = word[:len(word)-1]
	}
	switch word {
	case "", "bak", "bk", "bkp", "backup", "old", "orig", "original", "prev", "save", "saved", "copy", "swp", "tmp":
		return true
	}
	return false
}
