package hosts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// Executable returns a path to this program that will still be right after an upgrade.
func Executable() (string, error) {
	actual, err := os.Executable()
	if err != nil {
		return "", err
	}
	invoked, _ := exec.LookPath(os.Args[0])
	invoked, _ = filepath.Abs(invoked)
	return stablePath(actual, invoked)
}

// stablePath returns the name of a program that is likeliest to survive an upgrade. Package
// managers keep each version in a folder of its own, and point a link at the current one.
func stablePath(actual, invoked string) (string, error) {
	actual, err := filepath.EvalSymlinks(actual)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(actual)
	if err != nil {
		return "", err
	}
	slashed := filepath.ToSlash(actual)
	// The second form is an entry in a build cache that GOCACHE has moved.
	if regexp.MustCompile(`/(go-build\d*|[0-9a-f]{64}-d)/`).MatchString(slashed) {
		return "", fmt.Errorf("%s is a temporary build in a go-build folder, which will be deleted; run 'go install ./cmd/...' and use the installed program", actual)
	}
	var candidates []string
	for _, layout := range []struct{ versioned, link string }{
		{`^(.*)/(?:Cellar|Caskroom)/.*/([^/]+)$`, "$1/bin/$2"}, // Homebrew
		{`^(.*)/Cellar/([^/]+)/[^/]+/(.+)$`, "$1/opt/$2/$3"},   // Homebrew, not linked
		{`^(.*/apps/[^/]+)/[^/]+/([^/]+)$`, "$1/current/$2"},   // Scoop
	} {
		if versioned := regexp.MustCompile(layout.versioned); versioned.MatchString(slashed) {
			candidates = append(candidates, filepath.FromSlash(versioned.ReplaceAllString(slashed, layout.link)))
		}
	}
	for _, candidate := range append(candidates, invoked) {
		if other, err := os.Stat(candidate); err == nil && os.SameFile(info, other) {
			return candidate, nil
		}
	}
	return actual, nil
}
