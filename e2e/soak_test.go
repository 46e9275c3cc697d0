package e2e

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var soakTime = flag.Duration("soak", 2*time.Second, "how long TestManyClients and TestMixedSoak run; from 1m, the second also checks that memory is flat")

func gauge(t *testing.T, s *served, client, name string) (value int) {
	t.Helper()
	_, metrics := tokenOf(client).get(t, s.url+"/metrics")
	_, rest, _ := strings.Cut(metrics, "\n"+name+" ")
	_, err := fmt.Sscan(rest, &value)
	must(t, err)
	return value
}

// TestManyClients has 200 clients come, subscribe, call and go, over and over, on every transport.
// They must leave nothing behind.
func TestManyClients(t *testing.T) {
	names, content := make([]string, 200), files{}
	for i := range names {
		names[i] = fmt.Sprint("client", i)
		content[names[i]] = "text of " + names[i]
	}
	dir := tree(t, content)
	cmd := command(t, "mcp-fs", dir, tokenFlag(t, names...), "--audit-log", filepath.Join(t.TempDir(), "audit.log"))
	cmd.Env = append(cmd.Env, "GOGC=25") // the live heap is measured only at a collection
	s := serveHTTP(t, cmd)

	visit := func(w way, name string) error {
		ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
		defer cancel()
		session, err := newHost(nil).Connect(ctx, w.transport(s.url, tokenOf(name)), &mcp.ClientSessionOptions{ProtocolVersion: w.era})
		if err != nil {
			return err
		}
		defer session.Close()
		if err := session.Subscribe(ctx, &mcp.SubscribeParams{URI: "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/" + name}); err != nil {
			return err
		}
		for range 5 {
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "read_text_file", Arguments: args{"path": name}})
			if err != nil {
				return err
			} else if text := result.Content[0].(*mcp.TextContent).Text; text != content[name] {
				return fmt.Errorf("read %q", text)
			}
		}
		return nil
	}
	round := func() {
		var clients sync.WaitGroup
		for i, name := range names {
			clients.Go(func() {
				if err := visit(ways[i%len(ways)], name); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			})
		}
		clients.Wait()
	}
	heapAtRest := func() int {
		waitUntil(t, "nothing is left of the clients", func() bool {
			loopback.CloseIdleConnections()
			return gauge(t, s, names[0], "mcp_sessions")+gauge(t, s, names[0], "mcp_subscriptions") == 0 && gauge(t, s, names[0], "go_goroutines") < 50
		})
		// The gauge moves at each collection, which the garbage of asking for it brings about. Pools take two to empty.
		var heap int
		for collections, ctx := 0, bounded(t); collections < 5; {
			must(t, ctx.Err())
			if live := gauge(t, s, names[0], "go_gc_heap_live_bytes"); live != heap {
				heap = live
				collections++
			}
		}
		return heap
	}

	round()
	before := heapAtRest()
	for rounds, until := 0, time.Now().Add(*soakTime); (rounds < 3 || time.Now().Before(until)) && !t.Failed(); rounds++ {
		round()
	}
	after := heapAtRest()
	t.Logf("the live heap went from %d kB to %d kB", before>>10, after>>10)
	if after-before > 1<<20 { // about 350 bytes a call, or 1,700 a visit
		t.Error("the heap grew by more than 1 MiB")
	}
}
