//go:build unix

package fstype

import "golang.org/x/sys/unix"

// Of returns the type of the file system that holds an open file or folder.
func Of(fd uintptr) Type {
	var stat unix.Statfs_t
	if unix.Fstatfs(int(fd), &stat) != nil {
		return unknown
	}
	return lookup(&stat)
}

// OfPath returns the type of the file system that holds a path.
func OfPath(path string) Type {
	var stat unix.Statfs_t
	if unix.Statfs(path, &stat) != nil {
		return unknown
	}
	return lookup(&stat)
}
