package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// measureRest times the tools, resources and prompts that no other suite does.
func measureRest(b *bench) {
	for _, files := range []int{100, 1000} {
		dir := b.folder()
		for i := range files {
			fileIn(dir, fmt.Sprintf("%d/file-%d.go", i/20, i), []byte(strings.Repeat(sourceLine, 63)+"oneName()\n"))
		}
		ours, official := b.start(b.ours("mcp-fs", dir, "--max-output=1MiB")), b.start(b.official(dir))
		whole := func(text string) bool { return strings.Count(text, `"file"`) == files }
		b.compare(fmt.Sprintf("directory_tree, %d files", files), 30, ours.calling("directory_tree", args{"path": dir}, whole),
			peer{"official", official.calling("directory_tree", args{"path": dir}, whole), 0})
		from, to := "oneName", "otherName"
		b.compare(fmt.Sprintf("replace_in_files, %d files", files), 3, func() float64 {
			defer func() { from, to = to, from }()
			return verified(ours, "replace_in_files", args{"path": dir, "pattern": from, "replacement": to},
				filepath.Join(dir, "0", "file-0.go"), strings.Repeat(sourceLine, 63)+to+"()\n")
		})
		if files == 100 {
			b.compare("list_allowed_directories", 300, ours.calling("list_allowed_directories", args{}, contains(dir)),
				peer{"official", official.calling("list_allowed_directories", args{}, contains(dir)), 0})
		}
		b.stopServers()
	}

	clock := b.start(b.ours("mcp-time"))
	b.compare("time://now", 300, clock.requesting("resources/read", args{"uri": "time://now/Asia/Tokyo"}, "+09:00"))
	b.compare("plan_meeting", 300, clock.requesting("prompts/get", args{"name": "plan_meeting", "arguments": args{"timezones": "Asia/Tokyo, Europe/Berlin"}}, "Asia/Tokyo"))
	measureJobs(b)
}

func measureJobs(b *bench) {
	c := b.start(b.ours("mcp-shell", b.folder()))
	start := func(command string, wait int) (id string) {
		text, _ := c.call("run_command", args{"command": command, "wait_seconds": wait})
		_, rest, _ := strings.Cut(text, "job_id: ")
		return strings.Fields(rest)[0]
	}
	for _, lines := range []int{10_000, 100_000} {
		id := start(fmt.Sprint("seq ", lines), 30)
		b.compare(fmt.Sprintf("read_job, a page of %d lines", lines), 100, c.calling("read_job", args{"job_id": id, "offset": 0}, contains("\n999\n")))
		b.compare(fmt.Sprintf("job://ID/output, %d lines", lines), 100, c.requesting("resources/read", args{"uri": "job://" + id + "/output"}, fmt.Sprint(lines)))
		b.compare(fmt.Sprintf("diagnose_job, %d lines", lines), 100, c.requesting("prompts/get", args{"name": "diagnose_job", "arguments": args{"job_id": id}}, fmt.Sprint(lines)))
	}
	b.compare("write_job, which waits for the answer to end", 5, c.calling("write_job", args{"job_id": start("cat", 0), "input": "hello\n"}, contains("hello")))
	b.compare("stop_job", 10, func() float64 {
		return c.calling("stop_job", args{"job_id": start("sleep 60", 0)}, contains("stopped"))()
	})
	b.compare("list_jobs", 100, c.calling("list_jobs", args{}, contains("sleep 60")))
}
