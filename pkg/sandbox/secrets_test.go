package sandbox_test

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func setHome(t *testing.T, dir string) {
	t.Helper()
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
}

// checkReads reads each file that holds "secret" or "inside", and wants just the second kind.
func checkReads(t *testing.T, box *sandbox.Sandbox, top string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		want, ok := map[string]sandbox.Reason{"secret": sandbox.Secret, "inside": allowed}[content]
		path := filepath.Join(top, name)
		if !ok || !sandbox.Contains(box.Roots()[0].Path, path) {
			continue
		}
		if _, err := box.ReadFile(path); reasonOf(err) != want {
			t.Errorf("%s in %s: got %v, want reason %d", name, box.Roots()[0].Path, err, want)
		}
		if err := box.CheckRead(path, 0); reasonOf(err) != want {
			t.Errorf("CheckRead of %s: got %v, want reason %d", name, err, want)
		}
	}
}

func TestCredentialsInAnyHome(t *testing.T) {
	files := map[string]string{}
	for _, name := range []string{
		".npmrc", ".kube/config", ".docker/config.json", ".cargo/credentials.toml", ".claude/.credentials.json", ".codex/auth.json",
		".config/gcloud/credentials.db", ".config/gh/hosts.yml", ".cursor/mcp.json", ".claude.json", ".zsh_history", "vault.kdbx",
		"snap/firefox/common/.mozilla/firefox/a.default/logins.json", ".var/app/com.google.Chrome/config/google-chrome/Default/History",
		"Library/Keychains/login.keychain-db", "Library/Mail/V10/a.emlx", "Library/Application Support/Claude/claude_desktop_config.json",
		"AppData/Roaming/GitHub CLI/hosts.yml", "AppData/Local/Google/Chrome/User Data/Default/Network/Cookies",
	} {
		files["users/ana/"+name] = "secret"
	}
	for _, name := range []string{
		".config/gh/config.yml", ".cargo/config.toml", ".claude/CLAUDE.md", "Library/Fonts/a.ttf",
		"app/.npmrc", "app/.docker/Dockerfile", "app/.cursor/mcp.json", "app/gcloud/deploy.sh", "app/config", "app/auth.json", "app/Library/Mail/Mailer.php",
	} {
		files["users/ana/"+name] = "inside"
	}
	top, _ := build(t, files)
	for _, home := range []string{"users/ana", "elsewhere"} {
		setHome(t, filepath.Join(top, home))
		for _, root := range []string{".", "users/ana", "users/ana/.config", "users/ana/Library", "users/ana/.kube"} {
			checkReads(t, open(filepath.Join(top, root), sandbox.Policy{}), top, files)
		}
	}
}

func TestConfigurationIsHiddenOnlyWithACredential(t *testing.T) {
	for _, c := range []struct {
		name, content string
		want          sandbox.Reason
	}{
		{".npmrc", "registry=http://localhost:4873\r\nalways-auth=true\r\nengine-strict=true\r\n", allowed},
		{".npmrc", "//npm.example/:_authToken=${NPM_TOKEN}\n", allowed},
		{".npmrc", "//npm.example/:_authToken=0a1b2c3d4e\n", sandbox.Secret},
		{".npmrc", "_auth = \"YW5hOnB3\"\n", sandbox.Secret},
		{".yarnrc.yml", "nodeLinker: node-modules\nnpmAuthToken: \"${TOKEN-}\"\n", allowed},
		{".yarnrc.yml", "npmAuthToken: 0a1b2c3d4e\n", sandbox.Secret},
		{"pip.conf", "index-url = https://ana:pw@pypi.example/simple\n", sandbox.Secret},
		{".bundle/config", "BUNDLE_PATH: \"vendor/bundle\"\n", allowed},
		{".bundle/config", "BUNDLE_GEMS__EXAMPLE: \"ana:pw\"\n", sandbox.Secret},
		{"NuGet.Config", `<add key="nuget.org" value="https://nuget.example/v3/index.json" />`, allowed},
		{"NuGet.Config", `<add key="ClearTextPassword" value="0a1b2c3d4e" />`, sandbox.Secret},
		{".m2/settings.xml", "<password>${env.PASSWORD}</password>", allowed},
		{".m2/settings.xml", "<password>0a1b2c3d4e</password>", sandbox.Secret},
		{".mcp.json", `{"env": {"API_KEY": "${API_KEY}", "TOKEN": "YOUR_TOKEN"}, "headers": {"Authorization": "Bearer ${T}"}}`, allowed},
		{".mcp.json", `{"env": {"API_KEY": "0a1b2c3d4e"}}`, sandbox.Secret},
		{".mcp.json", `{"args": ["--api-key", "0a1b2c3d4e"]}`, sandbox.Secret},
		{".mcp.json", `{"headers": {"Authorization": "Bearer 0a1b2c3d4e"}}`, sandbox.Secret},
		{"locales/en/user/settings.json", `{"changePassword":"Change password"}`, allowed},
		{".config/Code/User/settings.json", `{"editor.fontSize": 14}`, allowed},
		{".config/Code/User/settings.json", `{"x.apiKey": "0a1b2c3d4e"}`, sandbox.Secret},
		{".vscode/mcp.json", `{"inputs":[{"id":"api-key","description":"API key","password": true}],"servers":{"a":{"env":{"API_KEY":"${input:k}"}}}}`, allowed},
		{".codex/config.toml", `env_key = "OPENAI_API_KEY"`, allowed},
		{".mcp.json", `{"env": {"GOOGLE_APPLICATION_CREDENTIALS":"./sa.json", "B_TOKEN":"REPLACE_ME", "C_KEY": "sk-your-key", "D_TOKEN": "ghp_xxxxxxxx"}}`, allowed},
		{".mcp.json", `{"env": {"B_TOKEN":"REPLACE_ME", "C_SECRET": "/0a1b/2c3d4e"}}`, sandbox.Secret},
		{".mcp.json", `{"env": {"ACCESS_KEY":"AKIAABCDEFGHIJKLMNOP"}}`, sandbox.Secret},
		{".npmrc.bak", "engine-strict=true\n", allowed},
		{".npmrc.bak", "_authToken=0a1b2c3d4e\n", sandbox.Secret},
		{".terraformrc", `plugin_cache_dir = "/tmp/plugins"`, allowed},
		{".terraformrc", "credentials \"tf.example\" {\n  token = \"0a1b2c3d4e\"\n}", sandbox.Secret},
		{".dbt/profiles.yml", `password: "{{ env_var('PASSWORD') }}"`, allowed},
		{".claude/settings.json", `{"apiKeyHelper": "/bin/helper.sh", "deny": ["Read(./secrets/**)"]}`, allowed},
	} {
		top, _ := build(t, map[string]string{c.name: c.content})
		if _, err := open(top, sandbox.Policy{}).ReadFile(c.name); reasonOf(err) != c.want {
			t.Errorf("%s with %q: got %v, want reason %d", c.name, c.content, err, c.want)
		}
	}
}

func TestBackupsAndLessKnownStoresInAHome(t *testing.T) {
	files := map[string]string{}
	for _, name := range []string{
		".kube/config.bak", ".kube/config-prod", ".kube/prod.yaml", ".kube/configs/prod",
		".npmrc.bak", ".netrc.bak", ".pgpass.old", ".git-credentials~", "#.netrc#", ".netrc.~1~", ".pypirc.2024-01-31", ".ssh.old/work",
		".codex/auth copy.json", ".codex/auth - Copy (2).json", ".docker.bak/config.json", "vault.kdbx.bak", "id_rsa.orig",
		".config/Claude/config.json", ".config/filezilla/sitemanager.xml", ".local/share/amp/secrets.json",
		".config/Slack/Cookies", "Library/Application Support/Slack/Cookies", "AppData/Roaming/Slack/Network/Cookies", "browser/Login Data",
	} {
		files[name] = "secret"
	}
	for _, name := range []string{
		"tests/Login data/cases.csv", "themes/default/cookies/banner.html", "src/huggingface/token/read.py", "src/containers/auth.json",
		"deploy/local/ngrok/Dockerfile", "docs/user/mcp.json", "examples/claude/claude_desktop_config.json", "examples/windsurf/mcp_config.json",
		"PowerShell/PSReadLine/README.md", "App.Keychain/Store.cs", "upstream.keyring", ".claude.json.example", "notes.bak", "id_rsa.pub.bak",
		".config/Slack/settings", ".gitconfig", ".kube-linter.yaml", ".copilot/instructions.md", ".kube.md", ".old",
	} {
		files[filepath.Join("app", name)] = "inside"
	}
	files["app/.kube/deployment.yaml"] = "inside"
	top, _ := build(t, files)
	setHome(t, top)
	checkReads(t, open(top, sandbox.Policy{}), top, files)

	// Each refusal names the glob that lifts it.
	for name := range files {
		_, err := open(top, sandbox.Policy{}).ReadFile(name)
		if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
			if _, err := open(top, sandbox.Policy{Allow: []string{refusal.Rule}}).ReadFile(name); err != nil {
				t.Errorf("with %s allowed: %v", refusal.Rule, err)
			}
		}
	}
}

func TestGitconfigIsHiddenOnlyWithAToken(t *testing.T) {
	const ordinary = `[user]
	signingkey = 0A1B2C3D4E5F6A7B
[core]
	askpass = git-gui--askpass
[credential "https://git.example"]
	helper = osxkeychain
[url "ssh://git@git.example:2222/"]
	insteadOf = https://git.example/
`
	for extra, want := range map[string]sandbox.Reason{
		"":                                     allowed,
		"[github]\n\ttoken = ghp_0a1b2c3d4e\n": sandbox.Secret,
		`[url "https://ana:pw@git.example/"]`:  sandbox.Secret,
	} {
		top, _ := build(t, map[string]string{".gitconfig": ordinary + extra})
		setHome(t, top)
		if _, err := open(top, sandbox.Policy{}).ReadFile(".gitconfig"); reasonOf(err) != want {
			t.Errorf("with %q: got %v, want reason %d", extra, err, want)
		}
	}
}

func TestEnvFiles(t *testing.T) {
	files := map[string]string{}
	for _, name := range []string{
		".envrc", ".envrc.local", "prod.env", "PROD.ENV.bak", ".env-local", ".env_prod", ".env~", "#.env#", ".env copy", ".dev.vars",
		".flaskenv", "example.com.env", ".env.example.local", ".env.js", "a/.env/prod", "a/.env/keys/one",
	} {
		files[name] = "secret"
	}
	for _, name := range []string{
		"example.env", "app.sample.env", ".env-template", ".envrc.example", ".dev.vars.example", "env.go", ".env.d.ts", "vite.env.ts",
		".environment", "go.env", ".env/pyvenv.cfg", ".env/bin/activate", ".env/lib/site.py",
	} {
		files[name] = "inside"
	}
	top, _ := build(t, files)
	checkReads(t, open(top, sandbox.Policy{}), top, files)
}

func TestTargetsOfHiddenLinks(t *testing.T) {
	files := map[string]string{
		"home/.npmrc": "->dotfiles/npmrc", "home/dotfiles/npmrc": "secret",
		"home/.kube": "->dotfiles/kube", "home/dotfiles/kube/config": "secret", "home/dotfiles/kube/prod": "secret",
		"home/.docker": "->dotfiles/docker", "home/dotfiles/docker/config.json": "secret", "home/dotfiles/docker/notes": "inside",
		"home/.config/gh/hosts.yml": "->../../dotfiles/github", "home/dotfiles/github": "secret",
		"home/.ssh": "->dotfiles/ssh", "home/dotfiles/ssh/work": "secret",
		"app/.env": "->settings/dev", "app/settings/dev": "secret",
		"app/.env.local": "->.env.example", "app/.env.example": "inside",
	}
	top, hasLinks := build(t, files)
	if !hasLinks {
		t.Skip("this user cannot make links")
	}
	setHome(t, filepath.Join(top, "home"))
	for _, root := range []string{".", "home/dotfiles", "app"} {
		checkReads(t, open(filepath.Join(top, root), sandbox.Policy{}), top, files)
	}
	if err := open(top, sandbox.Policy{}).CheckMove(filepath.Join(top, "app", "settings"), fs.ModeDir); reasonOf(err) != sandbox.Anchored {
		t.Errorf("moving the target's folder: %v", err)
	}
	if _, err := open(top, sandbox.Policy{Allow: []string{".env"}}).ReadFile("app/.env"); err != nil {
		t.Errorf("with .env allowed: %v", err)
	}
}

func TestFoldersOfCredentials(t *testing.T) {
	files := map[string]string{".kube/config": "secret", ".config/gh/hosts.yml": "secret", ".env/prod": "secret", "app/.docker/Dockerfile": "inside", "app/gh/main.go": "inside"}
	others := map[string]string{".config/Slack/Cookies": "", "old/.docker/config.json.bak": "", ".config/htop/htoprc": ""}
	maps.Copy(files, others)
	top, _ := build(t, files)
	box := open(top, sandbox.Policy{})
	for name, want := range map[string]sandbox.Reason{
		".kube": sandbox.Anchored, ".config/gh": sandbox.Anchored, ".env": sandbox.Anchored, "app/.docker": allowed, "app/gh": allowed,
		".config/Slack": sandbox.Anchored, "old/.docker": sandbox.Anchored, ".config/htop": allowed,
	} {
		if err := box.CheckMove(filepath.Join(top, name), fs.ModeDir); reasonOf(err) != want {
			t.Errorf("moving %s: got %v, want reason %d", name, err, want)
		}
	}
	maps.Copy(files, map[string]string{".kube/config": "inside", ".config/gh/hosts.yml": "inside", ".env/prod": "inside"})
	checkReads(t, open(top, sandbox.Policy{Allow: []string{".kube", "gh/hosts.yml", ".env"}}), top, files)
}
