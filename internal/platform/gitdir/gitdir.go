// Package gitdir finds a repository's folders from the small files that git keeps for the purpose.
//
// In a linked worktree or a submodule, .git is a file that names the real git folder. A linked
// worktree's git folder in turn names the folder that all worktrees share, and its own .git file.
// Whoever can write to a repository can forge these files, so the paths may lead anywhere.
// They are absolute if the arguments are, and their links are not resolved.
package gitdir

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// WorkTreeAbove returns the nearest folder above path that holds .git, or "".
func WorkTreeAbove(path string) string {
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if _, err := os.Lstat(filepath.Join(parent, ".git")); err == nil {
			return parent
		}
	}
	return ""
}

// A Reader returns the content of a file in a folder, or nil. It decides which files may be read, and how much of them.
type Reader func(dir, name string) []byte

// Linked returns the git folder that a work tree's .git file names, or "" if .git is no such file.
func (read Reader) Linked(workTree string) string { return read.pathIn(workTree, ".git", "gitdir: ") }

// Common returns the folder that holds a git folder's config, hooks and info/exclude.
// That is the git folder itself unless its commondir file names another.
func (read Reader) Common(gitDir string) string {
	return cmp.Or(read.pathIn(gitDir, "commondir", ""), gitDir)
}

// Backlink returns the .git file that a linked worktree's git folder names as its own, or "".
func (read Reader) Backlink(gitDir string) string { return read.pathIn(gitDir, "gitdir", "") }

func (read Reader) pathIn(dir, name, prefix string) string {
	path, found := strings.CutPrefix(strings.TrimSpace(string(read(dir, name))), prefix)
	switch {
	case !found || path == "":
		return ""
	case !filepath.IsAbs(path):
		return filepath.Join(dir, path)
	case !strings.EqualFold(filepath.VolumeName(path), filepath.VolumeName(dir)): // On Windows it could name another machine.
		return ""
	}
	return path
}
