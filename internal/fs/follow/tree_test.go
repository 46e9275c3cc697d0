package follow

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestNoFolderIsLeftOutOnOldRules(t *testing.T) {
	_, topic := newTopic(t)
	tree, exclude := &Tree{box: topic.Box, top: topic.Path}, filepath.Join(topic.Path, ".git", "info", "exclude")
	testenv.Must(t, os.MkdirAll(filepath.Dir(exclude), 0o755))
	testenv.Must(t, os.Mkdir(filepath.Join(topic.Path, "src"), 0o755))
	for _, rule := range []string{"out", "tmp"} { // long, and of one length
		testenv.Must(t, os.WriteFile(exclude, []byte(strings.Repeat("# comment\n", 200)+rule), 0o644))
		if entered := tree.enters(filepath.Join(topic.Path, "out")); entered != (rule != "out") {
			t.Errorf("with the rule %s, out is entered: %v", rule, entered)
		}
	}
}
