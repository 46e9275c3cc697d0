package main

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const httpClients = 64

// measureHTTP gives our server a token for each client and an audit log. The baseline has neither.
func measureHTTP(b *bench) {
	dir, private := b.folder(), b.folder()
	content := strings.Repeat("a small file. ", 20)
	file, tokenFile := fileIn(dir, "small.txt", []byte(content)), filepath.Join(private, "tokens")
	var tokens []byte
	for i := range httpClients {
		tokens = fmt.Appendf(tokens, "client%d %s\n", i, httpToken(i))
	}
	check(os.WriteFile(tokenFile, tokens, 0o600))

	ours, stopOurs := serveHTTP(b.ours("mcp-fs", dir, "--token-file", tokenFile, "--audit-log", filepath.Join(private, "audit.log")))
	defer stopOurs()
	baseline, stopBaseline := serveHTTP(b.ours("baseline"))
	defer stopBaseline()
	for _, revision := range []string{legacy, modern} {
		b.compare(fmt.Sprintf("HTTP, %d clients, time per small call, %s", httpClients, revision), 11,
			readingOverHTTP(ours, revision, file, content), peer{"baseline", readingOverHTTP(baseline, revision, file, content), 0.8})
	}
}

func httpToken(client int) string { return fmt.Sprintf("token-%020d", client) }

// serveHTTP starts a server on a free port of loopback.
func serveHTTP(cmd *exec.Cmd) (address string, stop func()) {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	address = free.Addr().String()
	check(free.Close())
	cmd.Args = append(cmd.Args, "--http", address)
	check(cmd.Start())
	for range 1000 {
		if conn, err := net.Dial("tcp", address); err == nil {
			check(conn.Close())
			return address, func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
		}
		time.Sleep(10 * time.Millisecond)
	}
	panic(cmd.Path + " does not listen")
}

// readingOverHTTP returns a contender whose figure is the inverse of the throughput of all the clients together.
func readingOverHTTP(address, revision, file, content string) contender {
	const callsEach = 50
	var clients []func()
	for i := range httpClients {
		c := &client{revision: revision, web: dialHTTP(address, httpToken(i))}
		c.initialize()
		var calls [][]byte
		for range callsEach {
			calls = append(calls, c.encode("tools/call", args{"name": "read_text_file", "arguments": args{"path": file}}))
		}
		want := `"text":` + string(must(json.Marshal(content)))
		clients = append(clients, func() {
			for _, call := range calls {
				if answer := c.web.post(revision, "tools/call", "read_text_file", call); !bytes.Contains(answer, []byte(want)) {
					panic(fmt.Sprintf("%s gave a wrong answer: %.500s", address, answer))
				}
			}
		})
	}
	return func() float64 {
		return timed(func() {
			var running sync.WaitGroup
			for _, run := range clients {
				running.Go(run)
			}
			running.Wait()
		}) / (httpClients * callsEach)
	}
}

// A webConnection is one client's connection to /mcp.
type webConnection struct {
	conn    net.Conn
	answers *bufio.Reader
	head    string
}

func dialHTTP(address, token string) *webConnection {
	conn := must(net.Dial("tcp", address))
	return &webConnection{conn, bufio.NewReader(conn), fmt.Sprintf(" /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n", address, token)}
}

// post sends a message and returns the answer: of a stream, its last event. name is the tool, prompt or resource.
func (w *webConnection) post(revision, method, name string, body []byte) []byte {
	response := w.send("POST", revision, method, name, body)
	answer := must(io.ReadAll(response.Body))
	if method == "initialize" {
		w.head += "Mcp-Session-Id: " + response.Header.Get("Mcp-Session-Id") + "\r\n"
	}
	if response.Header.Get("Content-Type") == "text/event-stream" {
		return answer[bytes.LastIndex(answer, []byte("\ndata: "))+len("\ndata: "):]
	}
	return answer
}

// stream opens the stream of notifications, on a connection of its own.
func (w *webConnection) stream(verb, revision string, body []byte) *bufio.Reader {
	second := dialHTTP(w.conn.RemoteAddr().String(), "")
	second.head = w.head
	return bufio.NewReader(second.send(verb, revision, "subscriptions/listen", "", body).Body)
}

func (w *webConnection) send(verb, revision, method, name string, body []byte) *http.Response {
	head := verb + w.head + "MCP-Protocol-Version: " + revision + "\r\n"
	if revision == modern {
		head += "Mcp-Method: " + method + "\r\nMcp-Name: " + name + "\r\n"
	}
	must(fmt.Fprintf(w.conn, "%sContent-Length: %d\r\n\r\n%s", head, len(body), body))
	response := must(http.ReadResponse(w.answers, nil))
	if response.StatusCode >= 300 {
		panic(fmt.Sprintf("%s: %s %.500s", method, response.Status, must(io.ReadAll(response.Body))))
	}
	return response
}
