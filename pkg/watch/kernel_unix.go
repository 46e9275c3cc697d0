//go:build unix

package watch

import (
	"github.com/mcptrio/mcptrio/internal/platform/fstype"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// WhyPolled names a folder's kind of file system unless the kernel is known to report its changes, and is then empty.
func WhyPolled(dir *sandbox.Dir) string {
	if kind := fstype.Of(dir.Fd()); !kind.Notifies {
		return kind.Name
	}
	return ""
}
