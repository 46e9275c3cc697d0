package e2e

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A rawClient writes lines to a server on stdio, for what an SDK does not let a test control.
type rawClient struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Reader
}

func startRaw(t *testing.T, server *exec.Cmd) *rawClient {
	t.Helper()
	in, err := server.StdinPipe()
	must(t, err)
	out, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	hang := time.AfterFunc(patience, func() { _ = server.Process.Kill() })
	t.Cleanup(func() {
		_ = in.Close()
		_ = out.Close()
		_ = server.Wait()
		hang.Stop()
	})
	return &rawClient{t, in, bufio.NewReader(out)}
}

func (c *rawClient) send(lines ...string) {
	c.t.Helper()
	_, err := io.WriteString(c.in, strings.Join(lines, "\n")+"\n")
	must(c.t, err)
}

func (c *rawClient) next() string {
	c.t.Helper()
	line, err := c.out.ReadString('\n')
	must(c.t, err)
	return line
}

func callMessage(id int, tool string, arguments args) string {
	encoded, _ := json.Marshal(arguments) // tests give only what can be encoded
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, encoded)
}
