package main

import (
	"os/exec"
	"runtime"
)

func measureShell(b *bench) {
	if runtime.GOOS == "windows" {
		return
	}
	dir := b.folder()
	ours, commands := b.start(b.ours("mcp-shell", dir)), b.start(b.npmPeer("mcp-server-commands"))
	for _, c := range []struct{ script, want string }{{"echo hi", "hi\n"}, {"ls /usr", "bin\n"}} {
		b.compare("`"+c.script+"`, confined", 300, ours.running(c.script, c.want),
			peer{"commands, unconfined", commands.calling("run_command", args{"command": c.script}, contains(c.want)), 1})
	}
	b.compare("`true`, confined", 300, ours.running("true", "exit_code: 0"), peer{"bwrap alone", bubblewrap(dir), 2})

	const flood = "yes 0123456789012345678901234567890123456789 | head -c 2000000000; echo; echo end"
	b.compare("A job prints 2 GB", 1, ours.running(flood, "\nend\n"))
	b.limit(megabytes, "Memory after a job prints 2 GB", ours.memory("VmHWM"), 50e6)

	if b.linux != "" {
		large := b.start(b.ours("mcp-shell", b.linux+":ro"))
		b.compare("`echo hi` in the Linux tree", 300, large.running("echo hi", "hi\n"))
		b.compare("First command in the Linux tree", 3, b.firstCommand(b.linux+":ro"))
	}
	b.compare("First command in an empty folder", 10, b.firstCommand(dir))
}

func (c *client) running(script, want string) contender {
	return c.calling("run_command", args{"command": script, "wait_seconds": 55}, contains(want))
}

// firstCommand includes reading the login shell's PATH, building the sandbox, and finding denied names.
func (b *bench) firstCommand(folder string) contender {
	return b.fresh(func(c *client) float64 { return c.running("echo hi", "hi\n")() }, "mcp-shell", folder)
}

func bubblewrap(dir string) contender {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil
	}
	return func() float64 {
		cmd := exec.Command(path, "--new-session", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", dir, dir,
			"--unshare-user", "--unshare-pid", "--unshare-net", "--proc", "/proc", "bash", "-c", "true")
		return timed(func() { check(cmd.Run()) })
	}
}
