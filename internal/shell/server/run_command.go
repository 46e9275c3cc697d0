package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// maxCommand is just under what Linux lets one argument hold.
const maxCommand = 127 << 10

type runArgs struct {
	Command        string            `json:"command"`
	Workdir        string            `json:"workdir,omitempty" doc:"Default: the first allowed folder"`
	Stdin          string            `json:"stdin,omitempty"`
	Env            map[string]string `json:"env,omitempty"`
	TTY            bool              `json:"tty,omitempty" doc:"Run in a terminal, to answer prompts with write_job"`
	WaitSeconds    float64           `json:"wait_seconds,omitempty" min:"0" max:"55" default:"30" doc:"Default 30, at most 55. 0 also keeps stdin open for write_job"`
	TimeoutSeconds float64           `json:"timeout_seconds,omitempty" min:"0" max:"2592000" default:"600" doc:"Then it is killed. Default 600; 0 for never"`
}

func (s *server) runCommandTool() tool.Tool {
	return tool.NewStructured(tool.Spec{
		Name:  "run_command",
		Title: "Run a command",
		Description: fmt.Sprintf("Run a command in a new %s shell. One that outlasts wait_seconds goes on as a job for read_job.",
			shellName(candidateShells(s.shell)[0])),
		Hints: s.hints(),
	}, s.runCommand)
}

func (s *server) runCommand(ctx context.Context, call *tool.Call, args runArgs) (result, error) {
	env, err := args.validate()
	if err != nil {
		return result{}, err
	}
	box, err := s.grants.Sandbox(ctx, call)
	if err != nil {
		return result{}, err
	}
	args.Workdir, err = resolveWorkdir(box, args.Workdir)
	if err != nil {
		return result{}, err
	}
	if err := s.authorize(ctx, call, args); err != nil {
		return result{}, err
	}
	c := s.client(ctx)
	wait := seconds(args.WaitSeconds)
	if s.oneCall { // returning would end the server, and the command with it
		wait = math.MaxInt64
	}
	spec := job.Spec{Command: args.Command, Dir: args.Workdir, Input: args.Stdin, TTY: args.TTY, Timeout: seconds(args.TimeoutSeconds)}
	command := confine.Command{Dir: args.Workdir, Env: env, Stdin: args.Stdin != "" || wait == 0, TTY: args.TTY}
	j, err := c.jobs.Start(spec, func() (*confine.Process, error) { return s.start(c, box, args.Command, command) })
	if err != nil {
		return result{}, err
	}
	if spec.Timeout > 0 && spec.Timeout <= wait {
		wait = max(wait, spec.Timeout+2*time.Second) // long enough to report that it was killed
	}
	await(ctx, call, j, j.Done(), wait)
	if ctx.Err() != nil {
		j.Stop() // its ID will never reach the client
		return result{}, ctx.Err()
	}
	r := c.unreadResult(j, call.MaxOutput)
	if r.ExitCode == nil {
		r.notef("It is still running; follow it with read_job.")
	}
	if s.oneCall && strings.Contains(strings.Join(r.Notes, " "), j.ID) {
		r.notef("But the job ends with this call; only a running server keeps it.")
	}
	return r, nil
}

// validate refuses arguments that no process could take, and returns the variables as NAME=VALUE.
func (a runArgs) validate() (env []string, err error) {
	switch {
	case strings.TrimSpace(a.Command) == "":
		return nil, errors.New("command is empty")
	case strings.ContainsRune(a.Command, 0):
		return nil, errors.New("command holds a NUL character, which no shell accepts; pass such data in stdin")
	case len(a.Command) > maxCommand:
		return nil, fmt.Errorf("command is %d bytes, and the limit is %d; pass long text in stdin", len(a.Command), maxCommand)
	}
	if a.TTY {
		if err := job.CheckTerminalInput(a.Stdin); err != nil {
			return nil, fmt.Errorf("The command was not run: stdin has too long a line, as %w. %s", err, longLineAdvice)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.ContainsRune(a.Env[name], 0) {
			return nil, fmt.Errorf("env has the entry %.100q, but a name cannot be empty or hold =, and nothing can hold a NUL character", name)
		}
		env = append(env, name+"="+a.Env[name])
	}
	return env, nil
}

func resolveWorkdir(box *sandbox.Sandbox, workdir string) (string, error) {
	if workdir == "" {
		return box.Roots()[0].Path, nil
	}
	entry, err := box.Resolve(workdir, sandbox.Read)
	if err != nil {
		return "", fmt.Errorf("workdir: %w", err)
	}
	defer entry.Close()
	if !entry.Exists || !entry.Info.Mode.IsDir() {
		return "", fmt.Errorf("workdir %q is not an existing folder; a relative one starts at %s", entry.Path, box.Roots()[0].Path)
	}
	return entry.Path, nil
}
