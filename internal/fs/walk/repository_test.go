package walk

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func TestRulesFromOutsideTheAllowedFolder(t *testing.T) {
	const web = "repo/apps/web"
	for name, c := range map[string]struct {
		files      map[string]string
		root, want string
	}{
		"the top":           {map[string]string{"repo/.git/HEAD": "", "repo/.gitignore": "node_modules\n/a\n/apps/web/b"}, web, "a"},
		"a folder between":  {map[string]string{"repo/.git/HEAD": "", "repo/.gitignore": "a\nb", "repo/apps/.gitignore": "!web/a\nnode_modules/"}, web, "a"},
		"info/exclude":      {map[string]string{"repo/.git/info/exclude": "node_modules"}, web, "a b"},
		"the user's own":    {map[string]string{"repo/.git/HEAD": "", "git/ignore": "node_modules"}, web, "a b"},
		"a linked worktree": {map[string]string{web + "/.git": "gitdir: ../../../main/w", "main/w/commondir": "..", "main/info/exclude": "node_modules"}, web, "a b"},
		"above the top":     {map[string]string{"repo/.git/HEAD": "", ".gitignore": "a"}, web, "a b node_modules node_modules/c"},
		"no repository":     {map[string]string{"repo/.gitignore": "a"}, web, "a b node_modules node_modules/c"},
		"an ignored folder": {map[string]string{".git/HEAD": "", ".gitignore": "*", web + "/.gitignore": ".*\nnode_modules"}, web, "a b"},
		"all files ignored": {map[string]string{".git/HEAD": "", ".gitignore": "*\n!*/"}, web, "a b node_modules node_modules/c"},
		"the home folder":   {map[string]string{".git/info/exclude": "*\n!*/"}, ".", "repo repo/apps repo/apps/web a b node_modules node_modules/c"},
	} {
		t.Run(name, func(t *testing.T) {
			c.files[web+"/a"], c.files[web+"/b"], c.files[web+"/node_modules/c"] = "", "", ""
			tree := plant(t, c.files)
			for _, variable := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
				t.Setenv(variable, tree.Path)
			}
			tree.Path = filepath.Join(tree.Path, c.root)
			var err error
			tree.Box, err = sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: tree.Path}}})
			must(t, err)
			paths, skipped := visited(t, tree)
			if got := strings.ReplaceAll(strings.Join(paths, " "), web+"/", ""); got != c.want || skipped[Failed].Count > 0 {
				t.Errorf("got %q, want %q; failed: %v", got, c.want, skipped[Failed])
			}
		})
	}
}
