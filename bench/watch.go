package main

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func measureWatch(b *bench) {
	dir := b.folder()
	file := filepath.Join(dir, "src", "pkg", "file.txt")
	check(os.MkdirAll(filepath.Dir(file), 0o755))
	c := b.start(b.ours("mcp-fs", dir))
	c.subscribe(dir)

	delays := make([]float64, 300)
	for i := range delays {
		text := fmt.Sprint("version ", i)
		delays[i] = timed(func() {
			check(os.WriteFile(file, []byte(text), 0o644))
			c.skipTo(sandbox.URI(file))
		})
		time.Sleep(30 * time.Millisecond) // so that the next write starts a burst of its own
		// The resource must not be stale.
		c.requesting("resources/read", args{"uri": sandbox.URI(file)}, text)()
	}
	b.limit(seconds, "Write to first resources/updated, median", percentile(delays, 50), 0.002)
	b.limit(seconds, "Write to first resources/updated, p99", percentile(delays, 99), 0.020)
	if b.linux == "" {
		return
	}

	linux := must(sandbox.RootPath(b.linux))
	fresh := func(figure func(*client) float64) contender { return b.fresh(figure, "mcp-fs", linux) }
	b.compare("Subscribe to the Linux tree", 5, fresh(func(c *client) float64 {
		elapsed := timed(func() { c.subscribe(linux) })
		if watches := c.inotifyWatches(); runtime.GOOS == "linux" && watches < 4000 {
			panic(fmt.Sprint("the Linux tree has only ", watches, " watches"))
		}
		return elapsed
	}))
	b.compareIn(megabytes, "Peak memory, subscribed to the Linux tree", 3, fresh(func(c *client) float64 {
		c.subscribe(linux)
		return c.memory("VmHWM")
	}))
	b.compare("Every page of resources/list, Linux tree", 5, fresh((*client).listResources))
}

// subscribe returns once the server has acknowledged.
func (c *client) subscribe(path string) {
	uri := sandbox.URI(path)
	if c.revision != modern {
		c.request("resources/subscribe", args{"uri": uri})
		if c.web != nil {
			c.out = c.web.stream("GET", c.revision, nil)
		}
		return
	}
	listen := c.encode("subscriptions/listen", args{"notifications": args{"resourceSubscriptions": []string{uri}}})
	if c.web != nil {
		c.out = c.web.stream("POST", c.revision, listen)
	} else {
		must(c.in.Write(listen))
	}
	c.skipTo("notifications/subscriptions/acknowledged")
}

func (c *client) inotifyWatches() (count int) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/fdinfo/*", c.cmd.Process.Pid))) {
		info, _ := os.ReadFile(path)
		count += bytes.Count(info, []byte("inotify wd:"))
	}
	return count
}

// skipTo reads messages up to one that holds a string, such as a URI.
func (c *client) skipTo(text string) {
	for found := false; !found; {
		found = bytes.Contains(c.next(), []byte(`"`+text+`"`))
	}
}

func (c *client) listResources() (elapsed float64) {
	count := 0
	for params := (args{}); params["cursor"] != ""; {
		raw, took := c.request("resources/list", params)
		var page struct {
			Resources  []struct{}
			NextCursor string
		}
		check(json.Unmarshal(raw, &page, anyCase))
		count += len(page.Resources)
		elapsed += took
		params["cursor"] = page.NextCursor
	}
	if count != 5000 {
		panic(fmt.Sprint("resources/list gave ", count, " entries"))
	}
	return elapsed
}
