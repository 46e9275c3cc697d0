package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/internal/install/hosts"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// startTimeout is how long Codex waits for a server to start. The other hosts wait longer.
const startTimeout = 30 * time.Second

// probe starts an entry as its host would, twice: to make a real call, and to collect the server's own findings.
func probe(ctx context.Context, host hosts.Host, entry hosts.Entry) []serve.Finding {
	project, err := os.MkdirTemp("", "mcptrio-project-") // for a server that asks for roots
	if err != nil {
		return fault("start", err, "set TMPDIR to a folder that you can write")
	}
	defer os.RemoveAll(project)
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	server, err := host.Command(ctx, entry)
	if err != nil {
		return noBinary(err)
	}
	open := roots{}
	if host.GivesRoots {
		open = roots{{URI: sandbox.URI(project)}}
	}
	identity, called, callErr := runSession(ctx, server, open)
	if identity == "" {
		return fault("start", callErr, "correct what that names in the entry, or run the server's install command again")
	}
	binary := serve.Finding{Subject: "binary", Detail: identity + " at " + tool.OneLine(server.Path)}
	findings := append([]serve.Finding{binary}, serverFindings(ctx, host, entry)...)
	switch {
	case callErr == nil:
		findings = append(findings, serve.Finding{Subject: "call", Detail: called + " answered"})
	case !slices.ContainsFunc(findings, func(f serve.Finding) bool { return f.Fault }): // or it would be said twice
		findings = append(findings, fault("call", callErr, "correct what that names in the entry's flags or folders")...)
	}
	return findings
}

func fault(subject string, cause error, remedy string) []serve.Finding {
	return []serve.Finding{{Subject: subject, Detail: cause.Error(), Fault: true, Remedy: remedy}}
}

func noBinary(cause error) []serve.Finding {
	return fault("binary", cause, "run the server's install command again, which writes its absolute path")
}

// serverFindings runs an entry with findingsFlag, and returns what it prints.
func serverFindings(ctx context.Context, host hosts.Host, entry hosts.Entry) (findings []serve.Finding) {
	// The flag goes first, since the arguments may hold a --. But those of a wrapper such as docker start with its own.
	at := 0
	if serverOf("", entry) == "" {
		at = len(entry.Args)
	}
	entry.Args = slices.Insert(slices.Clone(entry.Args), at, "--"+findingsFlag)
	var report []byte
	server, err := host.Command(ctx, entry)
	if err == nil {
		report, err = server.Output()
	}
	if err != nil || json.Unmarshal(report, &findings) != nil {
		return []serve.Finding{{Subject: "machine", Detail: "the server gave no report", Remedy: "check that the entry starts an mcptrio server"}}
	}
	return findings
}

// runSession starts a server, calls one tool and stops it. It returns the server's name and
// version, which are empty if it did not start, and the name of what was called.
func runSession(ctx context.Context, server *exec.Cmd, open roots) (identity, called string, err error) {
	var log bytes.Buffer
	server.Stderr = &log
	stdin, inErr := server.StdinPipe()
	stdout, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return "", "", err
	}
	if err := server.Start(); err != nil {
		return "", "", err
	}
	session := client.NewClient(transport.NewIO(stdout, stdin, nil), client.WithRootsHandler(open))
	identity, err = initialize(ctx, session)
	if err == nil {
		called, err = callHarmlessTool(ctx, session)
	}
	_ = session.Close()
	_ = server.Wait() // the end of its input stops it, or else ctx does
	if identity != "" {
		return identity, called, err
	}
	said := cmp.Or(tool.Cut(strings.TrimSpace(log.String()), 2000), "nothing")
	if errors.Is(err, context.DeadlineExceeded) {
		return "", "", fmt.Errorf("the server did not answer in %v, and said: %s", startTimeout, said)
	}
	return "", "", fmt.Errorf("the server did not start (%v), and said: %s", server.ProcessState, said)
}

// initialize makes the handshake, and returns the server's name and version.
func initialize(ctx context.Context, session *client.Client) (identity string, err error) {
	if err := session.Start(ctx); err != nil {
		return "", err
	}
	hello, err := session.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "mcptrio-doctor", Version: serve.Version()}}})
	if err != nil {
		return "", err
	}
	return hello.ServerInfo.Name + " " + hello.ServerInfo.Version, nil
}

// callHarmlessTool calls a tool that changes nothing, and returns its name.
func callHarmlessTool(ctx context.Context, session *client.Client) (string, error) {
	listed, err := session.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return "", err
	}
	// The command is only a comment, so that no --allow-command can refuse it.
	for _, call := range []mcp.CallToolParams{
		{Name: "list_allowed_directories"},
		{Name: "get_current_time"},
		{Name: "run_command", Arguments: jsontext.Value(`{"command":"# does the shell start?"}`)},
		{Name: "list_jobs"},
	} {
		if !slices.ContainsFunc(listed.Tools, func(t mcp.Tool) bool { return t.Name == call.Name }) {
			continue
		}
		result, err := session.CallTool(ctx, mcp.CallToolRequest{Params: call})
		if err == nil {
			err = resultError(result)
		}
		if err != nil {
			return "", fmt.Errorf("%s failed: %w", call.Name, err)
		}
		return call.Name, nil
	}
	return "tools/list", nil // --tools left none of them
}

// resultError returns the failure that a result reports. A shell that exits with an error on a mere
// comment has failed too, except on Windows, where cmd always does so.
func resultError(result *mcp.CallToolResult) error {
	var job struct {
		ExitCode int    `json:"exit_code"`
		Stderr   string `json:"stderr"`
	}
	structured, _ := json.Marshal(result.StructuredContent)
	_ = json.Unmarshal(structured, &job) // other tools' results leave it empty
	switch {
	case result.IsError && len(result.Content) > 0:
		return errors.New(mcp.GetTextFromContent(result.Content[0]))
	case job.ExitCode != 0 && runtime.GOOS != "windows":
		return fmt.Errorf("the shell exited with %d, and said: %s", job.ExitCode, cmp.Or(strings.TrimSpace(job.Stderr), "nothing"))
	}
	return nil
}

// roots are the folders that we say are open, when a server asks.
type roots []mcp.Root

func (r roots) ListRoots(context.Context, mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	return &mcp.ListRootsResult{Roots: r}, nil
}
