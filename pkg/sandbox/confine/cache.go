package confine

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
)

// cache is a jail's own, lasting folder for what tools would keep in the home folder.
// The host's caches stay read-only, or a command could poison the host's later builds.
type cache struct {
	dir  string
	root *os.Root // commands write here, so its links must lead nowhere else
	at   string   // where commands see it
}

var cacheVariables = [][2]string{
	{"XDG_CACHE_HOME", "cache"},
	{"XDG_CONFIG_HOME", "config"},
	{"XDG_STATE_HOME", "state"},
	{"GOCACHE", "cache/go-build"},
	{"GOPATH", "go"},
	{"CARGO_HOME", "cargo"},
	{"npm_config_cache", "npm"},
	{"PNPM_HOME", "pnpm"},
	{"YARN_CACHE_FOLDER", "yarn"},
	{"BUN_INSTALL_CACHE_DIR", "bun"},
	{"GRADLE_USER_HOME", "gradle"},
	{"GIT_CONFIG_GLOBAL", gitConfigName},
	{"GIT_CONFIG_VALUE_0", gitIgnoreName},
}

func (c *cache) env(lay layout) []string {
	downloads := url.URL{Scheme: "file", Path: goDownloads()}
	env := []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.excludesFile",
		"RUSTUP_HOME=" + rustupHome(),
		// The host's module cache has the layout of a proxy. Without -modcacherw, rm cannot clear ours.
		"GOPROXY=" + downloads.String() + "," + goProxies(), "GOFLAGS=-modcacherw",
		"MAVEN_OPTS=-Dmaven.repo.local=" + filepath.Join(c.at, "maven"),
		"npm_config_update_notifier=false",
	}
	for _, v := range cacheVariables {
		env = append(env, v[0]+"="+filepath.Join(c.at, v[1]))
	}
	if lay.Temp != "" {
		env = append(env, "TMPDIR="+lay.Temp)
	}
	return env
}

// write replaces a file in one step, as commands may be reading it.
func (c *cache) write(name string, content []byte) error {
	temp := name + "." + rand.Text()
	if err := c.root.WriteFile(temp, content, 0o600); err != nil {
		_ = c.root.Remove(temp) // on a full disk, it exists and is empty
		return err
	}
	if info, err := c.root.Lstat(name); err == nil && info.IsDir() {
		_ = c.root.RemoveAll(name) // Rename reports it
	}
	return c.root.Rename(temp, name)
}

func goDownloads() string {
	first := filepath.SplitList(atHome("GOPATH", "go"))[0]
	config, _ := os.UserConfigDir()
	written := pathIn(filepath.Join(config, "go", "env"), "GOMODCACHE=") // by go env -w
	return filepath.Join(cmp.Or(hostEnv()["GOMODCACHE"], written, filepath.Join(first, "pkg", "mod")), "cache", "download")
}

// goProxies returns where the toolchain looks for modules by default. The host's own setting may hold a password.
func goProxies() string {
	program, err := LookPath("go")
	if err != nil {
		return "direct"
	}
	program, _ = filepath.EvalSymlinks(program)
	return cmp.Or(valueIn(filepath.Join(program, "..", "..", "go.env"), "GOPROXY="), "direct")
}

func rustupHome() string { return atHome("RUSTUP_HOME", ".rustup") }
func cargoHome() string  { return atHome("CARGO_HOME", ".cargo") }

var cargoDownloads = []string{"registry/index", "registry/cache", "git/db"}

// linkCargo fills the jail's CARGO_HOME with links to each file that the host has
// downloaded, since Cargo cannot layer one home on another. What fails is downloaded again.
func (c *cache) linkCargo() {
	home := cargoHome()
	for _, downloads := range cargoDownloads {
		_ = fs.WalkDir(os.DirFS(home), downloads, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir():
				_ = c.root.MkdirAll(filepath.Join("cargo", name), 0o700)
			default:
				_ = c.root.Symlink(filepath.Join(home, name), filepath.Join("cargo", name))
			}
			return nil
		})
	}
	// The index is filed under the name of any mirror that this sets.
	config, err := os.ReadFile(filepath.Join(home, "config.toml"))
	if err == nil && !bytes.Contains(config, []byte("token")) && !bytes.Contains(config, []byte("@")) && c.root.MkdirAll("cargo", 0o700) == nil {
		_ = c.write("cargo/config.toml", config)
	}
}
