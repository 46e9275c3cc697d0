package index

import (
	"github.com/mcptrio/mcptrio/internal/platform/fstype"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// Trusts reports whether a folder is on a file system whose ctime shows every change.
func Trusts(dir *sandbox.Dir) bool { return fstype.Of(dir.Fd()).ExactCtime }
