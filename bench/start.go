package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"time"
)

func measureStart(b *bench) {
	dir := b.folder()
	servers := []struct {
		name    string
		command func() *exec.Cmd
	}{
		{"mcp-fs", func() *exec.Cmd { return b.ours("mcp-fs", dir) }},
		{"mcp-time", func() *exec.Cmd { return b.ours("mcp-time") }},
		{"mcp-shell", func() *exec.Cmd { return b.ours("mcp-shell", dir) }},
	}
	official := func() *exec.Cmd { return b.official(dir) }
	startUp := func(_ *client, _ []byte, elapsed float64) float64 { return elapsed }
	listSize := func(_ *client, list []byte, _ float64) float64 { return float64(len(list)) }
	idleMemory := func(c *client, _ []byte, _ float64) float64 {
		time.Sleep(200 * time.Millisecond)
		return c.memory("VmRSS")
	}
	for _, s := range servers {
		b.compare("Start to tool list, "+s.name, 15, b.listing(s.command, startUp), peer{"official", b.listing(official, startUp), 15})
	}
	for _, s := range servers {
		b.compareIn(megabytes, "Idle memory, "+s.name, 3, b.listing(s.command, idleMemory), peer{"official", b.listing(official, idleMemory), 4})
	}
	for _, s := range servers {
		b.limit(func(n float64) string { return fmt.Sprintf("%.0f B", n) }, "Tool list, "+s.name, b.listing(s.command, listSize)(), 10_000)
	}
}

// listing returns a contender that starts a server, lists its tools and takes one figure from that.
func (b *bench) listing(command func() *exec.Cmd, figure func(c *client, list []byte, elapsed float64) float64) contender {
	if command() == nil {
		return nil
	}
	return func() float64 {
		cmd, start := command(), time.Now()
		c := b.start(cmd)
		defer c.close()
		connected := time.Since(start).Seconds()
		list, listed := c.request("tools/list", args{})
		if !bytes.Contains(list, []byte(`"inputSchema"`)) {
			panic(cmd.Path + " lists no tools")
		}
		return figure(c, list, connected+listed)
	}
}
