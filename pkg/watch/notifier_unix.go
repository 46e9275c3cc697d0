//go:build unix

package watch

import (
	"github.com/mcptrio/mcptrio/internal/platform/fstype"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// WhyPolled returns the name of a folder's kind of file system if the folder must be polled.
// It returns "" if the kernel is known to report the folder's changes.
func WhyPolled(dir *sandbox.Dir) string {
	if kind := fstype.Of(dir.Fd()); !kind.Notifies {
		return kind.Name
	}
	return ""
}
