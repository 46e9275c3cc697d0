package sandbox

// The lists in this file name the places where programs keep credentials.
//
// Each entry is the end of a path, and counts wherever it is found. It is as short as it can be
// without matching a project's files, so that one entry covers every system, snap and Flatpak,
// and a home folder that is mounted or backed up under another name. It also covers backups
// of its names (see originalName). Before the last name, * stands for any one folder.

// settingsFolders are what {settings} stands for at the start of an entry.
var settingsFolders = []string{".config", "Application Support", "Roaming", ".var/app/*/config"}

// credentialStores names the files and folders that are always hidden.
var credentialStores = []string{
	// SSH, GnuPG and version control
	".ssh", ".gnupg", ".gnupg/private-keys-v1.d", ".netrc", "_netrc", ".authinfo", ".authinfo.gpg",
	".git-credentials", ".config/git/credentials", ".gcm/store", ".gcm/dpapi_store", ".subversion/auth", "Roaming/Subversion/auth",
	"gh/hosts.yml", "GitHub CLI/hosts.yml", ".config/hub", "glab-cli/config.yml", ".config/tea/config.yml",
	"sops/age/keys.txt", "mkcert/rootCA-key.pem", ".android/adbkey",
	".filezilla", "filezilla/sitemanager.xml", "filezilla/recentservers.xml",

	// Package registries
	".cargo/credentials", ".cargo/credentials.toml", ".pypirc", "pypoetry/auth.toml", "uv/credentials/credentials.toml",
	".gem/credentials", "share/gem/credentials", ".composer/auth.json", "composer/auth.json",
	".m2/settings-security.xml", ".ivy2/.credentials", ".sbt/.credentials", ".lein/credentials.clj.gpg", ".hex/hex.config",
	"pnpm/auth.ini", "dart/pub-credentials.json", "dart/pub-tokens.json", ".pub-cache/credentials.json",

	// Containers and clusters
	".docker/config.json", ".dockercfg", ".docker/machine/certs", ".docker/machine/machines",
	".config/containers/auth.json", "run/user/*/containers/auth.json", "run/containers/*/auth.json",
	".kube/config", ".kube/configs", ".kube/cache/oidc-login", ".kube/gke_gcloud_auth_plugin_cache", ".minikube/certs", ".minikube/profiles", ".minikube/ca.key",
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
	"credentials.tfrc.json", ".pulumi/credentials.json", ".vault-token", ".doppler",
	".circleci/cli.yml", ".ngrok2", ".config/ngrok", "Application Support/ngrok", "AppData/Local/ngrok",
	".databrickscfg", ".databricks/token-cache.json", ".snowflake", ".snowsql/config", ".streamlit/secrets.toml",
	"huggingface/stored_tokens", ".kaggle", "Microsoft/UserSecrets", ".microsoft/usersecrets",

	// Databases
	".pgpass", "pgpass.conf", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", ".dbeaver/credentials-config.json", ".mongodb/mongosh",

	// MCP hosts and coding agents
	".claude/.credentials.json", ".claude/.config.json",
	"{settings}/Claude/claude_desktop_config.json", "{settings}/Claude/config.json",
	".codex/auth.json", ".codex/.credentials.json", ".gemini/oauth_creds.json", ".gemini/mcp-oauth-tokens.json", ".qwen/oauth_creds.json",
	".copilot/config.json", "github-copilot/apps.json", "github-copilot/hosts.json",
	"{settings}/*/User/mcp.json", ".vscode-server/data/User/mcp.json", "globalStorage/state.vscdb", ".config/cursor/auth.json",
	".codeium/mcp_config.json", ".codeium/*/mcp_config.json", ".gemini/*/mcp_config.json",
	"settings/cline_mcp_settings.json", "globalStorage/*/settings/mcp_settings.json",
	".cline/data/secrets.json", "opencode/auth.json", "opencode/mcp-auth.json", "goose/secrets.yaml", ".lmstudio/mcp.json",
	"io.datasette.llm/keys.json", "share/amp/secrets.json", ".mcp-auth",

	// Browsers: whole profiles, and the files of any other Chromium, Electron or Firefox program
	".mozilla", ".config/mozilla", ".librewolf", "Application Support/Firefox", "Mozilla/Firefox/Profiles",
	".config/google-chrome", ".config/chromium", ".config/microsoft-edge", ".config/vivaldi", ".config/opera", "BraveSoftware",
	"Application Support/Google/Chrome", "Application Support/Chromium", "Application Support/Microsoft Edge",
	".config/google-chrome-beta", ".config/google-chrome-unstable", "Google/Chrome Beta", "Google/Chrome Canary", "Google/Chrome SxS",
	"Application Support/Vivaldi", "com.operasoftware.Opera", "Opera Software",
	"Chrome/User Data", "Chromium/User Data", "Edge/User Data", "Vivaldi/User Data", "Arc/User Data",
	"snap/chromium", "snap/opera", "snap/vivaldi", "app/com.google.Chrome", "app/org.chromium.Chromium", "app/com.microsoft.Edge",
	"Library/HTTPStorages", "Containers/com.apple.Safari",
	"User Data/Local State", "Local Storage/leveldb",
	"key3.db", "key4.db", "logins-backup.json", "signons.sqlite", "cookies.sqlite", "cookies.sqlite-wal",

	// Mail
	".thunderbird", "Library/Thunderbird", "Roaming/Thunderbird", "Containers/com.apple.mail",
	"UBF8T346G9.Office", "AppData/Local/Microsoft/Outlook", "AppData/Local/Microsoft/Olk", "protonmail/bridge-v3",
	".msmtprc", ".config/msmtp", ".mbsyncrc", ".offlineimaprc", ".fetchmailrc", "aerc/accounts.conf",

	// Keychains and password managers
	"Library/Keychains", ".local/share/keyrings", ".gnome2/keyrings", "share/kwalletd", "share/python_keyring", ".pki/nssdb",
	"login.keychain", "System.keychain", "login.keyring",
	"Roaming/Microsoft/Credentials", "AppData/Local/Microsoft/Credentials", "Roaming/Microsoft/Vault", "AppData/Local/Microsoft/Vault",
	"Roaming/Microsoft/Protect", "Roaming/Microsoft/Crypto", "NTUSER.DAT",
	".password-store", "share/gopass", ".lpass", "share/lpass", ".config/op", ".op/config",
	".config/1Password", "AppData/Local/1Password", "2BUA8C4S2C.com.1password", "1password.sqlite",
	".config/Bitwarden", "Application Support/Bitwarden", "Roaming/Bitwarden", "Bitwarden CLI", "bitwarden-appdata", "app/com.bitwarden.desktop",

	// Histories, in which typed secrets end up. See also hasSecretForm.
	".histfile", ".zhistory", ".zsh_sessions", ".bash_sessions", "Windows/PowerShell/PSReadLine", "share/powershell/PSReadLine", "ConsoleHost_history.txt",
	"nushell/history.txt", "nushell/history.sqlite3", "share/atuin", "profile_default/history.sqlite", ".Rhistory", ".dbshell",
}

// credentialFiles names files that are hidden, though a project may have a folder of the same name.
var credentialFiles = []string{
	"Login Data", "Login Data For Account", "Default/Web Data", "huggingface/token", "fish_history",
	"Default/Cookies", "Network/Cookies", "Partitions/*/Cookies", "{settings}/*/Cookies",
}

// configFiles names what holds credentials in a home folder, but is ordinary in a project.
// An entry is hidden if it starts at a home folder, or is a file with a credential in it.
var configFiles = []string{
	".npmrc", "npm/npmrc", "pnpm/rc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", "bunfig.toml",
	"pip.conf", "pip.ini", "uv.toml", ".condarc", ".bundle/config", "NuGet.Config",
	".m2/settings.xml", ".gradle/gradle.properties", ".sentryclirc", ".wakatime.cfg", ".curlrc", ".wgetrc", ".muttrc",
	".terraformrc", "terraform.rc", ".dbt/profiles.yml",

	".mcp.json", "claude_desktop_config.json", ".claude/settings.json", ".claude/settings.local.json",
	".cursor/mcp.json", ".vscode/mcp.json", ".codex/config.toml", ".gemini/settings.json", ".qwen/settings.json",
	".continue/config.json", ".continue/config.yaml", ".kiro/settings/mcp.json", ".roo/mcp.json", ".aider.conf.yml",
	"zed/settings.json", "opencode.json", "goose/config.yaml", "goose/config/config.yaml",
	".copilot/mcp-config.json", "User/mcp.json", "mcp_config.json", "mcp_settings.json", "cline_mcp_settings.json",

	".kube", ".oci", ".jfrog", ".claude/backups", "Library/Safari", "Library/Cookies", "Library/Mail", "Library/Accounts",
}

// sharedConfigFiles names files that commands or the model need, even in a home folder.
// An entry is hidden only if there is a credential in it.
var sharedConfigFiles = []string{
	".gitconfig", ".gitconfig.local", ".config/git/config", "{settings}/*/User/settings.json", ".vscode-server/data/*/settings.json",
}
