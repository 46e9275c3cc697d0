package sandbox

// credentialStores names the files and folders in which programs keep credentials.
//
// Each entry is the end of a path, and is hidden wherever it is found. It is as short as
// it can be without matching a project's files, so that one entry covers every system,
// snap and Flatpak, and a home folder that is mounted or backed up under another name.
var credentialStores = []string{
	// SSH, GnuPG and version control
	".ssh", ".gnupg", ".gnupg/private-keys-v1.d", ".netrc", "_netrc", ".authinfo", ".authinfo.gpg",
	".git-credentials", ".config/git/credentials", ".gcm/store", ".gcm/dpapi_store", ".subversion/auth", "Roaming/Subversion/auth",
	"gh/hosts.yml", "GitHub CLI/hosts.yml", ".config/hub", "glab-cli/config.yml", ".config/tea/config.yml",
	"sops/age/keys.txt", "mkcert/rootCA-key.pem", ".android/adbkey",

	// Package registries
	".cargo/credentials", ".cargo/credentials.toml", ".pypirc", "pypoetry/auth.toml", "uv/credentials/credentials.toml",
	".gem/credentials", "share/gem/credentials", ".composer/auth.json", "composer/auth.json",
	".m2/settings-security.xml", ".ivy2/.credentials", ".sbt/.credentials", ".lein/credentials.clj.gpg", ".hex/hex.config",
	"pnpm/auth.ini", "dart/pub-credentials.json", "dart/pub-tokens.json", ".pub-cache/credentials.json",

	// Containers and clusters
	".docker/config.json", ".dockercfg", ".docker/machine/certs", ".docker/machine/machines", "containers/auth.json",
	".kube/config", ".kube/cache/oidc-login", ".kube/gke_gcloud_auth_plugin_cache", ".minikube/certs", ".minikube/profiles", ".minikube/ca.key",
	"helm/registry/config.json", ".config/helm/repositories.yaml", "Preferences/helm/repositories.yaml", "Roaming/helm/repositories.yaml",
	".config/argocd/config", ".talos/config",

	// Clouds and hosted services
	".aws", ".aws/credentials", ".aws/sso", ".aws/cli", ".s3cfg", ".boto", ".passwd-s3fs", ".mc/config.json", "rclone.conf", ".rclone.conf",
	".config/gcloud", "Roaming/gcloud", "gcloud/credentials.db", "gcloud/access_tokens.db", "gcloud/legacy_credentials",
	"application_default_credentials.json", ".gsutil", ".clasprc.json", ".config/configstore",
	".azure/accessTokens.json", ".azure/AzureRmContext.json", ".azure/TokenCache.dat", ".azd/auth", ".IdentityService",
	"msal_token_cache.json", "msal_token_cache.bin", "service_principal_entries.json", "service_principal_entries.bin",
	".aliyun", ".bluemix", "doctl/config.yaml", "hcloud/cli.toml", ".config/linode-cli", "scw/config.yaml", "openstack/clouds.yaml",
	".fly/config.yml", ".railway/config.json", "com.vercel.cli/auth.json", "com.vercel.cli/Data/auth.json",
	".config/netlify/config.json", "Preferences/netlify/config.json", "netlify/Config/config.json",
	".wrangler/config", ".cloudflared", ".supabase/access-token", ".expo/state.json", ".config/stripe/config.toml", ".twilio-cli",
	".terraformrc", "terraform.rc", "credentials.tfrc.json", ".pulumi/credentials.json", ".vault-token", ".doppler",
	".circleci/cli.yml", ".ngrok2", ".config/ngrok", "Application Support/ngrok", "Local/ngrok",
	".databrickscfg", ".databricks/token-cache.json", ".snowflake", ".snowsql/config", ".dbt/profiles.yml", ".streamlit/secrets.toml",
	"huggingface/token", "huggingface/stored_tokens", ".kaggle", "Microsoft/UserSecrets", ".microsoft/usersecrets",

	// Databases
	".pgpass", "pgpass.conf", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", ".dbeaver/credentials-config.json", ".mongodb/mongosh",

	// MCP hosts and coding agents
	".claude/.credentials.json", ".claude/.config.json",
	"Claude/claude_desktop_config.json", "Application Support/Claude/config.json", "Roaming/Claude/config.json",
	".codex/auth.json", ".codex/.credentials.json", ".gemini/oauth_creds.json", ".gemini/mcp-oauth-tokens.json", ".qwen/oauth_creds.json",
	".copilot/config.json", ".copilot/mcp-config.json", "github-copilot/apps.json", "github-copilot/hosts.json",
	"User/mcp.json", "globalStorage/state.vscdb", "globalStorage/state.vscdb.backup", ".config/cursor/auth.json",
	".codeium/mcp_config.json", "windsurf/mcp_config.json", "antigravity/mcp_config.json", "cline_mcp_settings.json", "settings/mcp_settings.json",
	".cline/data/secrets.json", "opencode/auth.json", "opencode/mcp-auth.json", "goose/secrets.yaml", ".lmstudio/mcp.json",
	"io.datasette.llm/keys.json", ".mcp-auth",

	// Browsers: whole profiles, and the files of any other Chromium, Electron or Firefox program
	".mozilla", ".config/mozilla", ".librewolf", "Application Support/Firefox", "Mozilla/Firefox/Profiles",
	".config/google-chrome", ".config/chromium", ".config/microsoft-edge", ".config/vivaldi", ".config/opera", "BraveSoftware",
	"Application Support/Google/Chrome", "Application Support/Chromium", "Application Support/Microsoft Edge",
	".config/google-chrome-beta", ".config/google-chrome-unstable", "Google/Chrome Beta", "Google/Chrome Canary", "Google/Chrome SxS",
	"Application Support/Vivaldi", "com.operasoftware.Opera", "Opera Software",
	"Chrome/User Data", "Chromium/User Data", "Edge/User Data", "Vivaldi/User Data", "Arc/User Data",
	"snap/chromium", "snap/opera", "snap/vivaldi", "app/com.google.Chrome", "app/org.chromium.Chromium", "app/com.microsoft.Edge",
	"Library/HTTPStorages", "Containers/com.apple.Safari",
	"Login Data", "Login Data For Account", "Default/Web Data", "User Data/Local State", "Default/Cookies", "Default/Network/Cookies", "Local Storage/leveldb",
	"key3.db", "key4.db", "logins-backup.json", "signons.sqlite", "cookies.sqlite", "cookies.sqlite-wal",

	// Mail
	".thunderbird", "Library/Thunderbird", "Thunderbird/Profiles", "Containers/com.apple.mail",
	"UBF8T346G9.Office", "Local/Microsoft/Outlook", "Local/Microsoft/Olk", "protonmail/bridge-v3",
	".msmtprc", ".config/msmtp", ".mbsyncrc", ".offlineimaprc", ".fetchmailrc", "aerc/accounts.conf",

	// Keychains and password managers
	"Library/Keychains", ".local/share/keyrings", ".gnome2/keyrings", "share/kwalletd", "share/python_keyring", ".pki/nssdb",
	"Roaming/Microsoft/Credentials", "Local/Microsoft/Credentials", "Roaming/Microsoft/Vault", "Local/Microsoft/Vault",
	"Roaming/Microsoft/Protect", "Roaming/Microsoft/Crypto", "NTUSER.DAT",
	".password-store", "share/gopass", ".lpass", "share/lpass", ".config/op", ".op/config",
	".config/1Password", "Local/1Password", "2BUA8C4S2C.com.1password", "1password.sqlite",
	".config/Bitwarden", "Application Support/Bitwarden", "Roaming/Bitwarden", "Bitwarden CLI", "bitwarden-appdata", "app/com.bitwarden.desktop",

	// Histories, in which typed secrets end up. See also hasSecretForm.
	".histfile", ".zhistory", ".zsh_sessions", ".bash_sessions", "fish_history", "PowerShell/PSReadLine", "ConsoleHost_history.txt",
	"nushell/history.txt", "nushell/history.sqlite3", "share/atuin", "profile_default/history.sqlite", ".Rhistory", ".dbshell",
}

// configFiles names what holds credentials in a home folder, but is ordinary in a project.
// An entry is hidden if it starts at a home folder, or is a file with a credential in it.
var configFiles = []string{
	".npmrc", "npm/npmrc", "pnpm/rc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", "bunfig.toml",
	"pip.conf", "pip.ini", "uv.toml", ".condarc", ".bundle/config", "NuGet.Config",
	".m2/settings.xml", ".gradle/gradle.properties", ".sentryclirc", ".wakatime.cfg", ".curlrc", ".wgetrc", ".muttrc",

	".mcp.json", "claude_desktop_config.json", ".claude/settings.json", ".claude/settings.local.json",
	".cursor/mcp.json", ".vscode/mcp.json", ".codex/config.toml", ".gemini/settings.json", ".qwen/settings.json",
	".continue/config.json", ".continue/config.yaml", ".kiro/settings/mcp.json", ".roo/mcp.json", ".aider.conf.yml",
	"zed/settings.json", "User/settings.json", "opencode.json", "goose/config.yaml", "goose/config/config.yaml",

	".oci", ".jfrog", ".claude/backups", "Library/Safari", "Library/Cookies", "Library/Mail", "Library/Accounts",
}
