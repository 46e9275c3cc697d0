package serve

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// StatePath returns the folder in which servers keep tokens, history and caches. It may not exist yet.
// All servers that are built on this package share it, so that each hides what the others keep from its clients.
func StatePath() (string, error) {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) { // the XDG specification says to ignore a relative one
		var err error
		base, err = systemBase()
		if err != nil {
			return "", fmt.Errorf("there is no state folder: %w; set XDG_STATE_HOME", err)
		}
	}
	return filepath.Join(base, "mcptrio"), nil
}

func systemBase() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// StateDir returns a folder in the state folder, creating it for its owner alone.
func StateDir(names ...string) (string, error) {
	base, err := StatePath()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(append([]string{base}, names...)...)
	return dir, os.MkdirAll(dir, 0o700)
}
