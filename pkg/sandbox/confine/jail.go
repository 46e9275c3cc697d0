package confine

import (
	"cmp"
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
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/backend"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/mask"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/process"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/spec"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine/internal/toolchain"
)

// DefaultMaxProcesses bounds one command's processes when a [Config] sets no limit.
const DefaultMaxProcesses = 1024

// defaultMaxWatches bounds the inotify watches of all jails together, since the user's other programs draw on the same limit.
const defaultMaxWatches = 8192

// Config describes a Jail.
type Config struct {
	// Sandbox holds the policy to enforce.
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
	Owner string
	// MaxProcesses bounds each command's processes, and is [DefaultMaxProcesses] if it is left out.
	MaxProcesses int

	// Tests use these to stand in for older systems.
	best        *Level
	landlockCap int
	maxWatches  int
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
//
// Only [Start] makes one, and it is safe for concurrent use. It lasts until [Jail.Close], or until its
// helper process dies or a root is replaced. [Jail.Run] then fails with [ErrBroken]; Close is still needed.
type Jail struct {
	report  Report
	box     *sandbox.Sandbox
	spec    spec.Spec
	backend backend.Backend
	masker  *mask.Masker // nil at None
	cache   *toolchain.Cache
	env     []string
	roots   map[string]os.FileInfo // the folders that were granted, by path
}

// Start builds the best jail that it can. If that is less than config.Least, the error is a [*LevelError],
// and if it cannot enforce the policy, a [*PolicyError]. A failure that is not a level's own, such as
// a full disk, never leads to a lower level: it is returned, and wraps the system's error.
func Start(config Config) (_ *Jail, err error) {
	config.Least = cmp.Or(config.Least, Full)
	if err := config.check(); err != nil {
		return nil, err
	}
	config.StateDir, err = filepath.EvalSymlinks(config.StateDir)
	if err != nil {
		return nil, err
	}
	j := &Jail{roots: map[string]os.FileInfo{}}
	j.box, err = mask.WidenForGit(config.Sandbox)
	if err != nil {
		return nil, err
	}
	// Commands write to the cache, so it is opened first, where trouble with it does not count against a level.
	j.cache, err = toolchain.OpenCache(config.StateDir, config.Owner, config.Sandbox.Roots())
	if err != nil {
		return nil, err
	}
	if backend.Levels[0] != spec.None {
		j.masker = mask.Scan(j.box, cmp.Or(config.maxWatches, defaultMaxWatches))
	}
	err = j.startBestLevel(config)
	if err == nil {
		err = j.prepare(config)
	}
	if err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

// startBestLevel tries the levels from the best down, and keeps the first that passes its canary.
func (j *Jail) startBestLevel(config Config) error {
	var causes []string
	if backend.Levels[0] == spec.None {
		causes = append(causes, "there is no sandbox for "+runtime.GOOS)
	}
	for _, level := range backend.Levels {
		if config.best != nil && Level(level) > *config.best {
			continue
		}
		err := j.startLevel(config, level)
		if err == nil {
			j.report = Report{Level: Level(level), Gaps: backend.Gaps(j.spec)}
			if causes != nil {
				j.report.Cause = errors.New(strings.Join(causes, "; "))
			}
			return nil
		}
		if _, ok := errors.AsType[backend.UnavailableError](err); !ok {
			return fmt.Errorf("cannot prepare the sandbox: %w", err)
		}
		os.RemoveAll(j.spec.Temp)
		causes = append(causes, fmt.Sprintf("%s failed: %v", Level(level), err))
	}
	return errors.New("cannot start commands: " + strings.Join(causes, "; "))
}

// startLevel works out the environment and the grants for one level, and starts a back end that enforces them.
func (j *Jail) startLevel(config Config, level spec.Level) error {
	j.spec = spec.Spec{
		Level: level, Network: config.Network, LandlockCap: config.landlockCap,
		MaxProcesses: cmp.Or(config.MaxProcesses, DefaultMaxProcesses),
	}
	j.env = toolchain.Env(config.Network)
	if level != spec.None {
		toolchain.Grant(&j.spec, j.box, config.Programs)
		cacheAt := j.spec.GrantOwn(j.cache.Dir(), "cache")
		j.env = append(j.env, toolchain.CacheEnv(cacheAt)...)
	}
	if level != spec.None && !level.HasNamespaces() {
		temp, err := os.MkdirTemp("", "mcptrio-")
		if err != nil {
			return err
		}
		j.spec.Temp = temp
		j.spec.GrantOwn(toolchain.RealPath(temp), "")
		j.env = append(j.env, "TMPDIR="+temp)
	}
	started, err := backend.Start(&j.spec, config.StateDir)
	if err == nil {
		j.backend = started
	}
	return err
}

// prepare checks that the level reached is enough, and readies the masker and the cache for commands.
func (j *Jail) prepare(config Config) error {
	if j.report.Level < config.Least {
		return &LevelError{j.report}
	}
	if err := j.report.Level.CheckPolicy(config.Sandbox.Policy()); err != nil {
		return err
	}
	if j.report.Level == None {
		if j.masker != nil {
			j.masker.Close()
			j.masker = nil
		}
		return nil
	}
	for _, root := range j.box.Roots() {
		j.roots[root.Path], _ = os.Stat(root.Path)
	}
	j.masker.Attach(j.backend, j.spec, j.cache, filepath.Join(config.StateDir, "masked-names"))
	j.cache.LinkCargo()
	return j.cache.WriteGitConfig(toolchain.RootPaths(j.box))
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
	for path, before := range j.roots {
		// A grant is for the folder that was there, not for its name.
		if now, err := os.Stat(path); err == nil && !os.SameFile(before, now) {
			j.backend.Close()
			return nil, ErrBroken
		}
	}
	run := j.backend.Run
	if j.masker != nil {
		run = j.masker.Run
		if strings.Contains(c.Args[len(c.Args)-1], "cargo") {
			j.cache.LinkCargo() // The host may have downloaded more.
		}
	}
	p, err := run(process.Command(c))
	if err != nil {
		return nil, err
	}
	return &Process{Stdin: p.Stdin, Stdout: p.Stdout, Stderr: p.Stderr, running: p}, nil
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
func (j *Jail) Notes() (notes []Note) {
	if j.masker != nil {
		for _, note := range j.masker.TakeNotes() {
			notes = append(notes, Note(note))
		}
	}
	return notes
}

// Explain returns the [*sandbox.Refusal] that a command meets when it reads or writes an
// absolute path, or nil if the jail does not stand in its way.
func (j *Jail) Explain(path string, write bool) error {
	if j.masker == nil {
		return nil
	}
	refusal, _ := errors.AsType[*sandbox.Refusal](j.box.CheckWrite(path, 0))
	switch {
	case refusal == nil || refusal.Reason != sandbox.Outside && refusal.Reason != sandbox.ReadOnly:
		return j.masker.Explain(path, write)
	case refusal.Reason == sandbox.Outside && !j.allowsOutside(path, write), refusal.Reason == sandbox.ReadOnly && write:
		return refusal
	}
	return nil
}

// allowsOutside reports whether commands may use a path that is in no root.
func (j *Jail) allowsOutside(path string, write bool) bool {
	grant, granted := j.spec.GrantFor(path)
	linked := slices.ContainsFunc(j.spec.Links, func(link spec.Link) bool { return sandbox.Contains(link.Path, path) })
	return grant.Write || !write && (granted || linked) || spec.WithinAny(path, []string{"/dev", "/proc"})
}

// Listen listens on a port of the loopback that commands see; 0 picks a free one.
func (j *Jail) Listen(port int) (net.Listener, error) {
	return j.backend.Listen("127.0.0.1:" + strconv.Itoa(port))
}

// Dial connects to a port of the loopback that commands see.
func (j *Jail) Dial(port int) (net.Conn, error) {
	conn, err := j.backend.Dial("127.0.0.1:" + strconv.Itoa(port))
	if err != nil {
		return j.backend.Dial("[::1]:" + strconv.Itoa(port)) // Some servers take "localhost" to mean this.
	}
	return conn, nil
}

// Done is closed once the jail can run no more commands.
func (j *Jail) Done() <-chan struct{} { return j.backend.Done() }

// Close ends every command, and removes the jail's temporary files. Its caches stay for the next jail.
func (j *Jail) Close() {
	if j.backend != nil {
		j.backend.Close()
	}
	if j.masker != nil {
		j.masker.Close()
	}
	j.cache.Close()
	os.RemoveAll(j.spec.Temp) // This does nothing if there is none.
}
