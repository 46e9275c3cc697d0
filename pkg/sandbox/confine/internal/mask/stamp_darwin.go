package mask

import "golang.org/x/sys/unix"

func stampOf(path string) stamp {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return stamp{}
	}
	return stamp{uint64(stat.Dev), stat.Ino, stat.Mtim.Nano(), stat.Ctim.Nano()}
}
