//go:build unix

package fstype

import "golang.org/x/sys/unix"

// exact is a local file system whose ctimes can be relied on too.
func exact(name string) Type { return Type{Name: name, Notifies: true, ExactCtime: true} }

// local is a file system that reports its changes.
func local(name string) Type { return Type{Name: name, Notifies: true} }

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
