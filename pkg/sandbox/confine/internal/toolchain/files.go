package toolchain

import (
	"os"
	"path/filepath"
	"strings"
)

// PathSetting returns the real path that follows a prefix on a line of a small file, or "".
func PathSetting(file, prefix string) string {
	path := setting(file, prefix)
	if path != "" && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return RealPath(path)
}

// RealPath resolves the links in a path. It returns "" if the path is empty or leads nowhere.
func RealPath(path string) string {
	if path != "" {
		path, _ = filepath.EvalSymlinks(path)
	}
	return path
}

func setting(file, prefix string) string {
	for line := range strings.Lines(string(ReadSmall(file))) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), prefix); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// ReadSmall returns the content of a regular file of up to 1 MiB, and nil for anything else that a command may have put there.
func ReadSmall(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return nil
	}
	content, _ := os.ReadFile(file)
	return content
}
