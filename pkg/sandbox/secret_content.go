package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"sync"
	"syscall"
)

// credentialSyntax matches a setting that has a credential's name and a literal value, or a login with a password.
// Its first group is the setting's value, and its second the login's password.
var credentialSyntax = sync.OnceValue(func() *regexp.Regexp {
	const (
		name   = `[\w-]*(?:token|[\w-]key|secret|password|passwd|pass\b|_pat|_auth|authident|credentials?)`
		value  = `([^\s"'<>,]{6,})`
		assign = name + `["']?(?:[ \t]*[:=]|>| value=|[ \t]+")[ \t]*["']?`
		flag   = `"-` + name + `",\s*"`
		header = `\b(?:bearer|authorization["']?:[ \t]*["']?\w+) `
		login  = `(?:://|\bBUNDLE_\w+__\w+: "|\buser[ \t]*=[ \t]*"?)[^\s/:@"]*:([^\s/@"]+)(?:@|"?\r?$)`
	)
	return regexp.MustCompile(`(?im)(?:` + assign + `|` + flag + `|` + header + `)` + value + `|` + login)
})

// harmlessSetting matches the start of a setting that is named like a credential but holds none, and git's [credential "URL"].
var harmlessSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:[\w-]*(?:(?:signing|public|project|cache|hot)[_-]?key|askpass|bypass)\b|credential "[^@]*$)`)
})

// placeholderSyntax matches a value that stands for a credential without being one.
var placeholderSyntax = sync.OnceValue(func() *regexp.Regexp {
	const (
		variable = `^[$%{\[]|^op://|(?-i:^[A-Z]+(?:_[A-Z]+)+$)`
		file     = `^(?:\.\.?|~|[a-z]:)[/\\]|^/(?:home|users|root|etc|usr|var|opt|run|tmp|mnt)/|\.(?:json|pem|key|p12|txt|ya?ml)$`
		blank    = `^(?:your|replace|insert|placeholder|change.?me$|x+$|\*+$)|[_-](?:your[_-]|here$|x{4,}$)|\.\.\.$`
		literal  = `^(?:true|false|null)\b|^\d{1,5}$`
	)
	return regexp.MustCompile(`(?i)` + variable + `|` + file + `|` + blank + `|` + literal)
})

// hasCredential reports whether a configuration file holds a credential. A file that cannot be checked is taken to hold one.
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
		if !harmlessSetting().MatchString(match[0]) && !placeholderSyntax().MatchString(match[1]+match[2]) {
			return true
		}
	}
	return false
}
