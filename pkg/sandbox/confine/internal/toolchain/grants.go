package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
)

// systemPaths are what every command may read, by operating system.
var systemPaths = map[string][]string{
	"linux": {
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/etc/resolv.conf",
		"/nix/store", "/run/current-system", "/gnu/store",
		// Runtimes size their thread pools and heaps from these.
		"/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm/transparent_hugepage",
	},
	"darwin": {
		"/usr", "/bin", "/sbin", "/etc", "/var/db/timezone", "/var/db/dyld", "/var/select", "/var/run/resolv.conf",
		"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Applications/Xcode.app",
		"/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Library/Preferences/com.apple.dt.Xcode.plist",
	},
}

// toolchainsAtHome are what programs on PATH load from outside their own installation.
var toolchainsAtHome = []string{".local/lib", ".local/share/uv/python", ".tool-versions", ".config/mise/config.toml"}

// A granter adds to a spec what commands may read besides the roots.
type granter struct {
	*spec.Spec
	box   *sandbox.Sandbox
	roots []string
}

// RootPaths returns the paths of a sandbox's roots.
func RootPaths(box *sandbox.Sandbox) (paths []string) {
	for _, root := range box.Roots() {
		paths = append(paths, root.Path)
	}
	return paths
}

// Grant adds to a spec the sandbox's roots and, read-only, the system's files, the installations of
// the programs and of all that is on PATH, and the packages that the host has downloaded.
func Grant(s *spec.Spec, box *sandbox.Sandbox, programs []string) {
	g := granter{s, box, RootPaths(box)}
	s.Home, _ = os.UserHomeDir()
	s.Secrets = box.Private()
	for _, root := range box.Roots() {
		s.Grants = append(s.Grants, spec.Grant{Path: root.Path, At: root.Path, Write: !root.ReadOnly})
	}
	for _, path := range systemPaths[runtime.GOOS] {
		g.grantRead(path)
	}
	for _, dir := range filepath.SplitList(hostEnv()["PATH"]) {
		g.grantBinDir(dir)
	}
	for _, program := range programs {
		if path, err := LookPath(program); err == nil {
			g.grantProgram(path)
		}
	}
	for _, name := range toolchainsAtHome {
		g.grantRead(filepath.Join(s.Home, name))
	}
	for _, name := range certificateVariables {
		g.grantRead(hostEnv()[name])
	}
	g.grantRead(rustupHome())
	g.grantRead(goDownloads())
	for _, name := range cargoDownloads {
		g.grantRead(filepath.Join(cargoHome(), name))
	}
	if os.Geteuid() == 0 && !spec.WithinAny("/etc", g.roots) {
		s.Secrets = append(s.Secrets, notPublic("/etc")...)
	}
}

// resolveGrantable returns a path's real spelling, and whether commands may be given it. A path in a root
// may be a link that a command has made, and one that holds the home folder is too wide.
func resolveGrantable(path string, roots []string) (string, bool) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) || resolved == "/tmp" {
		return "", false
	}
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if spec.WithinAny(RealPath(dir), roots) {
			return "", false
		}
	}
	home, _ := os.UserHomeDir()
	return resolved, resolved != "/" && !sandbox.Contains(resolved, RealPath(home))
}

func (g granter) grantRead(path string) {
	resolved, ok := resolveGrantable(path, g.roots)
	if !ok {
		return
	}
	if !g.Shows(resolved) {
		g.Grants = append(g.Grants, spec.Grant{Path: resolved, At: resolved})
	}
	if clean := filepath.Clean(path); clean != resolved {
		g.Links = append(g.Links, spec.Link{Path: clean, Target: resolved})
	}
}

// grantBinDir grants a folder on PATH with the installation that it belongs to.
func (g granter) grantBinDir(dir string) {
	resolved, ok := resolveGrantable(dir, g.roots)
	// Under WSL, PATH goes on with Windows' folders.
	if !ok || strings.HasPrefix(resolved, "/mnt/c/") {
		return
	}
	covered := g.Shows(resolved)
	if !covered {
		g.grantInstallation(filepath.Dir(resolved), filepath.Base(resolved))
	}
	g.grantRead(dir)
	if covered && resolved != "/usr/local/bin" {
		return
	}
	// A link in a folder such as ~/.local/bin leads to an installation of its own.
	entries, _ := os.ReadDir(resolved)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			g.grantProgram(filepath.Join(resolved, entry.Name()))
		}
	}
}

// grantProgram grants the installation of a program that lies in a bin folder, and any other program alone.
func (g granter) grantProgram(path string) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || g.Shows(target) {
		return
	}
	if dir := filepath.Dir(target); filepath.Base(dir) == "bin" {
		g.grantBinDir(dir)
	} else if info, err := os.Stat(target); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
		g.grantRead(target)
	}
}

// grantInstallation grants the folder above a bin folder if it looks like one toolchain's own,
// as ~/.pyenv or ~/.nvm/versions/node/v22 does. ~/.cargo and ~/.local hold more than that.
func (g granter) grantInstallation(prefix, bin string) {
	holdsRoot := slices.ContainsFunc(g.roots, func(root string) bool { return sandbox.Contains(prefix, root) })
	if _, ok := resolveGrantable(prefix, g.roots); !ok || holdsRoot || filepath.Base(prefix) == ".local" || !slices.Contains([]string{"bin", "sbin", "shims"}, bin) {
		return
	}
	entries, _ := os.ReadDir(prefix)
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return slices.Contains([]string{"lib", "libexec", "versions", "installs", "tools"}, e.Name())
	}) {
		return
	}
	g.grantRead(prefix)
	for _, entry := range entries {
		// Homebrew keeps its databases in var.
		if entry.Name() == "var" || g.box.CheckRead(filepath.Join(g.roots[0], entry.Name()), entry.Type()) != nil {
			g.Secrets = append(g.Secrets, filepath.Join(prefix, entry.Name()))
		}
	}
}

// notPublic lists what an ordinary user cannot read in a folder. Root owns those
// files, so it could read them even without its capabilities.
func notPublic(dir string) (paths []string) {
	_ = filepath.WalkDir(RealPath(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Mode()&0o004 == 0 {
			paths = append(paths, path)
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
	return paths
}
