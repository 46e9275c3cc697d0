package mask

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcptrio/mcptrio/internal/platform/gitdir"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/toolchain"
)

// maxPathspecs is how many paths git is asked about by name. For more, it lists all.
const maxPathspecs = 100

// An index maps what git tracks to object names: files by path, and folders to "".
type index map[string]string

func (i index) has(path string) bool {
	_, ok := i[path]
	return ok
}

// An indexFile is a repository's index, as it was when git was last asked.
type indexFile struct {
	path string
	info fs.FileInfo // nil if there was none
}

// askGit asks each path's repository whether it tracks the path.
func (m *Masker) askGit(paths []string) index {
	byTop := map[string][]string{}
	for _, path := range paths {
		if top := gitdir.WorkTreeAbove(path); top != "" {
			byTop[top] = append(byTop[top], path)
		}
	}
	entries := index{}
	for top, paths := range byTop {
		if _, known := m.indexes[top]; !known {
			path := filepath.Join(cmp.Or(toolchain.RealPath(gitFiles.Linked(top)), filepath.Join(top, ".git")), "index")
			info, _ := os.Lstat(path)
			m.indexes[top] = indexFile{path, info}
		}
		args := []string{"--literal-pathspecs", "ls-files", "--stage", "-z", "--"}
		if len(paths) <= maxPathspecs {
			args = append(args, paths...)
		}
		for _, line := range toolchain.RunGit(m.roots, top, args...) {
			// A line is "MODE OBJECT STAGE\tNAME".
			fields, name, _ := strings.Cut(line, "\t")
			path := filepath.Join(top, name)
			_, fields, _ = strings.Cut(fields, " ")
			entries[path], _, _ = strings.Cut(fields, " ")
			for dir := filepath.Dir(path); len(dir) > len(top); dir = filepath.Dir(dir) {
				entries[dir] = ""
			}
		}
	}
	return entries
}

// takeChangedIndexes returns the work trees for which askGit may now answer differently, and forgets them.
func (m *Masker) takeChangedIndexes() map[string]bool {
	tops := map[string]bool{}
	for top, file := range m.indexes {
		now, _ := os.Lstat(file.path)
		same := os.SameFile(file.info, now) && now.ModTime().Equal(file.info.ModTime()) && now.Size() == file.info.Size()
		if !same && (now != nil || file.info != nil) {
			tops[top] = true
			delete(m.indexes, top)
		}
	}
	return tops
}

// holdsObject reports whether a regular file's content is that of a git object.
func holdsObject(path, object string) bool {
	content := toolchain.ReadSmall(path)
	hash := sha1.New()
	if len(object) == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00%s", len(content), content)
	return content != nil && fmt.Sprintf("%x", hash.Sum(nil)) == object
}
