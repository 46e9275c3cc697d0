package watch

import "github.com/mcptrio/mcptrio/pkg/sandbox"

// WhyPolled says why the kernel is not asked to report a folder's changes. Here it never is.
func WhyPolled(*sandbox.Dir) string {
	return "Windows, where a watch would keep folders from being renamed or made again"
}

// Budget returns how many folders the process's watchers together may have the kernel watch.
func Budget() int { return 0 }

func costOf(*sandbox.Dir) int { return 1 }
