package sandbox

import (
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
	name = strings.Trim(name, "#~")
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
	return ok && !isToolchain && slices.Contains([]string{"", ".local", ".bak", ".backup", ".old", ".orig", ".save", ".swp", ".txt"}, rest)
}

// isTemplate reports whether a folded name is one such as .env.example or example.env.
func isTemplate(name string) bool {
	name = strings.TrimSuffix(name, ".env")
	lastWord := name[strings.LastIndexAny(name, ".-_")+1:]
	return slices.Contains([]string{"example", "sample", "template", "tmpl", "tpl", "dist", "schema"}, lastWord)
}
