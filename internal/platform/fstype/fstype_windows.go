package fstype

// Of relies on no file system here, where a program can set any of a file's times back.
func Of(uintptr) Type { return unknown }
