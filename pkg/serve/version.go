package serve

import (
	"runtime/debug"
	"strings"
)

// version is set by the release build, with -X.
var version string

// Version returns the program's version, which is that of its main module as "go install" records it.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}
