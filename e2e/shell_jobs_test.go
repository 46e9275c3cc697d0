package e2e

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestShellResults(t *testing.T) {
	dir := tree(t, files{"sub/file": ""})
	s := startShell(t, dir)

	r := s.run("echo out; echo err >&2; exit 3")
	wantEqual(t, r.reply.text, "status: exited, exit_code: 3, job_id: "+r.JobID+"\n--- stdout ---\nout\n--- stderr ---\nerr\n")
	wantEqual(t, fmt.Sprintln(r.Status, *r.ExitCode, r.Stdout, r.Stderr, r.Notes), "exited 3 out\n err\n []\n")
	wantEqual(t, *s.run("kill -9 $$").ExitCode, 137)
	wantEqual(t, s.succeeds(`printf '\033[31mred\033[0m\n1%%\r99%%\n\377'`), "red\n99%\n\uFFFD")

	r = s.job("run_command", args{"command": `pwd; echo "$A"; cat`, "workdir": "sub", "env": args{"A": "$b c"}, "stdin": "in"})
	wantEqual(t, r.Stdout, dir+"/sub\n$b c\nin")
	wantEqual(t, strings.TrimSpace(s.job("run_command", args{"command": "wc -c", "stdin": strings.Repeat("x", 3<<20)}).Stdout), fmt.Sprint(3<<20))

	s.fails("run_command", args{"command": " "}, "empty")
	s.fails("run_command", args{"command": strings.Repeat("x", 200_000)}, "stdin")
	s.fails("run_command", args{"command": "true", "workdir": "missing"}, "not an existing folder")
	s.fails("run_command", args{"command": "true", "workdir": ".."}, "outside")
	s.fails("run_command", args{"command": "true", "env": args{"A=B": ""}}, "A=B")
	s.fails("read_job", args{"job_id": "nothing"}, "list_jobs")
	s.fails("read_job", args{"job_id": r.JobID, "until": "("}, "regular expression")
	s.fails("write_job", args{"job_id": r.JobID, "input": "x"}, "not running")
}

func TestShellNeverWaitsForAPerson(t *testing.T) {
	testenv.Program(t, "git")
	s := startShell(t, tree(t, files{"file": ""}))
	s.succeeds("cat; git init -q; git config user.name t; git config user.email t@example.com; git add .")
	s.stopped("git commit")
	s.stopped("read -s password < /dev/tty")
	r := s.run("sleep 999 & echo hi")
	wantEqual(t, r.Stdout, "hi\n")
	wantContains(t, r.notes(), "stop_job")
}

func TestShellJobs(t *testing.T) {
	s := startShell(t, tree(t, nil))
	started := s.job("run_command", args{"command": `echo ready; while read line; do echo "got $line"; done; echo end`, "wait_seconds": 0})
	id := started.JobID
	s.job("read_job", args{"job_id": id, "offset": 0, "until": "ready"})
	// The line is shown once: by run_command if the shell was quick, and otherwise now.
	wantEqual(t, started.Stdout+s.job("read_job", args{"job_id": id}).Stdout, "ready\n")
	r := s.job("read_job", args{"job_id": id, "until": "never", "wait_seconds": 0.05})
	wantEqual(t, fmt.Sprintln(r.Status, r.ExitCode, r.Stdout), "running <nil> \n")
	wantContains(t, s.ok("list_jobs", nil).text, id+"  running")

	r = s.job("write_job", args{"job_id": id, "input": "one\n"})
	last := s.finish(s.job("write_job", args{"job_id": id, "input": "two\n", "close": true}))
	wantEqual(t, r.Stdout+last.Stdout+last.Status, "got one\ngot two\nend\nexited")

	r = s.job("run_command", args{"command": "sleep 600", "wait_seconds": 0.01})
	s.fails("write_job", args{"job_id": r.JobID, "input": "x"}, "stdin is closed", "tty")
	wantEqual(t, s.job("stop_job", args{"job_id": r.JobID}).Status, "stopped")
	r = s.finish(s.job("run_command", args{"command": "sleep 600", "timeout_seconds": 0.05}))
	wantEqual(t, r.Status, "timed_out")
	wantContains(t, r.notes(), "timeout_seconds")
}

func TestShellCallWaitsForItsCommand(t *testing.T) {
	dir := tree(t, nil)
	startShell(t, dir) // to skip where nothing can run
	output, err := command(t, "mcp-shell", "call", "run_command", "command=cat; sleep 0.2; echo late", "wait_seconds=0", "--", dir).Output()
	must(t, err)
	wantContains(t, string(output), "status: exited", "late")
}

func TestShellTerminal(t *testing.T) {
	testenv.Program(t, "python3")
	s := startShell(t, tree(t, nil))
	id := s.job("run_command", args{"command": "python3 -q", "tty": true, "wait_seconds": 0}).JobID
	s.job("read_job", args{"job_id": id, "offset": 0, "until": ">>> $"})
	s.job("write_job", args{"job_id": id, "input": "import os, time; print(6 * 7, os.isatty(0)); time.sleep(600)\n"})
	s.job("read_job", args{"job_id": id, "offset": 0, "until": "^42 True$"})
	s.job("write_job", args{"job_id": id, "input": "\x03"})
	wantContains(t, s.job("read_job", args{"job_id": id, "offset": 0, "until": "Interrupt\n>>> "}).Stdout, "42 True", "KeyboardInterrupt")
	wantEqual(t, s.finish(s.job("write_job", args{"job_id": id, "close": true})).Status, "exited")
}

func TestShellDropsNoOutputUnsaid(t *testing.T) {
	s := startShell(t, tree(t, files{"old.csv": "id\r1\r2\r"}))
	for _, tty := range []bool{false, true} {
		r := s.finish(s.job("run_command", args{"command": "cat old.csv", "tty": tty}))
		wantEqual(t, r.Stdout+r.notes(), "id␍1␍2␍")

		r = s.finish(s.job("run_command", args{"command": `printf '10%%\r50%%\r100%%\nab\bc\n'`, "tty": tty}))
		wantEqual(t, r.Stdout, "100%\nac\n")
		wantContains(t, r.notes(), "overwrite", "read_job job_id="+r.JobID+" offset=0")
		page := s.job("read_job", args{"job_id": r.JobID, "offset": 0, "until": "50%"})
		wantEqual(t, page.Stdout+page.notes(), "10%␍50%␍100%\nab␈c\n")
		resource, err := s.ReadResource(bounded(t), &mcp.ReadResourceParams{URI: "job://" + r.JobID + "/output"})
		must(t, err)
		wantContains(t, resource.Contents[0].Text, "\n100%\n", "overwrite")
	}
}

func TestShellTerminalTakesALineWholeOrNotAtAll(t *testing.T) {
	s := startShell(t, tree(t, nil))
	limit := 4095
	if runtime.GOOS == "darwin" {
		limit = 1023
	}
	longest, long := strings.Repeat("x", limit), strings.Repeat("x", 10_000)+"\n"
	start := func(script string) string {
		id := s.job("run_command", args{"command": script, "tty": true, "wait_seconds": 0}).JobID
		s.job("read_job", args{"job_id": id, "until": "ready", "offset": 0})
		return id
	}
	count := func(id string) string {
		s.job("read_job", args{"job_id": id, "wait_seconds": 40})
		return strings.Join(strings.Fields(s.job("read_job", args{"job_id": id, "offset": 0}).Stdout), " ")
	}

	s.fails("run_command", args{"command": "touch ran", "tty": true, "stdin": long}, "not run", fmt.Sprint(limit))
	wantEqual(t, s.succeeds("ls"), "")

	id := start("stty -echo; echo ready; wc -c")
	s.fails("write_job", args{"job_id": id, "input": "short\n" + long}, "nothing was sent", fmt.Sprint(limit))
	s.job("write_job", args{"job_id": id, "input": longest + "\n" + longest})
	s.fails("write_job", args{"job_id": id, "input": "x\n"}, "earlier writes")
	s.job("write_job", args{"job_id": id, "close": true})
	wantEqual(t, count(id), fmt.Sprint("ready ", 2*limit+1))

	id = start("stty -echo -icanon; echo ready; head -n 1 | wc -c")
	s.fails("write_job", args{"job_id": id, "input": "cat\n" + long}, "nothing was sent")
	s.job("write_job", args{"job_id": id, "input": long})
	wantEqual(t, count(id), "ready 10001")
}

func TestShellLongOutput(t *testing.T) {
	s := startShell(t, "--max-output", "20000", tree(t, nil))
	r := s.run("seq 50000; echo failed >&2")
	wantContains(t, r.Stdout, "1\n2\n3\n", "left out", "\n50000\n")
	wantEqual(t, r.Stderr, "failed\n")
	wantContains(t, r.notes(), "read_job job_id="+r.JobID+" offset=")
	wantEqual(t, len(r.reply.text)+len(r.reply.notes) <= 20000, true)

	var got, want strings.Builder
	for offset, more := 0, true; more; more = offset > 0 {
		page := s.job("read_job", args{"job_id": r.JobID, "offset": offset})
		wantContains(t, page.reply.text, page.Stdout)
		got.WriteString(page.Stdout)
		offset = page.NextOffset
	}
	for i := range 50000 {
		fmt.Fprintln(&want, i+1)
	}
	wantEqual(t, got.String(), want.String())

	r = s.run("yes | head -c 70000000; echo end")
	wantContains(t, r.Stdout, "y\nend\n")
	wantContains(t, s.job("read_job", args{"job_id": r.JobID, "offset": 17_000_000}).notes(), "not kept")
}

func TestShellBoundsBothForms(t *testing.T) {
	for _, limit := range []int{1024, 32768} {
		s := startShell(t, "--max-output", fmt.Sprint(limit), tree(t, nil))
		r := s.run(`for i in 1 2 3 4 5 6 7; do mkdir $i; touch $i/.env $i/.mcp.json /usr/$i; done; yes '"' | head -n 50000; false`)
		wantContains(t, r.reply.notes, "pages through them")
		for _, r := range []ran{r, s.job("read_job", args{"job_id": r.JobID, "offset": 0})} {
			encoded, err := json.Marshal(r.reply.StructuredContent, sdkJSON)
			must(t, err)
			if size := max(len(encoded), len(r.reply.text)+len(r.reply.notes)); size > limit {
				t.Errorf("a reply of %d bytes is past the limit of %d", size, limit)
			}
		}
	}
}

func TestShellFollowsBackgroundProcesses(t *testing.T) {
	s := startShell(t, tree(t, nil))
	r := s.finish(s.job("run_command", args{"command": "sleep 600 &", "timeout_seconds": 1}))
	r = s.job("read_job", args{"job_id": r.JobID, "wait_seconds": 40})
	wantContains(t, r.notes(), "killed after 1s", "timeout_seconds")
}

func TestShellKeepsConcurrentJobsApart(t *testing.T) {
	s := startShell(t, tree(t, nil))
	var all sync.WaitGroup
	for i := range 50 {
		all.Go(func() {
			// None ends before all have started.
			r := s.run(fmt.Sprintf("for n in 1 2 3; do echo out%d; echo err%[1]d >&2; done; : > %[1]d; until set -- *; [ $# = 50 ]; do sleep 0.1; done", i))
			wantEqual(t, r.Stdout+r.Stderr, strings.Repeat(fmt.Sprintf("out%d\n", i), 3)+strings.Repeat(fmt.Sprintf("err%d\n", i), 3))
		})
	}
	all.Wait()

	var id string
	for range 64 {
		id = s.job("run_command", args{"command": "exec sleep 600", "wait_seconds": 0}).JobID
	}
	s.fails("run_command", args{"command": "true"}, "64 jobs", "stop_job")
	s.job("stop_job", args{"job_id": id})
	s.succeeds("true")
}

func TestShellProgressCancellationAndResources(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		progress, updates := make(chan string, 1000), make(chan string, 1000)
		host := newHost(&mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.Message },
			ResourceUpdatedHandler:      func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) { updates <- r.Params.URI },
		})
		s := confined(connectHost(t, era, host, &mcp.CommandTransport{Command: command(t, "mcp-shell", tree(t, nil))}))
		next := func(messages chan string) string {
			select {
			case message := <-messages:
				return message
			case <-time.After(patience):
				t.Fatal("no notification came")
				return ""
			}
		}

		ctx, cancel := context.WithCancel(bounded(t))
		defer cancel()
		call := &mcp.CallToolParams{Name: "run_command", Arguments: args{"command": "while :; do echo tick; sleep 0.05; done", "wait_seconds": 55}}
		call.SetProgressToken("token")
		go func() { _, _ = s.CallTool(ctx, call) }()
		id, _, _ := strings.Cut(strings.TrimPrefix(next(progress), "job "), ":")

		uri := "job://" + id + "/output"
		must(t, s.Subscribe(bounded(t), &mcp.SubscribeParams{URI: uri}))
		wantEqual(t, next(updates), uri)
		read, err := s.ReadResource(bounded(t), &mcp.ReadResourceParams{URI: uri})
		must(t, err)
		wantContains(t, read.Contents[0].Text, "status: running", "tick\n")
		listed, err := s.ListResources(bounded(t), nil)
		must(t, err)
		wantEqual(t, listed.Resources[0].URI, uri)

		cancel()
		wantEqual(t, s.finish(ran{Status: "running", JobID: id}).Status, "stopped")
		prompt, err := s.GetPrompt(bounded(t), &mcp.GetPromptParams{Name: "diagnose_job", Arguments: map[string]string{"job_id": id}})
		must(t, err)
		wantContains(t, prompt.Messages[1].Content.(*mcp.EmbeddedResource).Resource.Text, "status: stopped", "tick\n")
	})
}

func TestShellListsItsNewestJobs(t *testing.T) {
	folder := tree(t, nil)
	s := startShell(t, folder)
	var ids []string
	for range 102 {
		ids = append(ids, s.run("true").JobID)
	}
	// A job is forgotten when another starts, so one more than 100 finished jobs may be left.
	lines := strings.Split(strings.TrimSpace(s.ok("list_jobs", nil).text), "\n")
	wantContains(t, lines[0], ids[101]+"  exited (0)")
	wantContains(t, lines[99], ids[2])
	s.fails("read_job", args{"job_id": ids[0]}, "there is no job")

	s = startShell(t, "--max-output", "1024", folder)
	for i := range 9 {
		s.run(fmt.Sprint(": ", i, strings.Repeat(" word", 20)))
	}
	r := s.ok("list_jobs", nil)
	wantContains(t, r.text, ": 8 word")
	wantEqual(t, r.notes, fmt.Sprint(10-strings.Count(r.text, "exited"), " older jobs are left out to fit --max-output."))
}
