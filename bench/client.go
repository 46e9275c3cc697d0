package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// anyCase lets a struct without tags take the members of an answer.
var anyCase = json.MatchCaseInsensitiveNames(true)

const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
)

// maxAnswer is more than the longest message of any row.
const maxAnswer = 16 << 20

// A client speaks MCP over a server's pipes with as little work of its own as
// possible: the clock runs from the first byte sent to the last one received.
type client struct {
	cmd      *exec.Cmd
	in       *os.File
	out      *bufio.Reader
	revision string
	id       int
	web      *webConnection // in place of the pipes
}

// args are a request's parameters or a tool's arguments, which differ from server to server.
type args map[string]any

// start runs a server and completes the handshake. The server stops at the end of
// the suite, unless the client is closed sooner. It returns nil for a nil command.
func (b *bench) start(cmd *exec.Cmd) *client {
	if cmd == nil {
		return nil
	}
	c := &client{cmd: cmd, revision: legacy}
	b.clients = append(b.clients, c)
	builtHere := strings.HasPrefix(cmd.Path, b.bin)
	if builtHere {
		c.revision = b.revision
	}
	if builtHere && b.overHTTP {
		if !strings.HasSuffix(cmd.Path, "baseline") {
			cmd.Args = append(cmd.Args, "--no-auth", "--rate-limit=0")
		}
		address, _ := serveHTTP(cmd)
		c.web = dialHTTP(address, "none")
		c.initialize()
		return c
	}
	serverIn, in, err := os.Pipe()
	check(err)
	out, serverOut, err := os.Pipe()
	check(err)
	cmd.Stdin, cmd.Stdout = serverIn, serverOut
	check(errors.Join(cmd.Start(), serverIn.Close(), serverOut.Close()))
	_, _ = in.Fd(), out.Fd() // makes them block, which spares each answer a trip through Go's poller
	c.in = in
	c.out = bufio.NewReaderSize(out, maxAnswer)
	c.initialize()
	return c
}

func (c *client) initialize() {
	if c.revision == modern {
		return
	}
	c.request("initialize", args{"protocolVersion": c.revision, "capabilities": args{}, "clientInfo": clientInfo})
	ready := []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n")
	if c.web != nil {
		c.web.post(c.revision, "", "", ready)
	} else {
		must(c.in.Write(ready))
	}
}

var clientInfo = args{"name": "bench", "version": "1"}

// close stops the server and waits for it. It does nothing the second time.
func (c *client) close() {
	if c == nil || c.cmd.ProcessState != nil {
		return
	}
	if c.web != nil {
		_ = c.web.conn.Close()
		_ = c.cmd.Process.Signal(os.Interrupt)
	} else {
		_ = c.in.Close()
	}
	defer time.AfterFunc(2*time.Second, func() { _ = c.cmd.Process.Kill() }).Stop()
	_ = c.cmd.Wait()
	c.out = nil // frees its buffer, since the bench still holds the client
}

// encode returns the line of a new request.
func (c *client) encode(method string, params args) []byte {
	c.id++
	if c.revision == modern {
		const key = "io.modelcontextprotocol/"
		params["_meta"] = args{key + "protocolVersion": modern, key + "clientCapabilities": args{}, key + "clientInfo": clientInfo}
	}
	return append(must(json.Marshal(args{"jsonrpc": "2.0", "id": c.id, "method": method, "params": params})), '\n')
}

// next returns the server's next message, which is valid until the following call.
func (c *client) next() []byte { return must(c.out.ReadSlice('\n')) }

// request returns a request's result and its time in seconds, passing over notifications.
func (c *client) request(method string, params args) (jsontext.Value, float64) {
	line := c.encode(method, params)
	start := time.Now()
	next := c.next
	if c.web != nil {
		next = func() []byte {
			return c.web.post(c.revision, method, fmt.Sprint(cmp.Or(params["name"], params["uri"])), line)
		}
	} else {
		must(c.in.Write(line))
	}
	for {
		answer := next()
		elapsed := time.Since(start).Seconds()
		var response struct{ Result, Error jsontext.Value }
		check(json.Unmarshal(answer, &response, anyCase))
		if response.Error != nil {
			panic(fmt.Sprintf("%s: %s: %s", c.cmd, method, response.Error))
		} else if response.Result != nil {
			return response.Result, elapsed
		}
	}
}

// call returns the first text block of a tool's result, and its time in seconds.
func (c *client) call(tool string, arguments args) (string, float64) {
	raw, elapsed := c.request("tools/call", args{"name": tool, "arguments": arguments})
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	check(json.Unmarshal(raw, &result, anyCase))
	if result.IsError || len(result.Content) == 0 {
		panic(fmt.Sprintf("%s: %s failed: %.500s", c.cmd.Path, tool, raw))
	}
	return result.Content[0].Text, elapsed
}

// calling returns a contender that makes a call whose text must be correct.
func (c *client) calling(tool string, arguments args, correct func(text string) bool) contender {
	if c == nil {
		return nil
	}
	return func() float64 {
		text, elapsed := c.call(tool, arguments)
		if !correct(text) {
			panic(fmt.Sprintf("%s: %s gave a wrong answer: %.500q", c.cmd.Path, tool, text))
		}
		return elapsed
	}
}

// requesting returns a contender that makes a request whose result must hold want.
func (c *client) requesting(method string, params args, want string) contender {
	if c == nil {
		return nil
	}
	return func() float64 {
		result, elapsed := c.request(method, params)
		if !bytes.Contains(result, []byte(want)) {
			panic(fmt.Sprintf("%s: %s gave a wrong answer: %.500s", c.cmd.Path, method, result))
		}
		return elapsed
	}
}

func equals(want string) func(string) bool { return func(text string) bool { return text == want } }

func contains(want string) func(string) bool {
	return func(text string) bool { return strings.Contains(text, want) }
}

// memory returns a line of /proc/PID/status in bytes: VmRSS for now, VmHWM for the peak. It is 0 off Linux.
func (c *client) memory(field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid))
	_, rest, _ := bytes.Cut(status, []byte(field+":"))
	var kibibytes float64
	_, _ = fmt.Sscan(string(rest), &kibibytes)
	return kibibytes * 1024
}
