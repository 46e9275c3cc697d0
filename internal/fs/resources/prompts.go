package resources

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const (
	reviewTask = "Review the code in %s. Report real faults first: wrong results, lost data, security holes, races, unhandled errors. " +
		"Then say what is harder to follow than it need be. For each, give the file and line, why it matters, and a fix. If you find nothing serious, say so."
	explainTask = "Explain the project in %s to a programmer who is new to it: what it is for, how it is laid out, " +
		"how its parts work together, how to build, run and test it, and which files to read first. Say what you could not tell from the files."
)

// Prompts returns the prompts, each of which takes a path.
func (p *Provider) Prompts() []mcpserver.ServerPrompt {
	return []mcpserver.ServerPrompt{{
		Prompt: mcp.NewPrompt("review_code", mcp.WithPromptDescription("Review a file, or a folder's most recently changed files"),
			mcp.WithArgument("path", mcp.ArgumentDescription("A file or folder"), mcp.RequiredArgument())),
		Handler: p.promptHandler("", reviewCode),
	}, {
		Prompt: mcp.NewPrompt("explain_project", mcp.WithPromptDescription("Explain a project from its layout, README and build files"),
			mcp.WithArgument("path", mcp.ArgumentDescription("The project's folder; by default the first allowed one"))),
		Handler: p.promptHandler(".", explainProject),
	}}
}

func reviewCode(b *promptBuilder, target *sandbox.Entry) error {
	b.textf(reviewTask, tool.OneLine(target.Path))
	if !target.Exists || !target.Info.Mode.IsDir() {
		return b.embed(target.Path, b.room)
	}
	all := topItems(b.ctx, b.box, target.Path)
	if len(all) == maxListed {
		b.textf("The folder is large, so these are chosen from its topmost %d entries. Name a subfolder to reach deeper ones.", maxListed)
	}
	files := slices.DeleteFunc(all, func(found item) bool { return found.isDir || isNotCode(found.rel) })
	modified := map[string]time.Time{}
	for _, file := range files {
		modified[file.path] = stat(b.box, file.path).ModTime
	}
	slices.SortStableFunc(files, func(a, b item) int { return modified[b.path].Compare(modified[a.path]) })
	b.embedAll(files)
	return nil
}

// isNotCode is true for generated files, and for documents, which are also slow to convert.
func isNotCode(name string) bool {
	endings := []string{".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".map", ".pdf", ".docx", ".xlsx"}
	return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(strings.ToLower(name), end) })
}

// keyFiles are the names that say most about a project, best first.
var keyFiles = []string{
	"readme", "readme.*", "go.mod", "package.json", "cargo.toml", "pyproject.toml", "pom.xml", "build.gradle*", "*.csproj", "gemfile",
	"composer.json", "cmakelists.txt", "architecture.md", "agents.md", "contributing.md", "makefile", "dockerfile", "main.*", "index.*", "lib.rs", "app.*",
}

func explainProject(b *promptBuilder, target *sandbox.Entry) error {
	dir, err := target.OpenDir()
	if err != nil {
		return err
	}
	_ = dir.Close()
	all := topItems(b.ctx, b.box, target.Path)[1:]
	b.textf(explainTask, tool.OneLine(target.Path))
	b.textf("%s", layoutOf(all, b.room/4))

	rank := func(found item) int {
		return slices.IndexFunc(keyFiles, func(pattern string) bool {
			matches, _ := path.Match(pattern, strings.ToLower(path.Base(found.rel)))
			return matches
		})
	}
	files := slices.DeleteFunc(all, func(found item) bool { return found.isDir || rank(found) < 0 })
	slices.SortStableFunc(files, func(a, b item) int { return cmp.Or(a.depth-b.depth, rank(a)-rank(b)) })
	b.embedAll(files)
	return nil
}

// layoutOf lists, in path order, the topmost entries that fit the room.
func layoutOf(all []item, room int) string {
	var lines []string
	for _, found := range all {
		if found.isDir {
			found.rel += "/"
		}
		line := tool.OneLine(found.rel)
		room -= len(line) + 1
		if room < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	if len(lines) < len(all) {
		lines = append(lines, "(The rest did not fit; directory_tree shows it.)")
	}
	return "Its files, without those that git ignores:\n" + strings.Join(lines, "\n")
}
