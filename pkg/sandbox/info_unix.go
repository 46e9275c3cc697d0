//go:build unix

package sandbox

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

func statFile(handle fileHandle) (Info, error) {
	var stat unix.Stat_t
	if err := ignoringEINTR(func() error { return unix.Fstat(int(handle), &stat) }); err != nil {
		return Info{}, err
	}
	return infoFrom(&stat), nil
}

//nolint:unconvert,nolintlint // the fields' widths differ between systems
func infoFrom(stat *unix.Stat_t) Info {
	mode := fileType(uint32(stat.Mode)) | fs.FileMode(stat.Mode)&fs.ModePerm
	for _, bit := range specialBits {
		if uint32(stat.Mode)&bit.system != 0 {
			mode |= bit.mode
		}
	}
	return Info{
		Mode:       mode,
		Size:       stat.Size,
		ModTime:    time.Unix(stat.Mtim.Unix()),
		AccessTime: time.Unix(stat.Atim.Unix()),
		ChangeTime: time.Unix(stat.Ctim.Unix()),
		ID:         FileID{Device: uint64(stat.Dev), Inode: stat.Ino},
		Links:      uint64(stat.Nlink),
		UID:        int(stat.Uid),
		GID:        int(stat.Gid),
	}
}

func fileType(mode uint32) fs.FileMode {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return 0
	case unix.S_IFDIR:
		return fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	case unix.S_IFIFO:
		return fs.ModeNamedPipe
	case unix.S_IFSOCK:
		return fs.ModeSocket
	}
	return fs.ModeDevice
}

var specialBits = [...]struct {
	mode   fs.FileMode
	system uint32
}{{fs.ModeSetuid, unix.S_ISUID}, {fs.ModeSetgid, unix.S_ISGID}, {fs.ModeSticky, unix.S_ISVTX}}

func systemMode(mode fs.FileMode) uint32 {
	system := uint32(mode.Perm())
	for _, bit := range specialBits {
		if mode&bit.mode != 0 {
			system |= bit.system
		}
	}
	return system
}
