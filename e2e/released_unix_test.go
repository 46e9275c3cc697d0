//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// testdata/released is a state folder and an audit log that mcp-fs wrote at commit 911815d. Users have such files, so
// every later version must open them whole. Never write them again with a newer build.
//
// The server's folder then had this name. It is long so that any test's folder fits in its place.
var releasedFolder = "/tmp/" + strings.Repeat("_", 195)

// releasedState returns a copy of the released state folder whose history is about dir.
func releasedState(t *testing.T, dir string) string {
	t.Helper()
	state := t.TempDir()
	must(t, os.CopyFS(state, os.DirFS("testdata/released")))
	must(t, os.Chmod(filepath.Join(state, "mcptrio/tokens/mcp-fs"), 0o600))
	records, err := filepath.Glob(filepath.Join(state, "mcptrio/history/done/*"))
	must(t, err)
	for _, record := range records {
		header, rest, _ := bytes.Cut([]byte(contentOf(t, record)), []byte("\n"))
		moved := bytes.ReplaceAll(header, []byte(releasedFolder), []byte(dir))
		// A record holds offsets into itself, so its first line is padded to the length that it had.
		padding := strings.Repeat(" ", len(header)-len(moved))
		must(t, os.WriteFile(record, fmt.Appendf(nil, "%s%s\n%s", moved, padding, rest), 0o600))
	}
	return state
}

func TestReleasedHistoryCanBeUndone(t *testing.T) {
	dir := tree(t, files{"draft.txt": "second draft\n", "log.txt": "one\ntwo\n", "there.txt": "moved\n", "new/made.txt": "made\n"})
	server := command(t, "mcp-fs", dir)
	server.Env = append(server.Env, "XDG_STATE_HOME="+releasedState(t, dir))
	c := connect(t, modern, server)

	var tools []string
	for line := range strings.Lines(c.ok("list_history", nil).text) {
		fields := strings.Fields(line)
		c.ok("undo", args{"id": fields[0]})
		tools = append(tools, fields[2])
	}
	wantEqual(t, strings.Join(tools, " "), "delete_file write_file move_file write_file edit_file")
	for name, want := range (files{
		"draft.txt": "first draft\n", "log.txt": "one\n", "here.txt": "moved\n",
		"notes/100% é.txt": "caf\xe9\r\n", "notes/old/run.sh": "#!/bin/sh\n", "notes/link": "first draft\n",
	}) {
		wantEqual(t, contentOf(t, dir, name), want)
	}
	wantEqual(t, c.ok("list_directory", args{"path": "."}).text, "[FILE] draft.txt\n[FILE] here.txt\n[FILE] log.txt\n[DIR] notes")
	script, err := os.Stat(filepath.Join(dir, "notes/old/run.sh"))
	must(t, err)
	wantEqual(t, script.Mode().Perm(), 0o755)
}

func TestReleasedTokenStillAdmits(t *testing.T) {
	dir := tree(t, nil)
	server := command(t, "mcp-fs", dir)
	server.Env = append(server.Env, "XDG_STATE_HOME="+releasedState(t, dir))
	token := bearer(strings.TrimSpace(contentOf(t, "testdata/released/mcptrio/tokens/mcp-fs")))
	status, _ := token.get(t, serveHTTP(t, server).url+"/metrics")
	wantEqual(t, status, http.StatusOK)
}

func TestReleasedAuditLogIsContinuedAndSummarised(t *testing.T) {
	dir := tree(t, nil)
	log := filepath.Join(releasedState(t, dir), "audit.log")
	must(t, command(t, "mcp-fs", "call", "list_allowed_directories", "--", "--audit-log", log, dir).Run())
	summary, err := command(t, "mcp-fs", "stats", log).Output()
	must(t, err)
	if !regexp.MustCompile(`(?m)^total +8 +1 `).Match(summary) {
		t.Errorf("want the seven released calls, one of them an error, and the new one:\n%s", summary)
	}
}
