package confine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// DefaultMaxProcesses bounds one command's processes when a [Config] sets no limit.
const DefaultMaxProcesses = 1024

// Config describes a Jail.
type Config struct {
	Sandbox *sandbox.Sandbox
	// Least is the least confinement to accept, and [Full] if it is left out. The best that can be built is used.
	Least Level
	// Network gives commands the host's whole network.
	Network bool
	// Programs are what commands must be able to run, by name or by path, besides all that is on PATH.
	Programs []string
	// StateDir is the absolute path of an existing folder, where caches are kept between runs.
	// It should be among the policy's private paths.
	StateDir string
	// Owner keeps apart the caches of users who have the same roots.
	Owner        string
	MaxProcesses int

	// Tests use these to stand in for older systems.
	best        *Level
	landlockCap int
}

func (c Config) check() error {
	switch {
	case c.Sandbox == nil || len(c.Sandbox.Roots()) == 0:
		return errors.New("confine: Config.Sandbox must be a sandbox with at least one root")
	case c.Least < None || c.Least > Full:
		return fmt.Errorf("confine: Config.Least is %v, which is no level", c.Least)
	case !filepath.IsAbs(c.StateDir):
		return fmt.Errorf("confine: Config.StateDir must be an absolute path, not %q", c.StateDir)
	case c.MaxProcesses < 0:
		return fmt.Errorf("confine: Config.MaxProcesses is negative: %d", c.MaxProcesses)
	}
	return nil
}

// A Jail runs commands that share one confinement: its files, loopback and processes.
// Only [Start] makes one. It is safe for concurrent use.
type Jail struct {
	report   Report
	layout   layout
	launcher *launcher
	box      *sandbox.Sandbox
	roots    map[string]os.FileInfo
	env      []string
	cache    *cache
	warden   *warden // nil at None
}

// Start builds the best jail that it can. If that is less than config.Least, the error is a [*LevelError].
// A failure that is not a level's own, such as a full disk, never leads to a lower level:
// it is returned, and wraps the system's error.
func Start(config Config) (_ *Jail, err error) {
	config.Least = cmp.Or(config.Least, Full)
	if err := config.check(); err != nil {
		return nil, err
	}
	if config.StateDir, err = filepath.EvalSymlinks(config.StateDir); err != nil {
		return nil, err
	}
	box, err := widenForGit(config.Sandbox)
	if err != nil {
		return nil, err
	}
	// Commands write to the cache, so trouble with it must not count against a level.
	key := sha256.Sum256(fmt.Appendf(nil, "%q %v", config.Owner, config.Sandbox.Roots()))
	cacheDir := filepath.Join(config.StateDir, "cache", fmt.Sprintf("%x", key[:8]))
	if err := errors.Join(os.MkdirAll(cacheDir, 0o700), os.Chmod(cacheDir, 0o700)); err != nil {
		return nil, err
	}
	var causes []string
	var names *survey
	if len(levels()) == 1 {
		causes = append(causes, "there is no sandbox for "+runtime.GOOS)
	} else {
		names = startSurvey(box, newNotifier()) // while the login shell runs and the walls are built
	}
	defer func() {
		if err != nil {
			names.close()
		}
	}()
	for _, level := range levels() {
		if config.best != nil && level > *config.best {
			continue
		}
		j := &Jail{box: box, cache: &cache{dir: cacheDir}}
		if err := j.build(config, level); err != nil {
			j.Close()
			if _, ok := errors.AsType[unavailableError](err); !ok {
				return nil, fmt.Errorf("cannot prepare the sandbox: %w", err)
			}
			causes = append(causes, fmt.Sprintf("%s failed: %v", level, err))
			continue
		}
		j.report = Report{Level: level, Gaps: gaps(j.layout)}
		if causes != nil {
			j.report.Cause = errors.New(strings.Join(causes, "; "))
		}
		if level < config.Least {
			err = &LevelError{j.report}
		} else if err = level.CheckPolicy(config.Sandbox.Policy()); err == nil {
			err = j.furnish(config, names)
		}
		if err != nil {
			j.Close()
			return nil, err
		}
		return j, nil
	}
	return nil, errors.New("cannot start commands: " + strings.Join(causes, "; "))
}

func (j *Jail) build(config Config, level Level) (err error) {
	j.layout = layout{
		Level: level, Network: config.Network, LandlockCap: config.landlockCap,
		MaxProcesses: cmp.Or(config.MaxProcesses, DefaultMaxProcesses),
	}
	if level == None {
		j.launcher, err = newLauncher(j.layout)
		return blameLevel(err)
	}
	j.layout.grantPolicy(j.box, config.Programs)
	j.cache.at = j.layout.grantOwn(j.cache.dir, "cache")
	if !level.HasNamespaces() {
		if j.layout.Temp, err = os.MkdirTemp("", "mcptrio-"); err != nil {
			return err
		}
		temp, _ := filepath.EvalSymlinks(j.layout.Temp)
		j.layout.grantOwn(temp, "")
	}
	bird, err := newCanary(config.StateDir, &j.layout)
	if err != nil {
		return err
	}
	defer bird.close()
	slices.SortFunc(j.layout.Grants, func(a, b grant) int { return strings.Compare(a.At, b.At) })
	if j.launcher, err = newLauncher(j.layout); err != nil {
		return blameLevel(err)
	}
	return blameLevel(bird.prove(j.launcher, j.layout))
}

// furnish prepares what commands need once the walls stand.
func (j *Jail) furnish(config Config, names *survey) (err error) {
	j.env = baseEnv(config.Network)
	if j.layout.Level == None {
		names.close()
		return nil
	}
	if j.cache.root, err = os.OpenRoot(j.cache.dir); err != nil {
		return err
	}
	j.env = append(j.env, j.cache.env(j.layout)...)
	j.roots = map[string]os.FileInfo{}
	for _, root := range j.box.Roots() {
		j.roots[root.Path], _ = os.Stat(root.Path)
	}
	j.cache.linkCargo()
	j.warden = newWarden(j, names, filepath.Join(config.StateDir, "masked-names"))
	return j.warden.git.writeConfig()
}

// Report says what the jail's level is, and what that leaves open.
func (j *Jail) Report() Report { return j.report }

// Run starts a command. The first one waits until the roots have been searched for denied and protected names.
func (j *Jail) Run(c Command) (*Process, error) {
	c.Dir = cmp.Or(c.Dir, j.box.Roots()[0].Path)
	if err := c.check(); err != nil {
		return nil, err
	}
	// Of two values for one name, Environ keeps the later.
	c.Env = (&exec.Cmd{Env: slices.Concat(j.env, []string{"PWD=" + c.Dir}, c.Env)}).Environ()
	if j.warden == nil {
		return j.launcher.run(c)
	}
	for path, before := range j.roots {
		// The walls hold the folder that was there, not its name.
		if now, err := os.Stat(path); err == nil && !os.SameFile(before, now) {
			j.launcher.close()
			return nil, ErrBroken
		}
	}
	if strings.Contains(c.Args[len(c.Args)-1], "cargo") {
		j.cache.linkCargo() // the host may have downloaded more
	}
	return j.warden.run(c)
}

// A Note tells of something that has happened to denied or protected names.
type Note struct {
	// Text is one or more whole sentences.
	Text string
	// Masked is set if the names are now hidden from commands, which Policy.Allow may lift.
	Masked bool
}

// News is [Jail.Notes] for a caller that needs only the texts.
func (j *Jail) News() (texts []string) {
	for _, note := range j.Notes() {
		texts = append(texts, note.Text)
	}
	return texts
}

// Notes returns, once each, what commands have done to denied and protected names.
func (j *Jail) Notes() []Note {
	if j.warden == nil {
		return nil
	}
	return j.warden.takeNews()
}

// Explain returns the refusal that a command meets when it reads or writes an
// absolute path, or nil if the jail does not stand in its way.
func (j *Jail) Explain(path string, write bool) error {
	if j.warden == nil {
		return nil
	}
	refusal, _ := errors.AsType[*sandbox.Refusal](j.box.CheckWrite(path, 0))
	g, granted := j.layout.grantFor(path)
	switch {
	case refusal == nil:
		return j.warden.explain(path, write)
	case refusal.Reason == sandbox.Outside:
		system := withinAny(path, []string{"/dev", "/proc"}) || withinAny(path, j.layout.linkPaths()) && !write
		if !system && (!granted || write && !g.Write) {
			return refusal
		}
	case refusal.Reason == sandbox.ReadOnly:
		if write {
			return refusal
		}
	default:
		return j.warden.explain(path, write)
	}
	return nil
}

// Listen listens on a port of the loopback that commands see; 0 picks a free one.
func (j *Jail) Listen(port int) (net.Listener, error) {
	return j.launcher.listen("127.0.0.1:" + strconv.Itoa(port))
}

// Dial connects to a port of the loopback that commands see.
func (j *Jail) Dial(port int) (net.Conn, error) {
	conn, err := j.launcher.dial("127.0.0.1:" + strconv.Itoa(port))
	if err != nil {
		return j.launcher.dial("[::1]:" + strconv.Itoa(port)) // where some servers take "localhost" to be
	}
	return conn, nil
}

// Done is closed once the jail can run no more commands.
func (j *Jail) Done() <-chan struct{} { return j.launcher.dead }

// Close ends every command.
func (j *Jail) Close() {
	if j.launcher != nil {
		j.launcher.close()
	}
	if j.warden != nil {
		j.warden.close()
	}
	if j.cache.root != nil {
		j.cache.root.Close()
	}
	if j.layout.Temp != "" {
		os.RemoveAll(j.layout.Temp)
	}
}
