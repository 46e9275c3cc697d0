package e2e

import (
	"encoding/json/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

var serverNames = []string{"mcp-fs", "mcp-time", "mcp-shell"}

// TestEveryToolSuitsEveryHost holds all tools to the strictest host's rules.
func TestEveryToolSuitsEveryHost(t *testing.T) {
	rejected := regexp.MustCompile(`"(\$schema|\$ref|anyOf|oneOf|allOf)":|"type":\[|:true`)
	for _, name := range serverNames {
		list, err := connect(t, modern, command(t, name)).ListTools(bounded(t), nil)
		must(t, err)
		if encoded, _ := json.Marshal(list.Tools, sdkJSON); len(encoded) > 10_000 || len(list.Tools) == 0 {
			t.Errorf("%s lists %d tools in %d bytes", name, len(list.Tools), len(encoded))
		}
		for _, tool := range list.Tools {
			schemas, _ := json.Marshal([]any{tool.InputSchema, tool.OutputSchema})
			switch hints := tool.Annotations; {
			case !regexp.MustCompile(`^[a-z_]{1,30}$`).MatchString(tool.Name):
				t.Errorf("%s: some host alters this name", tool.Name)
			case tool.Title == "":
				t.Errorf("%s: there is no title", tool.Name)
			case !strings.HasSuffix(tool.Description, ".") || strings.Count(tool.Description, ". ") > 1:
				t.Errorf("%s: the description is not one or two sentences", tool.Name)
			case rejected.Match(schemas):
				t.Errorf("%s: some host rejects %s", tool.Name, rejected.Find(schemas))
			case hints.DestructiveHint == nil || hints.OpenWorldHint == nil || hints.ReadOnlyHint && *hints.DestructiveHint:
				t.Errorf("%s: the hints are missing or contradict each other", tool.Name)
			}
		}
	}
}

// TestLayers keeps a call travelling one way: transport, tool, server, engine, sandbox.
func TestLayers(t *testing.T) {
	const module = "github.com/mcptrio/mcptrio/"
	rules := []struct{ packages, except, mustNotLink, mayLink string }{
		{packages: `^pkg/`, mustNotLink: `^internal/`, mayLink: `^internal/platform/`},
		{packages: `^pkg/(sandbox|watch)|^internal/(history|platform)`, mustNotLink: `mcp-go|pflag`},
		{packages: `^internal/history`, mustNotLink: `^internal/(fs|clock|shell)`},
		{packages: `^internal/(fs|clock|shell)/`, except: `/(server|resources)$`, mustNotLink: `mcp-go`},
		{packages: `^internal/(fs|clock|shell)/`, mustNotLink: `^internal/install`},
		{packages: `^cmd/mcp-fs$`, mustNotLink: `^internal/(clock|shell)|confine`},
		{packages: `^cmd/mcp-shell$`, mustNotLink: `^internal/(clock|fs)`},
		{packages: `^cmd/mcp-time$`, mustNotLink: `^internal/(fs|shell)|^pkg/watch|confine`},
	}
	goTool := testenv.Program(t, "go")
	output, err := exec.Command(goTool, "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "../...").Output()
	must(t, err)
	for _, rule := range rules {
		checked, forbidden := 0, regexp.MustCompile(rule.mustNotLink)
		for line := range strings.Lines(string(output)) {
			paths := strings.Fields(line)
			name := strings.TrimPrefix(paths[0], module)
			if !regexp.MustCompile(rule.packages).MatchString(name) || rule.except != "" && regexp.MustCompile(rule.except).MatchString(name) {
				continue
			}
			checked++
			for _, linked := range paths[1:] {
				local := strings.TrimPrefix(linked, module)
				excused := rule.mayLink != "" && regexp.MustCompile(rule.mayLink).MatchString(local)
				if strings.HasPrefix(linked, "github.com/") && forbidden.MatchString(local) && !excused {
					t.Errorf("%s links %s", name, linked)
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", rule.packages)
		}
	}
}
