package mask

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/mcptrio/mcptrio/internal/platform/gitdir"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/toolchain"
)

var gitFiles gitdir.Reader = func(dir, name string) []byte { return toolchain.ReadSmall(filepath.Join(dir, name)) }

// WidenForGit returns the sandbox that commands get. It adds the git folder of each root that is a
// linked worktree or a submodule, and protects what only a command could misuse, such as this program's file.
func WidenForGit(box *sandbox.Sandbox) (*sandbox.Sandbox, error) {
	policy := box.Policy()
	policy.Protect = append(policy.Protect, ".git/modules/**/commondir")
	if self, err := os.Executable(); err == nil {
		policy.Protect = append(policy.Protect, sandbox.QuoteGlob(self))
	}
	for _, root := range box.Roots() {
		if dir := gitDirOutside(box, root.Path); dir != "" {
			policy.Roots = append(policy.Roots, sandbox.Root{Path: dir, ReadOnly: root.ReadOnly})
			for _, name := range []string{"{hooks,config,config.worktree,commondir}", "worktrees/*/{commondir,config.worktree,gitdir}"} {
				policy.Protect = append(policy.Protect, sandbox.QuoteGlob(dir)+"/"+name)
			}
		}
	}
	return sandbox.New(policy)
}

// gitDirOutside returns the git folder outside the roots that a root's .git file leads to, or "".
// A command may have written that file, so it counts only if the folder that it names points back.
func gitDirOutside(box *sandbox.Sandbox, root string) string {
	dir := toolchain.RealPath(gitFiles.Linked(root))
	refusal, _ := errors.AsType[*sandbox.Refusal](box.CheckRead(dir, os.ModeDir))
	worktrees := filepath.Dir(dir)
	switch {
	case dir == "" || refusal == nil || refusal.Reason != sandbox.Outside:
	case filepath.Base(worktrees) == "worktrees" && toolchain.RealPath(gitFiles.Backlink(dir)) == filepath.Join(root, ".git"):
		return filepath.Dir(worktrees)
	case toolchain.PathSetting(filepath.Join(dir, "config"), "worktree =") == root: // a submodule
		return dir
	}
	return ""
}
