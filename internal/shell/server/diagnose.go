package server

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/shell/job"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/sandbox/confine"
)

const (
	diagnosedBytes = 8 << 10 // from the end of each stream
	maxDiagnoses   = 3
)

// The kernel does not say what it refused, so the cause is inferred from these parts of programs' own messages.
var (
	writeErrors  = []string{"read-only file system", "resource busy"}
	accessErrors = []string{"permission denied", "operation not permitted"}
	// The mask of a denied file can be a socket, which programs cannot open and archivers pass over.
	maskErrors    = []string{"no such device or address", "socket ignored", "skipping socket", "skipping non-regular", "ignoring special file"}
	missingErrors = []string{"no such file or directory", "directory nonexistent"}
	remoteErrors  = []string{
		"network is unreachable", "could not resolve", "couldn't resolve", "unable to resolve", "failure in name resolution", "name or service not known",
		"eai_again", "enotfound", "enetunreach", "dial tcp: lookup", "unknownhostexception", "offline mode", "--offline",
	}
	connectErrors = []string{"connection refused", "econnrefused", "failed to connect", "couldn't connect"}
	socketWords   = []string{"socket", "listen", "connect"}
)

// silentCurl holds, by exit code, the messages that curl -s leaves out.
var silentCurl = map[int]string{6: "could not resolve", 7: "failed to connect"}

// pathLike matches a quoted string or a word.
var pathLike = regexp.MustCompile(`'[^']+'|"[^"]+"|‘[^’]+’|[^\s:;,()'"‘’]+`)

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// diagnose names the rule and the flag behind each failure in a job's output that the sandbox caused.
// Of a job that has not failed it reads only stderr, since stdout may hold the log of some other program.
func (r *runner) diagnose(j *job.Job, from [2]int64, failed bool) (notes []string) {
	if r.level == confine.None {
		return nil
	}
	for i, log := range j.Logs {
		if i == 0 && !failed && !j.TTY {
			continue
		}
		for line := range strings.Lines(log.Tail(from[i], diagnosedBytes)) {
			note := cmp.Or(r.explainFileError(j.Dir, line), r.explainNetworkError(line))
			if note != "" && len(notes) < maxDiagnoses && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	if code := j.State().ExitCode; code != nil && notes == nil && strings.Contains(j.Command, "curl ") {
		if note := r.explainNetworkError(silentCurl[*code]); note != "" {
			return []string{note}
		}
	}
	return notes
}

// explainNetworkError returns the note for a message about the network, or "" if the sandbox did not cause it.
func (r *runner) explainNetworkError(line string) string {
	lower := strings.ToLower(line)
	remote, local := containsAny(lower, remoteErrors), containsAny(lower, connectErrors)
	socketRefused := containsAny(lower, accessErrors) && containsAny(lower, socketWords)
	switch {
	case r.options.network:
	case r.level == confine.Reduced && (remote || local || socketRefused):
		return "Sandbox: at confinement level reduced, commands have no network sockets, even on the loopback. The user can start the server with --network."
	case remote && len(r.options.hosts) > 0:
		return "Sandbox: commands reach the network only through the proxy in HTTPS_PROXY, and only hosts given with --allow-host. For a program that ignores proxies, the user can use --network."
	case remote || local && !r.level.HasNamespaces():
		return "Sandbox: commands have no network. The user can allow a host with --allow-host NAME, or all with --network."
	case local:
		return "Sandbox: commands have their own loopback and no other network. The user can pass a local service in with --host-port PORT, or allow a host with --allow-host NAME."
	}
	return ""
}

// explainFileError returns the note for a message about a file, or "" if the sandbox did not cause it.
// Relative paths in the message are taken to start at dir.
func (r *runner) explainFileError(dir, line string) string {
	lower := strings.ToLower(line)
	writing, refused, masked := containsAny(lower, writeErrors), containsAny(lower, accessErrors), containsAny(lower, maskErrors)
	if !writing && !refused && !masked && !containsAny(lower, missingErrors) {
		return ""
	}
	paths := pathsIn(strings.TrimPrefix(line, r.shell+":"))
	err := r.explainPaths(dir, paths, writing || refused)
	refusal, ok := errors.AsType[*sandbox.Refusal](err)
	if ok && refusal.Reason == sandbox.Outside && sandbox.Contains("/tmp", refusal.Path) {
		if !r.level.HasNamespaces() || !refused && !masked {
			return fmt.Sprintf("Sandbox: %.600s Commands have a temporary folder of their own, which mktemp uses.", err)
		}
		err = nil // it is the commands' own /tmp
	}
	if err == nil && r.level == confine.Full && (refused || masked) {
		err = explainNames(r.box, paths)
	}
	if err == nil {
		return ""
	}
	return fmt.Sprintf("Sandbox: %.600s", err)
}

// pathsIn returns the words of an error message that may be paths, last first.
func pathsIn(line string) (paths []string) {
	for _, word := range slices.Backward(pathLike.FindAllString(line, -1)) {
		path := strings.Trim(word, `'"‘’`)
		isProgram := strings.HasPrefix(line, word+":") && strings.Count(line, ":") > 1
		isProse := path == word && !strings.ContainsAny(path, "/.") && !strings.Contains(line, word+":")
		if !isProgram && !isProse {
			paths = append(paths, path)
		}
	}
	return paths
}

// explainNames returns the refusal for the first path that has a denied name, wherever it leads.
// A message may give a path from a folder that the command has changed to, or that of a copy.
func explainNames(box *sandbox.Sandbox, paths []string) error {
	for _, path := range paths {
		inRoot := filepath.Join(box.Roots()[0].Path, filepath.Clean("/"+path))
		refusal, ok := errors.AsType[*sandbox.Refusal](box.CheckRead(inRoot, 0))
		if ok && (refusal.Reason == sandbox.Secret || refusal.Reason == sandbox.Denied) {
			refusal.Path = path
			return refusal
		}
	}
	return nil
}

// explainPaths returns the refusal for the first path that has one.
func (r *runner) explainPaths(dir string, paths []string, write bool) error {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		path = filepath.Clean(path)
		if err := r.jail.Explain(path, write); err != nil {
			return err
		}
		if r.box.CheckRead(path, 0) != nil {
			continue
		}
		// The name may be a link to somewhere else.
		entry, err := r.box.Resolve(path, sandbox.Read)
		if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
			return refusal
		} else if err == nil {
			entry.Close()
		}
	}
	return nil
}
