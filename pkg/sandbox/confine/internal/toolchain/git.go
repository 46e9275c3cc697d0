package toolchain

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/platform/gitdir"
)

const (
	gitConfigName = "gitconfig"
	gitIgnoreName = "gitignore"
	gitTimeout    = 10 * time.Second
)

// RunGit runs the host's git outside the jail, and returns the parts of its output that NULs separate.
// A command may have made the repository. So args must only read, the settings by which
// reading starts other programs are off, and a git that lies in the roots is not used.
func RunGit(roots []string, dir string, args ...string) []string {
	git, err := LookPath("git", roots...)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, git, append([]string{"-c", "core.fsmonitor=", "-c", "safe.directory=*"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_ALLOW_PROTOCOL=none")
	output, _ := cmd.Output() // With no output, nothing counts as tracked, and so all is masked.
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 })
}

// keptSettings are the prefixes of the user's settings that commands get. Others may hold
// tokens, or need keys and programs that the jail lacks, as commit.gpgSign does.
var keptSettings = strings.Fields(`user.name user.email author. committer. alias. init.defaultbranch safe. filter.
	core.autocrlf core.eol core.safecrlf core.quotepath core.whitespace branch. diff. fetch. merge. pull. push.default push.autosetupremote rebase. rerere.`)

// WriteGitConfig writes the global config of the git that commands run, from the user's own.
// It comes before the first [Cache.WriteGitIgnore].
func (c *Cache) WriteGitConfig(roots []string) error {
	var config strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	ignoreFile := filepath.Join(hostPath("XDG_CONFIG_HOME", ".config"), "git", "ignore")
	// Each entry is a scope, and then a key with its value.
	for entry := range slices.Chunk(RunGit(roots, roots[0], "config", "--list", "--show-scope", "-z"), 2) {
		key, value, hasValue := strings.Cut(entry[len(entry)-1], "\n")
		if !hasValue {
			value = "true"
		}
		switch {
		case entry[0] != "global":
		case key == "core.excludesfile":
			ignoreFile = strings.Replace(value, "~/", hostPath("HOME", "")+"/", 1)
		case slices.ContainsFunc(keptSettings, func(kept string) bool { return strings.HasPrefix(key, kept) }):
			dot := strings.LastIndexByte(key, '.')
			section, subsection, ok := strings.Cut(key[:dot], ".")
			if ok {
				section += ` "` + quote(subsection) + `"`
			}
			fmt.Fprintf(&config, "[%s]\n\t%s = \"%s\"\n", section, key[dot+1:], quote(value))
		}
	}
	if _, ok := resolveGrantable(ignoreFile, roots); ok {
		c.userIgnore = string(ReadSmall(ignoreFile))
	}
	return c.write(gitConfigName, []byte(config.String()))
}

// WriteGitIgnore makes commands' git pass over the paths, as well as what the user ignores everywhere.
func (c *Cache) WriteGitIgnore(paths []string) error {
	var patterns strings.Builder
	patterns.WriteString(c.userIgnore + "\n")
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace
	for _, path := range paths {
		if top := gitdir.WorkTreeAbove(path); top != "" {
			patterns.WriteString(escape(path[len(strings.TrimSuffix(top, "/")):]) + "\n")
		} else { // for a repository that a command is yet to make
			patterns.WriteString("**/" + escape(filepath.Base(path)) + "\n")
		}
	}
	return c.write(gitIgnoreName, []byte(patterns.String()))
}
