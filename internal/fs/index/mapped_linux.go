package index

import (
	"errors"
	"time"

	"github.com/mcptrio/mcptrio/internal/platform/fstype"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// showsMappedWrites reports whether the next write through any mapping of a file will move its ctime.
// Only the first write to a clean page does. So nobody may have it open to write, or its pages must be clean.
func showsMappedWrites(dir *sandbox.Dir, file *sandbox.File) bool {
	if fstype.Of(dir.Fd()) != fstype.Overlay { // whose leases do not see the mappings of the file below
		if _, err := file.HoldWriters(); err == nil || errors.Is(err, sandbox.ErrBusy) {
			return err == nil
		}
	}
	const longSinceWrittenOut = time.Hour // the kernel takes half a minute
	return time.Since(file.Info.ChangeTime) > longSinceWrittenOut || file.Sync() == nil
}
