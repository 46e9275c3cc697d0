package fstype

import (
	"cmp"

	"golang.org/x/sys/unix"
)

var byName = map[string]Type{
	"apfs":  exact("APFS"),
	"hfs":   local("HFS+"),
	"msdos": local("FAT"),
	"exfat": local("exFAT"),
	"ntfs":  local("NTFS"),
}

func lookup(stat *unix.Statfs_t) Type {
	name := unix.ByteSliceToString(stat.Fstypename[:])
	return cmp.Or(byName[name], Type{Name: name}, unknown)
}
