package sandbox

import "path/filepath"

// protectedAnywhere names what git or an MCP host runs or obeys in a project.
var protectedAnywhere = []string{
	".git/hooks", ".git/config", ".git/config.worktree", ".git/commondir",
	".git/modules/**/hooks", ".git/modules/**/config",
	".git/worktrees/*/commondir", ".git/worktrees/*/config.worktree",
	".mcp.json", ".claude.json", "claude_desktop_config.json",
	".claude/settings.json", ".claude/settings.local.json",
	".cursor/mcp.json", ".vscode/mcp.json", ".codex/config.toml", ".gemini/settings.json",
	".copilot/mcp-config.json",
}

// protectedAtHome names what a shell, git or an editor runs or obeys in the home folder.
var protectedAtHome = []string{
	".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
	".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout", ".kshrc", ".cshrc", ".tcshrc", ".login",
	".config/fish", ".config/powershell", "Documents/PowerShell", "Documents/WindowsPowerShell",
	".gitconfig", ".config/git/config",
	".config/Code/User/mcp.json", "Library/Application Support/Code/User/mcp.json", "AppData/Roaming/Code/User/mcp.json",
}

func defaultProtected(home string) rules {
	protected := mapped(protectedAnywhere, func(glob string) rule { return newRule(glob, "**/"+glob) })
	if home == "" {
		return protected
	}
	for _, name := range protectedAtHome {
		path := filepath.Join(home, name)
		protected = append(protected, literalRule(path))
		// Dotfile managers keep the real file elsewhere and link to it.
		if target := realPath(path); target != path {
			protected = append(protected, literalRule(target))
		}
	}
	return protected
}
