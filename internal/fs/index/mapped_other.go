//go:build !linux

package index

import "github.com/mcptrio/mcptrio/pkg/sandbox"

// showsMappedWrites has no means to tell. On macOS such a write shows once its page
// is written out, and on Windows no folder is trusted.
func showsMappedWrites(*sandbox.Dir, *sandbox.File) bool { return true }
