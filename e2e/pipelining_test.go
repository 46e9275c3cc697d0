package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// pipeline sends messages whose ids count from 0, without waiting, and returns the answers by id.
func (c *rawClient) pipeline(messages ...string) []string {
	c.t.Helper()
	c.send(messages...)
	answers := make([]string, len(messages))
	for range messages {
		var id int
		line := c.next()
		_, err := fmt.Sscanf(line, `{"jsonrpc":"2.0","id":%d`, &id)
		must(c.t, err)
		answers[id] = line
	}
	return answers
}

func TestPipelinedChangesKeepTheirOrder(t *testing.T) {
	dir := tree(t, files{"log": "", "count": "<0>", "batch": ""})
	c := startRaw(t, command(t, "mcp-fs", dir))
	var messages, batch []string
	var appended string
	for i := range 20 {
		line := fmt.Sprint(i, ",")
		appended += line
		messages = append(messages,
			callMessage(3*i, "write_file", args{"path": "log", "content": line, "append": true}),
			callMessage(3*i+1, "edit_file", args{"path": "count", "edits": []args{{"oldText": fmt.Sprintf("<%d>", i), "newText": fmt.Sprintf("<%d>", i+1)}}}),
			callMessage(3*i+2, "read_text_file", args{"path": filepath.Join(dir, "count")}))
		batch = append(batch, callMessage(i, "write_file", args{"path": "batch", "content": line, "append": true}))
	}
	answers := c.pipeline(messages...)
	for i := range 20 {
		wantContains(t, answers[3*i+2], fmt.Sprintf("<%d>", i+1))
	}
	wantEqual(t, contentOf(t, dir, "log"), appended)

	c.send("[" + strings.Join(batch, ",") + "]")
	c.next()
	wantEqual(t, contentOf(t, dir, "batch"), appended)
}

func TestPipelinedWriteEndsAWaitForChanges(t *testing.T) {
	c := startRaw(t, command(t, "mcp-fs", tree(t, nil)))
	_, cursor, _ := strings.Cut(c.pipeline(callMessage(0, "wait_for_changes", args{"path": "."}))[0], "cursor: ")
	cursor, _, _ = strings.Cut(cursor, `"`)
	answers := c.pipeline(
		callMessage(0, "wait_for_changes", args{"path": ".", "cursor": cursor}),
		callMessage(1, "write_file", args{"path": "new.txt", "content": "x"}))
	wantContains(t, answers[0], "new.txt")
}

func TestPipelinedInputKeepsItsOrder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands need a POSIX shell")
	}
	dir := tree(t, nil)
	c := startRaw(t, command(t, "mcp-shell", dir, "--confine", "none"))
	_, id, _ := strings.Cut(c.pipeline(callMessage(0, "run_command", args{"command": "cat > got", "wait_seconds": 0}))[0], `"job_id":"`)
	id, _, _ = strings.Cut(id, `"`)
	c.send(callMessage(-1, "run_command", args{"command": "sleep 100", "wait_seconds": 55})) // it must hold up nothing
	messages := []string{callMessage(0, "read_job", args{"job_id": id, "wait_seconds": 55})}
	var sent string
	for i := 1; i <= 20; i++ {
		sent += fmt.Sprintln(i)
		messages = append(messages, callMessage(i, "write_job", args{"job_id": id, "input": fmt.Sprintln(i), "close": i == 20}))
	}
	wantContains(t, c.pipeline(messages...)[0], `"exit_code":0`)
	wantEqual(t, contentOf(t, dir, "got"), sent)
	c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":-1}}`)
}

func TestLargeAnswersAreBoundedByBytes(t *testing.T) {
	dir := tree(t, files{"a.bin": strings.Repeat("\x00\x01", 3<<20)})
	server := command(t, "mcp-fs", dir)
	c := startRaw(t, server)
	var messages []string
	for id := 0; id < 30; id += 2 {
		messages = append(messages, callMessage(id, "read_media_file", args{"path": "a.bin"}),
			fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"resources/read","params":{"uri":%q}}`, id+1, sandbox.URI(filepath.Join(dir, "a.bin"))))
	}
	c.send("[" + strings.Join(messages, ",") + "]")
	for range messages {
		wantContains(t, c.next(), `"blob":"AAEAAQAB`)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
	if err != nil || hasRaceDetector() {
		return // peak memory is known only on Linux, and the detector multiplies it
	}
	var peak int
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(rest, &peak)
	must(t, err)
	if peak > 200<<10 {
		t.Errorf("the server's memory reached %d kB", peak)
	}
}

func hasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
