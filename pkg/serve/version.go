package serve

import (
	"runtime/debug"
	"strings"
)

// version is set by the release build, with -X.
var version string

// Version falls back on the module version, which "go install" records.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}
