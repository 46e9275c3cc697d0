package mask

import "golang.org/x/sys/unix"

// stampOf has a network file system ask its server, instead of answering from its cache.
func stampOf(path string) stamp {
	var stat unix.Statx_t
	const fields = unix.STATX_INO | unix.STATX_MTIME | unix.STATX_CTIME
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW|unix.AT_STATX_FORCE_SYNC, fields, &stat) != nil {
		return stamp{}
	}
	nano := func(t unix.StatxTimestamp) int64 { return t.Sec*1e9 + int64(t.Nsec) }
	return stamp{unix.Mkdev(stat.Dev_major, stat.Dev_minor), stat.Ino, nano(stat.Mtime), nano(stat.Ctime)}
}
