package toolchain

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Cache is a jail's own, lasting folder for what tools would keep in the home folder. The host's
// caches stay read-only, or a command could poison the host's later builds.
// [OpenCache] makes it and Close ends it. Once it is set up, it is safe for concurrent use.
type Cache struct {
	root       *os.Root // Commands write here, so its links must lead nowhere else.
	userIgnore string   // the patterns that the user's git ignores everywhere
}

// OpenCache opens the cache of one owner and one set of roots, and makes it if it is missing.
func OpenCache(stateDir, owner string, roots []sandbox.Root) (*Cache, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %v", owner, roots))
	dir := filepath.Join(stateDir, "cache", fmt.Sprintf("%x", key[:8]))
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &Cache{root: root}, err
}

// Dir returns the folder's path on the host.
func (c *Cache) Dir() string { return c.root.Name() }

// Close leaves the folder for the next jail.
func (c *Cache) Close() { c.root.Close() }

// cacheVariables are the variables that lead tools to a name in the cache.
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

// CacheEnv returns the variables that make tools use a cache, which commands see at the given path.
func CacheEnv(at string) []string {
	downloads := url.URL{Scheme: "file", Path: goDownloads()}
	env := []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.excludesFile",
		"RUSTUP_HOME=" + rustupHome(),
		// The host's module cache has the layout of a proxy. Without -modcacherw, rm cannot clear ours.
		"GOPROXY=" + downloads.String() + "," + goProxies(), "GOFLAGS=-modcacherw",
		"MAVEN_OPTS=-Dmaven.repo.local=" + filepath.Join(at, "maven"),
		"npm_config_update_notifier=false",
	}
	for _, v := range cacheVariables {
		env = append(env, v[0]+"="+filepath.Join(at, v[1]))
	}
	return env
}

// write replaces a file in one step, as commands may be reading it.
func (c *Cache) write(name string, content []byte) error {
	temp := name + "." + rand.Text()
	if err := c.root.WriteFile(temp, content, 0o600); err != nil {
		_ = c.root.Remove(temp) // On a full disk, it exists and is empty.
		return err
	}
	if info, err := c.root.Lstat(name); err == nil && info.IsDir() {
		_ = c.root.RemoveAll(name) // Rename reports a failure.
	}
	return c.root.Rename(temp, name)
}

// goDownloads returns the folder of the modules that the host's Go has downloaded.
func goDownloads() string {
	first := filepath.SplitList(hostPath("GOPATH", "go"))[0]
	config, _ := os.UserConfigDir()
	written := PathSetting(filepath.Join(config, "go", "env"), "GOMODCACHE=") // by go env -w
	return filepath.Join(cmp.Or(hostEnv()["GOMODCACHE"], written, filepath.Join(first, "pkg", "mod")), "cache", "download")
}

// goProxies returns where the toolchain looks for modules by default. The host's own setting may hold a password.
func goProxies() string {
	program, err := LookPath("go")
	if err != nil {
		return "direct"
	}
	return cmp.Or(setting(filepath.Join(RealPath(program), "..", "..", "go.env"), "GOPROXY="), "direct")
}

func rustupHome() string { return hostPath("RUSTUP_HOME", ".rustup") }
func cargoHome() string  { return hostPath("CARGO_HOME", ".cargo") }

var cargoDownloads = []string{"registry/index", "registry/cache", "git/db"}

// LinkCargo fills the jail's CARGO_HOME with links to each file that the host has
// downloaded, since Cargo cannot layer one home on another. What fails is downloaded again.
func (c *Cache) LinkCargo() {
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
	// The index is filed under the name of any mirror that the config sets. One that may hold a credential is left out.
	config, err := os.ReadFile(filepath.Join(home, "config.toml"))
	if err == nil && !bytes.Contains(config, []byte("token")) && !bytes.Contains(config, []byte("@")) {
		_ = c.root.MkdirAll("cargo", 0o700)
		_ = c.write("cargo/config.toml", config)
	}
}
