package sandbox

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const separator = string(filepath.Separator)

// A host is the kind of system whose paths are being spelled.
type host struct {
	windows   bool
	wslDistro string
}

func thisHost() host {
	return host{windows: runtime.GOOS == "windows", wslDistro: os.Getenv("WSL_DISTRO_NAME")}
}

// native turns a path as a person or host wrote it into the system's own form.
func (h host) native(spelling string) (string, error) {
	path := spelling
	afterScheme, isURI := cutPrefixFold(path, "file:/")
	if isURI {
		path = uriPath("/" + afterScheme)
		if !h.windows && strings.HasPrefix(path, "//") {
			path = strings.ReplaceAll(path, "/", `\`) // another machine's share
		}
	}
	switch {
	case strings.IndexByte(path, 0) >= 0:
		return "", fmt.Errorf("the path %q contains a NUL character", spelling)
	case h.windows:
		return expandHome(windowsPath(path))
	case !hasDrive(path) && !strings.HasPrefix(path, `\\`):
		return expandHome(path)
	}
	if h.wslDistro != "" {
		path = strings.ReplaceAll(path, `\`, "/")
		if hasDrive(path) {
			return "/mnt/" + strings.ToLower(path[:1]) + path[2:], nil
		}
		for _, share := range []string{"//wsl$/", "//wsl.localhost/"} {
			if rest, ok := cutPrefixFold(path+"/", share+h.wslDistro+"/"); ok {
				return "/" + strings.TrimSuffix(rest, "/"), nil
			}
		}
	}
	if isURI && !hasDrive(path) {
		return "", fmt.Errorf("Access denied - %s names another machine. Write file:// and then an absolute path, as in file:///home/you/notes.txt", spelling)
	}
	return "", fmt.Errorf("Access denied - Windows-style path received on a POSIX host: %s. Use a path that starts with /", spelling)
}

// uriPath returns the path in what follows "file:". It is not url.Parse, which
// takes ? and # out of a name and rejects the raw spaces and % that hosts send.
func uriPath(path string) string {
	if rest, ok := cutPrefixFold(path, "//localhost/"); ok {
		path = "/" + rest
	} else if strings.HasPrefix(path, "///") {
		path = path[2:]
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	if rest := strings.TrimLeft(path, "/"); hasDrive(rest) {
		return rest
	}
	return path
}

// windowsPath accepts drives as WSL (/mnt/c), Git Bash (/c) and long paths (\\?\C:) write them.
func windowsPath(path string) string {
	if rest := strings.TrimPrefix(path, "/mnt") + "/"; len(rest) >= 3 && rest[0] == '/' && hasDrive(rest[1:2]+":"+rest[2:]) {
		path = strings.ToUpper(rest[1:2]) + ":" + rest[2:max(3, len(rest)-1)]
	}
	path = strings.ReplaceAll(path, "/", `\`)
	if rest, ok := cutPrefixFold(path, `\\?\UNC\`); ok {
		return `\\` + rest
	}
	return strings.TrimPrefix(path, `\\?\`)
}

func hasDrive(path string) bool {
	return len(path) >= 3 && path[0]|0x20-'a' < 26 && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}

func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix) {
		return s[len(prefix):], true
	}
	return s, false
}

func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") && !strings.HasPrefix(path, "~"+separator) {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand %s: %w; use an absolute path", path, err)
	}
	return home + path[1:], nil
}

// URI returns the file:// URI of an absolute path. [Sandbox.Resolve] reads it back.
func URI(path string) string {
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	if share, ok := strings.CutPrefix(uri.Path, "//"); ok {
		uri.Host, uri.Path, _ = strings.Cut(share, "/")
	}
	uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	return uri.String()
}

// Contains reports whether path is dir or lies below it. Both are clean and absolute.
func Contains(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator || strings.HasSuffix(dir, separator))
}

// join is filepath.Join without the cleaning, which would be wrong for ".." after a link.
func join(dir, name string) string {
	switch {
	case name == "." || name == "":
		return dir
	case strings.HasSuffix(dir, separator):
		return dir + name
	}
	return dir + separator + name
}

func split(path string) []string {
	var names []string
	for name := range strings.SplitSeq(path, separator) {
		if name != "" && name != "." {
			names = append(names, name)
		}
	}
	return names
}
