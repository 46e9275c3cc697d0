// Package fstype says what a file system can be relied on for.
// One that it does not know is relied on for nothing.
package fstype

// A Type is a kind of file system.
type Type struct {
	// Name completes the sentence "The folder is on ...".
	Name string
	// Notifies is set if every change goes through this machine's kernel, which can therefore report it.
	Notifies bool
	// ExactCtime is set if a file's ctime shows every change to it. Network and FUSE
	// file systems cache it, FAT has none, and tmpfs misses writes to mapped files.
	ExactCtime bool
}

var unknown = Type{Name: "an unknown file system"}
