package index

import "github.com/mcptrio/mcptrio/pkg/sandbox"

// Trusts is false on Windows, where a program can set any of a file's times back.
func Trusts(*sandbox.Dir) bool { return false }

func showsMappedWrites(*sandbox.Dir, *sandbox.File) bool { return false }
