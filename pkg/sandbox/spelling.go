package sandbox

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const separator = string(filepath.Separator)

// A pathStyle says which spellings of a path a system accepts.
type pathStyle struct {
	windows   bool
	wslDistro string
}

func localPathStyle() pathStyle {
	return pathStyle{windows: runtime.GOOS == "windows", wslDistro: os.Getenv("WSL_DISTRO_NAME")}
}

// nativePath turns a path as a person or host wrote it into the system's own form.
func (style pathStyle) nativePath(spelling string) (string, error) {
	path := spelling
	afterScheme, isURI := cutPrefixFold(path, "file:/")
	if isURI {
		path = uriPath("/" + afterScheme)
		if !style.windows && strings.HasPrefix(path, "//") {
			path = strings.ReplaceAll(path, "/", `\`) // another machine's share
		}
	}
	switch {
	case strings.IndexByte(path, 0) >= 0:
		return "", fmt.Errorf("the path %q contains a NUL character", spelling)
	case style.windows:
		return expandHome(windowsPath(path))
	case !hasDrive(path) && !strings.HasPrefix(path, `\\`):
		return expandHome(path)
	}
	if style.wslDistro != "" {
		path = strings.ReplaceAll(path, `\`, "/")
		if hasDrive(path) {
			return "/mnt/" + strings.ToLower(path[:1]) + path[2:], nil
		}
		for _, share := range []string{"//wsl$/", "//wsl.localhost/"} {
			if rest, ok := cutPrefixFold(path+"/", share+style.wslDistro+"/"); ok {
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
	below, isAbsolute := strings.CutPrefix(strings.TrimPrefix(path, "/mnt"), "/")
	if letter, rest, _ := strings.Cut(below, "/"); isAbsolute && len(letter) == 1 && hasDrive(letter+":/") {
		path = strings.ToUpper(letter) + ":/" + rest
	}
	path = strings.ReplaceAll(path, "/", `\`)
	if rest, ok := cutPrefixFold(path, `\\?\UNC\`); ok {
		return `\\` + rest
	}
	return strings.TrimPrefix(path, `\\?\`)
}

func hasDrive(path string) bool {
	return len(path) >= 3 && path[0] < utf8.RuneSelf && unicode.IsLetter(rune(path[0])) && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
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

// split returns the names along a path, without those that are empty or ".".
func split(path string) []string {
	return slices.DeleteFunc(strings.Split(path, separator), func(name string) bool { return name == "" || name == "." })
}

// realPath resolves the links in as much of the path as exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
