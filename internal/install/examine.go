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

// startLimit is what the least patient host, Codex, allows a server to start in.
const startLimit = 30 * time.Second

// examine starts an entry as its host would: once to make a real call, and once to hear what it says of the machine.
func examine(ctx context.Context, host hosts.Host, entry hosts.Entry) []serve.Finding {
	project, err := os.MkdirTemp("", "mcptrio-project-") // for a server that asks for roots
	if err != nil {
		return fault("start", err, "set TMPDIR to a folder that you can write")
	}
	defer os.RemoveAll(project)
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()

	server, err := host.Command(ctx, entry)
	if err != nil {
		return noBinary(err)
	}
	var open roots
	if host.GivesRoots {
		open = roots{{URI: sandbox.URI(project)}}
	}
	identity, called, callErr := firstCall(ctx, server, open)
	if identity == "" {
		return fault("start", callErr, "correct what that names in the entry, or run the server's install command again")
	}
	findings := []serve.Finding{{Subject: "binary", Detail: identity + " at " + tool.OneLine(server.Path)}}
	findings = append(findings, askFindings(ctx, host, entry)...)
	switch {
	case callErr == nil:
		findings = append(findings, serve.Finding{Subject: "call", Detail: called + " answered"})
	case !slices.ContainsFunc(findings, func(f serve.Finding) bool { return f.Fault }): // or it would be said twice
		findings = append(findings, fault("call", callErr, "correct what that names in the entry's flags or folders")...)
	}
	return findings
}

func fault(subject string, cause error, cure string) []serve.Finding {
	return []serve.Finding{{Subject: subject, Detail: cause.Error(), Fault: true, Remedy: cure}}
}

func noBinary(cause error) []serve.Finding {
	return fault("binary", cause, "run the server's install command again, which writes its absolute path")
}

func askFindings(ctx context.Context, host hosts.Host, entry hosts.Entry) (findings []serve.Finding) {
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

// firstCall returns the server's name and version, unless it did not start, and what was called.
func firstCall(ctx context.Context, server *exec.Cmd, open roots) (identity, called string, err error) {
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
	host := client.NewClient(transport.NewIO(stdout, stdin, nil), client.WithRootsHandler(open))
	identity, called, err = converse(ctx, host)
	_ = host.Close()
	_ = server.Wait() // the end of its input stops it, or else ctx does
	if identity == "" {
		said := cmp.Or(tool.Cut(strings.TrimSpace(log.String()), 2000), "nothing")
		if errors.Is(err, context.DeadlineExceeded) {
			return "", "", fmt.Errorf("the server did not answer in %v, and said: %s", startLimit, said)
		}
		return "", "", fmt.Errorf("the server did not start (%v), and said: %s", server.ProcessState, said)
	}
	return identity, called, err
}

func converse(ctx context.Context, host *client.Client) (identity, called string, err error) {
	if err := host.Start(ctx); err != nil {
		return "", "", err
	}
	hello, err := host.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "mcptrio-doctor", Version: serve.Version()}}})
	if err != nil {
		return "", "", err
	}
	identity = hello.ServerInfo.Name + " " + hello.ServerInfo.Version
	listed, err := host.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return identity, "", err
	}
	// These change nothing. The command is only a comment, so that no --allow-command can refuse it.
	for _, call := range []mcp.CallToolParams{
		{Name: "list_allowed_directories"},
		{Name: "get_current_time"},
		{Name: "run_command", Arguments: jsontext.Value(`{"command":"# does the shell start?"}`)},
		{Name: "list_jobs"},
	} {
		if !slices.ContainsFunc(listed.Tools, func(t mcp.Tool) bool { return t.Name == call.Name }) {
			continue
		}
		result, err := host.CallTool(ctx, mcp.CallToolRequest{Params: call})
		if err == nil {
			err = failureIn(result)
		}
		if err != nil {
			err = fmt.Errorf("%s failed: %w", call.Name, err)
		}
		return identity, call.Name, err
	}
	return identity, "tools/list", nil // --tools left none of them
}

// failureIn also counts a shell that fails on a mere comment, except on Windows, where cmd does so.
func failureIn(result *mcp.CallToolResult) error {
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
	return &mcp.ListRootsResult{Roots: append([]mcp.Root{}, r...)}, nil
}
