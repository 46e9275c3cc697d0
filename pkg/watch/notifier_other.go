//go:build !linux

package watch

import "github.com/mcptrio/mcptrio/pkg/sandbox"

// exactHints is false here, because the disk may ignore case and fsnotify follows links.
const exactHints = false

// aliases are plain paths here. If a link is swapped in, the parent's event causes the watch to be made again.
type aliases struct{}

func (*aliases) acquire(dir *sandbox.Dir, _ map[string]*folder) (alias string, release func(), err error) {
	return dir.Path(), func() {}, nil
}
